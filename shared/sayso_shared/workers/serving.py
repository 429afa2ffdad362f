"""Serves a Flask app on gevent, until the process is asked to stop."""

import contextlib
import socket
from typing import Any, ClassVar
from wsgiref.types import WSGIEnvironment

import gevent
from flask import Flask, Response, request
from gevent.event import Event
from gevent.pywsgi import WSGIHandler, WSGIServer
from werkzeug.exceptions import ClientDisconnected, HTTPException, abort
from werkzeug.wsgi import get_content_length

from sayso_shared.db.database import DatabaseUnavailable, IntakePaused
from sayso_shared.errors import PlainError
from sayso_shared.logs import log
from sayso_shared.workers.open_files import most_open_files
from sayso_shared.workers.request_head import RequestHead
from sayso_shared.workers.signals import GRACE_SECONDS, on_stop

SILENCE_SECONDS = 75
PLAIN_TEXT = {"Content-Type": "text/plain; charset=utf-8"}


def new_app(name: str, **options: Any) -> Flask:
    """Return an app whose failures give a plain response, and log neither the path nor the body."""
    app = Flask(name, **options)
    app.register_error_handler(Exception, lambda error: explain_failure(error, request.endpoint))
    return app


def explain_failure(error: Exception, endpoint: str | None) -> Response:
    """Return the plain response to a request that has failed, and log a failure that is our own."""
    if isinstance(error, IntakePaused):
        return Response("An admin has paused Sayso. Try again later.", 503, PLAIN_TEXT)
    if isinstance(error, DatabaseUnavailable):
        return Response("Sayso cannot reach its database. Try again in a moment.", 503, PLAIN_TEXT)
    if isinstance(error, HTTPException):
        return Response(error.description or error.name, error.code or 500, dict(error.get_headers()) | PLAIN_TEXT)
    log.error("request_failed", endpoint=endpoint, error=error)
    return Response("Something went wrong on our side.", 500, PLAIN_TEXT)


def read_body(environ: WSGIEnvironment, largest: int) -> bytes:
    """Return a request's body, or refuse one of more than `largest` bytes with 413."""
    length = get_content_length(environ)
    if length is not None and length > largest:
        abort(413)
    if length is None and not environ.get("wsgi.input_terminated"):  # Nothing would say where it ends.
        return b""
    try:
        body: bytes = environ["wsgi.input"].read(largest + 1 if length is None else length)
    except OSError:
        raise ClientDisconnected from None
    if len(body) > largest:
        abort(413)
    return body


class ConnectionHandler(WSGIHandler):
    """One connection. If it fills the server, it closes the one that has waited longest for its client."""

    MessageClass = RequestHead  # type: ignore[assignment]
    responding: ClassVar[set["ConnectionHandler"]] = set()
    connected: ClassVar[dict["ConnectionHandler", None]] = {}  # An ordered set, the least recently served first.

    def handle(self) -> None:
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.settimeout(SILENCE_SECONDS)
        self._make_room()
        self.connected[self] = None
        try:
            super().handle()
        finally:
            self.connected.pop(self, None)

    def handle_one_response(self) -> None:
        self.responding.add(self)
        try:
            super().handle_one_response()
        finally:
            self.responding.remove(self)
            self.connected.pop(self, None)
            self._make_room()
            self.connected[self] = None

    def read_request(self, raw_requestline: str) -> Any:
        try:
            return super().read_request(raw_requestline)
        except OSError:  # The headers were cut short, for which gevent would print a traceback.
            return False

    def _write_with_headers(self: Any, data: bytes) -> None:
        """Send the head and the body in one write. With gevent's two, the client is woken for half a response."""
        if self.provided_content_length is None:
            super()._write_with_headers(data)  # type: ignore[misc]
            return
        self.headers_sent = True
        self.finalize_headers()
        head = [b"HTTP/1.1 %b" % self.status, *map(b": ".join, self.response_headers)]
        self._sendall(b"\r\n".join([*head, b"", data]))

    def _awaits_client(self) -> bool:
        """Return whether a request, or the rest of its body, is still to be read."""
        if self not in self.responding or (body := self.wsgi_input) is None:
            return True
        return bool(body.chunk_length != 0 if body.chunked_input else body.position < (body.content_length or 0))

    def _make_room(self) -> None:
        """Close the connection that has waited longest if the server is full, since it then accepts no new one."""
        if self.server.full() and (oldest := next(filter(ConnectionHandler._awaits_client, self.connected), None)):
            del self.connected[oldest]
            # Its own greenlet then reads the end of the stream, and closes it.
            with contextlib.suppress(OSError):
                oldest.socket.shutdown(socket.SHUT_RD)

    def log_request(self) -> None:
        """Log nothing, since paths can hold sign-in codes."""

    def log_error(self, msg: str, *args: object) -> None:
        """Log nothing, since a malformed request would be quoted."""


def serve(app: Flask, host: str, port: int, setting: str, stopping: Event | None = None) -> None:
    """Serve the app until a stop is asked for, and then let the requests in flight finish.

    `setting` names the port in an error. `stopping` is set at the stop, so that long requests can end.
    """
    most = most_open_files() // 2  # The rest are for Postgres, Redis, outgoing calls and files.
    server = WSGIServer((host, port), app, handler_class=ConnectionHandler, spawn=most, backlog=2048, log=None)
    try:
        server.start()
    except OSError:
        raise PlainError(f"Cannot listen on {host} port {port}: free it, or change {setting}.") from None
    stopping = stopping or Event()
    on_stop(stopping.set)
    stopping.wait()
    server.close()
    # Wait only for requests in flight. The server's own stop would also wait for idle connections.
    with gevent.Timeout(GRACE_SECONDS, False):
        while ConnectionHandler.responding:
            gevent.sleep(0.01)
