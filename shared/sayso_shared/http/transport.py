"""Sends a request's bytes on geventhttpclient's pool, and says whether a failed request had left.

httpx's own transport is too slow (see docs/architecture.md), and geventhttpclient's client class sends a PUT or a
DELETE again by itself.
"""

import contextlib
import functools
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

from sayso_shared.http.environment import bracketed, https_proxy_for, tls_context
from sayso_shared.http.errors import NoResponse, NotSent, TimedOut
from sayso_shared.http.lookups import share_lookups
from sayso_shared.http.response import Response, read_response

# Routers forget an idle connection without telling either end, and a request sent on one can only time out.
IDLE_SECONDS = 30.0
# Callers bound their own concurrency.
MAX_CONNECTIONS = 10_000


class Transport:
    """Kept-alive connections to one origin."""

    def __init__(self, origin: httpx.URL) -> None:
        self._new_pool = _pool_factory(origin)
        # A gevent socket belongs to the thread that opened it. Greenlets of one thread share a pool.
        self._thread = gevent.monkey.get_original("threading", "local")()
        self._idle_since: WeakKeyDictionary[gevent.socket.socket, float] = WeakKeyDictionary()

    def exchange(self, method: str, message: bytes, seconds: float, limit: int) -> Response:
        """Send a whole request in one write, and return its response within so many seconds and bytes."""
        pool, connection = self._pool(), None
        try:
            with gevent.Timeout(max(seconds, 0)) as deadline:
                connection = self._connect(pool)
                response = _exchange(pool, connection, message, method, limit)
        except (gevent.Timeout, OSError, ValueError) as error:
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


def _exchange(
    pool: ConnectionPool, connection: gevent.socket.socket, message: bytes, method: str, limit: int
) -> Response:
    is_reusable = False
    try:
        # A server that refuses an upload may hang up before its end, with the response already on its way.
        with contextlib.suppress(ConnectionError):
            connection.sendall(message)
        response, is_reusable = read_response(connection, method, limit)
        return response
    finally:
        if is_reusable:
            pool.return_socket(connection)
        else:
            pool.release_socket(connection)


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
