"""Lets one copy of a local MCP server run at a time, among all of Sayso's workers.

A server may read its files only when it starts, save them only when it stops, or lock them in between. Two copies
would then answer with old data, undo each other's changes or block each other.
"""

import contextlib
import time
from typing import cast

import gevent
import psycopg
from gevent.socket import wait_read
from psycopg import sql
from sqlalchemy import exc

from sayso.errors import TryLater
from sayso.hashes import hash_json
from sayso_shared.db.database import Begin, DatabaseUnavailable

BUSY = "That tool's server is busy just now."
ASK_SECONDS = 0.02
PING_SECONDS = 15
TRY_LOCK = "SELECT WHERE pg_try_advisory_lock(hashtextextended(%s, 0))"
# Postgres ends the session of a frozen worker, which has stopped its pings.
FREE_IF_FROZEN = "SET idle_session_timeout = '60s'"


class SoleCopy:
    """The right to run a command: an advisory lock on a connection of its own, so it cannot outlive its worker."""

    def __init__(self, begin: Begin, command: list[str], seconds: float) -> None:
        """Ask whoever has the right to give it up, and take it. Raises TryLater if that takes longer than `seconds`."""
        self._name = f"sayso_mcp_{hash_json(command)[-32:]}"
        try:
            with contextlib.ExitStack() as on_failure:
                self._connection = on_failure.enter_context(contextlib.closing(_own_connection(begin)))
                self._take(time.monotonic() + seconds)
                on_failure.pop_all()
        except (DatabaseUnavailable, exc.SQLAlchemyError, psycopg.Error):
            raise TryLater(BUSY) from None

    def wait_until_wanted(self) -> None:
        """Return when another call asks for the right, or when it is lost with the connection."""
        with contextlib.suppress(psycopg.Error):
            while True:
                with contextlib.suppress(TimeoutError):
                    wait_read(self._connection.fileno(), PING_SECONDS)
                    return
                self._connection.execute("SELECT")  # This may swallow a request, but requests are repeated.

    def close(self) -> None:
        self._connection.close()

    def _take(self, deadline: float) -> None:
        self._connection.execute(FREE_IF_FROZEN)
        while not self._connection.execute(TRY_LOCK, [self._name]).rowcount:
            if time.monotonic() > deadline:
                raise TryLater(BUSY)
            self._connection.execute("SELECT pg_notify(%s, '')", [self._name])
            gevent.sleep(ASK_SECONDS)
        self._connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(self._name)))


def _own_connection(begin: Begin) -> psycopg.Connection:
    """Return a connection in autocommit that no longer counts against its pool."""
    with begin() as connection:
        engine = connection.engine
    pooled = engine.raw_connection()
    own = cast(psycopg.Connection, pooled.driver_connection)
    pooled.detach()
    own.autocommit = True
    return own
