"""Connections to Postgres."""

from collections.abc import Mapping
from typing import Any

import gevent
import orjson
import psycopg
from psycopg.pq import Ping
from psycopg.types.json import set_json_loads

from sayso_shared import strict_json

# A server that vanishes without closing its sockets must become an error, not a wait of many minutes.
PATIENCE = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20_000}
PING_SECONDS = 4


class GreenConnection(psycopg.Connection):
    """A connection that waits on gevent's loop.

    psycopg's own way goes through an emulated `poll`, and wakes ten times a second.
    """

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        if timeout is not None:
            return super().wait(gen, interval, timeout)
        hub: Any = gevent.get_hub()
        try:
            events = next(gen)
            while True:
                with hub.loop.io(self.pgconn.socket, events) as watcher:
                    hub.wait(watcher)
                events = gen.send(events)
        except StopIteration as done:
            return done.value


def connect(url: str, session: Mapping[str, str], *, prepare: bool) -> psycopg.Connection:
    """Return a connection in autocommit, with these session settings."""
    kind = GreenConnection if prepare else psycopg.Connection
    connection = kind.connect(psycopg.conninfo.make_conninfo(url, **PATIENCE), autocommit=True)
    connection.prepare_threshold = 0 if prepare else None
    set_json_loads(_read_json, connection)
    settings = {"timezone": "UTC", **session}
    # Older servers lack some of the settings, and some builds lack lz4. What a server lacks is left out.
    connection.execute(
        "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS setting (name, value)"
        " WHERE current_setting(name, true) IS NOT NULL"
        " AND (value <> 'lz4' OR EXISTS (SELECT FROM pg_settings WHERE 'lz4' = ANY (enumvals)))",
        [list(settings), list(settings.values())],
    )
    return connection


def _read_json(data: bytes | str) -> Any:
    """Parse a stored value. Postgres stores some that orjson refuses, and one such must not fail a whole result."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return strict_json.salvage(data.encode() if isinstance(data, str) else data)


def ping(url: str) -> Ping:
    """Return whether the server takes connections, refuses them for now, or does not respond. It does not log in."""
    return Ping(psycopg.pq.PGconn.ping(psycopg.conninfo.make_conninfo(url, connect_timeout=PING_SECONDS).encode()))
