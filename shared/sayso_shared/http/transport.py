"""An httpx transport that says whether a failed request had left, on geventhttpclient's pool and parser.

httpx's own transport is too slow (see docs/architecture.md), and geventhttpclient's client class sends a PUT or a
DELETE again by itself.
"""

import contextlib
import functools
import re
import socket
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import gevent
import gevent.monkey
import gevent.socket
import httpx
from geventhttpclient.connectionpool import ConnectionPool, SSLConnectionPool
from geventhttpclient.errors import HTTPParseError
from geventhttpclient.response import HTTPSocketPoolResponse

from sayso_shared.http.environment import bracketed, https_proxy_for, tls_context
from sayso_shared.http.errors import NoResponse, NotSent, TimedOut, TooLarge
from sayso_shared.http.lookups import share_lookups

HEAD_LIMIT = 64 * 1024
# Routers forget an idle connection without telling either end, and a request sent on one can only time out.
IDLE_SECONDS = 30.0
# Callers bound their own concurrency.
MAX_CONNECTIONS = 10_000

_LINE_BREAK = re.compile(rb"[\r\n\0]")


class Transport(httpx.BaseTransport):
    """Kept-alive connections to one origin. A request's extensions give its `seconds` and its response's `limit`."""

    def __init__(self, origin: httpx.URL) -> None:
        self._new_pool = _pool_factory(origin)
        # A gevent socket belongs to the thread that opened it. Greenlets of one thread share a pool.
        self._thread = gevent.monkey.get_original("threading", "local")()
        self._idle_since: WeakKeyDictionary[gevent.socket.socket, float] = WeakKeyDictionary()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        message = _on_the_wire(request)
        pool, connection = self._pool(), None
        try:
            with gevent.Timeout(max(request.extensions["seconds"], 0)) as deadline:
                connection = self._connect(pool)
                response = _exchange(pool, connection, message, request.method, request.extensions["limit"])
        except (gevent.Timeout, OSError, ValueError, HTTPParseError) as error:
            if isinstance(error, gevent.Timeout) and error is not deadline:
                raise
            cause = "deadline passed" if error is deadline else type(error).__name__
            if connection is None:
                raise NotSent(cause) from None
            # What cut this connection has probably cut the idle ones too, and each would cost a request its outcome.
            if pool is self._pool():
                self.close()
            raise (TimedOut if error is deadline else NoResponse)(cause) from None
        self._idle_since[connection] = time.monotonic()
        return response

    def close(self) -> None:
        """Close the idle connections now, and those in use once they are done. Later requests open new ones."""
        self._pool().close()
        del self._thread.pool

    def _pool(self) -> ConnectionPool:
        if not hasattr(self._thread, "pool"):
            share_lookups()
            self._thread.pool = self._new_pool()
        pool: ConnectionPool = self._thread.pool
        return pool

    def _connect(self, pool: ConnectionPool) -> gevent.socket.socket:
        while True:
            connection = pool.get_socket()  # Skips those that the server has closed.
            idle_since = self._idle_since.get(connection)
            if idle_since is None:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return connection
            if time.monotonic() - idle_since < IDLE_SECONDS:
                return connection
            pool.release_socket(connection)


class _CappedResponse(HTTPSocketPoolResponse):
    """A response that counts its bytes as they arrive, so that endless headers or framing are cut off too."""

    def __init__(self, connection: gevent.socket.socket, pool: ConnectionPool, method: str, limit: int) -> None:
        self._limit, self._received = limit, 0
        super().__init__(connection, pool, block_size=HEAD_LIMIT, method=method)  # HEAD gets no body.

    def feed(self, data: str | bytes) -> None:
        super().feed(data)
        self._received += len(data)
        if self._received > HEAD_LIMIT + (self._limit if self.headers_complete else 0):
            raise TooLarge("reply over the limit")


class _WholeResponse(httpx.Response):
    """A response whose body has arrived. httpx would pass that through its decoders and chunkers to read it."""

    def __init__(self, status: int, headers: list[tuple[bytes, bytes]], body: bytes) -> None:
        super().__init__(status, headers=headers, stream=httpx.ByteStream(body))
        self._body = body

    @property
    def content(self) -> bytes:
        return self._body

    def read(self) -> bytes:
        return self._body


def _exchange(
    pool: ConnectionPool, connection: gevent.socket.socket, message: bytes, method: str, limit: int
) -> httpx.Response:
    try:
        # A server that refuses an upload may hang up before its end, with the response already on its way.
        with contextlib.suppress(ConnectionError):
            connection.sendall(message)
    except BaseException:
        pool.release_socket(connection)
        raise
    with _CappedResponse(connection, pool, method, limit) as response:
        body = response.read()
    if len(body) > limit:
        raise TooLarge("reply over the limit")
    if response.get("content-encoding", "identity") != "identity":
        raise NoResponse("compressed reply")  # We asked for none, and its real size is unknown.
    headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in response.items()]
    return _WholeResponse(response.status_code, headers, body)


def _on_the_wire(request: httpx.Request) -> bytes:
    """Return the whole request as bytes, for one write."""
    lines = [b"%b %b HTTP/1.1" % (request.method.encode(), request.url.raw_path), *map(b": ".join, request.headers.raw)]
    if _LINE_BREAK.search(b"".join(lines)):
        raise NotSent("malformed request")
    return b"\r\n".join([*lines, b"", request.read()])


def _pool_factory(origin: httpx.URL) -> Callable[[], ConnectionPool]:
    host = origin.raw_host.decode()
    options: dict[str, Any] = {"size": MAX_CONNECTIONS, "network_timeout": None}
    if origin.scheme == "http":
        port = origin.port or 80
        return functools.partial(ConnectionPool, host, port, host, port, **options)
    port = origin.port or 443
    first_hop = host, port
    if proxy := https_proxy_for(host, port):
        first_hop = proxy.host, proxy.port or 80
        options |= {"use_proxy": True, "proxy_user": proxy.username or None, "proxy_password": proxy.password or None}
    context = tls_context()
    options |= {"ssl_context_factory": lambda cafile: context, "ssl_options": {"server_hostname": host}}
    return functools.partial(SSLConnectionPool, *first_hop, bracketed(host), port, **options)
