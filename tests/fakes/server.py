"""The loopback HTTP server under every fake."""

import contextlib
import json
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from email.message import Message as Headers
from http.server import BaseHTTPRequestHandler

PATIENCE = 20

Answer = Iterable[bytes]
"""What goes on the wire, one write for each item."""


class HangUp(Exception):
    """Raise it to close the connection without another byte."""


@dataclass(frozen=True)
class Incoming:
    method: str
    path: str
    headers: Headers
    body: bytes
    connection: socket.socket

    def hang(self):
        """Say nothing until the caller gives up or the server stops."""
        self.connection.recv(1)
        raise HangUp


def answer(status, body, headers=None) -> Answer:
    """One whole reply. Anything but bytes goes as JSON."""
    is_json = not isinstance(body, bytes)
    content = json.dumps(body).encode() if is_json else body
    fields = {"Content-Type": "application/json" if is_json else "text/html", "Content-Length": len(content)}
    head = "".join(f"{name}: {value}\r\n" for name, value in (fields | (headers or {})).items())
    return [f"HTTP/1.1 {status} Status\r\n{head}\r\n".encode() + content]


def drip(start=b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n") -> Answer:
    """A reply that never ends and is never silent for long."""
    yield start
    while True:
        time.sleep(0.02)
        yield b" "


class Gate:
    """Holds calls until it is released. As a context manager, it releases them on the way out."""

    def __init__(self):
        self.arrivals = 0
        self._released = False
        self._changed = threading.Condition()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()

    def wait_for_call(self, count=1, timeout=PATIENCE):
        with self._changed:
            assert self._changed.wait_for(lambda: self.arrivals >= count, timeout), "No call reached the gate."

    def release(self):
        with self._changed:
            self._released = True
            self._changed.notify_all()

    def pass_through(self):
        with self._changed:
            self.arrivals += 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._released)


class Server:
    """Serves `respond` with keep-alive. If `respond` itself fails, leaving the context raises that error."""

    def __init__(self, respond: Callable[[Incoming], Answer], tls: ssl.SSLContext | None = None):
        self.changed = threading.Condition()
        self.connections = 0
        self._respond, self._tls = respond, tls
        self._open, self._crashes = set(), []
        self._is_up = False
        self._listener = _bound(0)
        self.port = self._listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        self.up()
        return self

    def __exit__(self, *_):
        self.down()
        self._listener.close()
        if self._crashes:
            raise self._crashes[0]

    def up(self):
        if not self._is_up:
            self._is_up = True
            self._listener.listen(1024)
            self._accepting = threading.Thread(target=self._accept, daemon=True)
            self._accepting.start()

    def down(self):
        """Drop every connection and refuse new ones, keeping the port."""
        if self._is_up:
            self._is_up = False
            socket.create_connection(("127.0.0.1", self.port)).close()  # Wakes the thread that accepts.
            self._accepting.join()
            self._listener.close()
            self._listener = _bound(self.port)
            self.drop_connections()

    def drop_connections(self):
        with self.changed:
            for connection in self._open:
                with contextlib.suppress(OSError):
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)  # Beneath TLS, which another thread is using.

    def wait(self, predicate, timeout=PATIENCE):
        """Return the first true value of `predicate()`, which is tried after every change."""
        with self.changed:
            found = self.changed.wait_for(predicate, timeout)
            assert found, f"Waited {timeout} s in vain. {self.recent()}"
            return found

    def recent(self):
        """What to show when a wait fails."""
        return ""

    def _accept(self):
        while True:
            try:
                connection, address = self._listener.accept()
            except ConnectionAbortedError:
                continue
            if not self._is_up:
                connection.close()
                return
            threading.Thread(target=self._serve, args=[connection, address], daemon=True).start()

    def _serve(self, connection, address):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._tls:
            connection = self._tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        with self.changed:
            self.connections += 1
            self._open.add(connection)
        try:
            if self._is_up:
                _Handler(connection, address, self)
        except (HangUp, OSError):
            pass
        except Exception as crash:
            self._crashes.append(crash)
        finally:
            with self.changed:
                self._open.discard(connection)
                connection.close()


def _bound(port):
    """Return a socket that holds the port, and refuses connections until it listens."""
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", port))
    return listener


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise HangUp
        for part in self.server._respond(Incoming(self.command, self.path, self.headers, body, self.connection)):
            self.wfile.write(part)

    do_GET = do_HEAD = do_CONNECT = do_POST

    def log_message(self, *_):
        pass
