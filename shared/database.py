"""Connections to Postgres: a plain engine for everyday work, and a tuned one for the journey's transitions."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import gevent
import orjson
import psycopg
import sqlalchemy
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row
from sqlalchemy import Connection, Engine, TextClause, exc
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from shared.logs import Outage

# Held by the one ingress that polls Telegram. The doctor looks for it too.
POLLER_LOCK = "hashtext('sayso poller')"
# A plan that is prepared while a table is tiny would stay a full scan as it grows, so leave the planner only indexes.
INDEX_PLANS = {
    "jit": "off",
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "enable_bitmapscan": "off",
}
# A client that freezes while a large result is on its way keeps its statement's locks. Either setting ends that.
STUCK = {"transaction_timeout": "15s", "tcp_user_timeout": "15s"}
# A server that vanishes without closing its sockets must become an error, not a wait of many minutes.
PATIENCE = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20_000}

Row = dict[str, Any]


class DatabaseUnavailable(Exception):
    """Postgres cannot be reached. Whether the last statement committed is unknown."""


class Paused(DatabaseUnavailable):
    """An admin has paused intake. To a sender it is the same as an outage: nothing was stored, so try again later."""


class GreenConnection(psycopg.Connection):
    """Waits on gevent's loop. psycopg's own way goes through an emulated `poll`, and wakes ten times a second."""

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        if timeout is not None:
            return super().wait(gen, interval, timeout)
        hub = gevent.get_hub()
        try:
            events = next(gen)
            while True:
                with contextlib.closing(hub.loop.io(self.pgconn.socket, events)) as watcher:
                    hub.wait(watcher)
                events = gen.send(events)
        except StopIteration as done:
            return done.value


def create_engine(url: str, session: dict[str, str] | None = None, *, prepare: bool = False, **options: Any) -> Engine:
    """An engine whose connections start with these session settings, and whose errors quote no parameters."""

    def connect() -> psycopg.Connection:
        kind = GreenConnection if prepare else psycopg.Connection
        connection = kind.connect(psycopg.conninfo.make_conninfo(url, **PATIENCE), autocommit=True)
        connection.prepare_threshold = 0 if prepare else None
        settings = {"timezone": "UTC", **(session or {})}
        connection.execute(
            "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS setting (name, value)"
            " WHERE current_setting(name, true) IS NOT NULL",  # Older servers lack some.
            [list(settings), list(settings.values())],
        )
        connection.autocommit = False
        return connection

    return sqlalchemy.create_engine(
        "postgresql+psycopg://",
        creator=connect,
        hide_parameters=True,
        json_serializer=orjson.dumps,
        json_deserializer=orjson.loads,
        use_native_hstore=False,
        **options,
    )


def load_sql(beside: str, name: str, **names: str) -> TextClause:
    """The statement in `sql/NAME.sql` beside a module, with any `{table}` names filled in."""
    source = (Path(beside).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")
    return sqlalchemy.text(source.format(**names) if names else source)


class Database:
    """One service's way into Postgres, under that service's role."""

    def __init__(self, url: str, service: str) -> None:
        # A frozen process must not hold row locks for long.
        session = {
            "role": f"sayso_{service}",
            "application_name": f"sayso_{service}",
            "idle_in_transaction_session_timeout": "10s",
        }
        self._outage = Outage("postgres")
        self._plain = create_engine(url, session, pool_size=2, max_overflow=3, pool_pre_ping=True)
        self._tuned = create_engine(
            url,
            session | INDEX_PLANS | STUCK,
            prepare=True,
            pool_size=4,
            max_overflow=0,
            pool_use_lifo=True,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
        )

    @contextlib.contextmanager
    def begin(self) -> Iterator[Connection]:
        """A transaction, for everything off the journey's path."""
        with self._watch(), self._plain.begin() as connection:
            yield connection

    @contextlib.contextmanager
    def hold(self) -> Iterator[Connection]:
        """A connection of one's own, in autocommit, for a session's lock or for listening. It is closed afterwards."""
        with self._watch(), self._tuned.connect() as connection:
            connection.detach()
            yield connection

    def listen(self, channel: str) -> Iterator[str | None]:
        """Each notification's payload, after a first None that stands for whatever was missed before."""
        with self.hold() as session:
            driver = cast(GreenConnection, session.connection.dbapi_connection)
            try:
                driver.execute(f"LISTEN {channel}".encode())
                yield None
                while True:
                    # Collected first, since the connection is locked while `notifies` runs.
                    yield from [notification.payload for notification in driver.notifies(stop_after=1)]
            finally:
                session.invalidate()

    def run(self, statement: TextClause, **parameters: Any) -> list[Row]:
        """Commit one transition. Lists travel as JSON. The statement must be safe to repeat."""
        values = {name: as_parameter(value) for name, value in parameters.items()}
        with self._watch():
            try:
                return self._execute(statement, values)
            except psycopg.OperationalError:
                # Cheaper than a ping before every statement: after a restart the pool's connections are dead.
                self._tuned.dispose()
                return self._execute(statement, values)

    def close(self) -> None:
        self._plain.dispose()
        self._tuned.dispose()

    def _execute(self, statement: TextClause, values: dict[str, Any]) -> list[Row]:
        """On the driver's own cursor, which takes a fifteenth off an idle journey's delay."""
        with contextlib.closing(self._tuned.raw_connection()) as pooled:
            driver = cast(GreenConnection, pooled.driver_connection)
            try:
                return driver.cursor(row_factory=dict_row).execute(_for_driver(statement), values).fetchall()
            finally:
                if driver.pgconn.transaction_status != TransactionStatus.IDLE:  # Broken, or cut off by a deadline.
                    pooled.invalidate()

    @contextlib.contextmanager
    def _watch(self) -> Iterator[None]:
        try:
            yield
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, psycopg.OperationalError) as error:
            self._outage.begin(error)
            raise DatabaseUnavailable from None
        self._outage.end()


def as_parameter(value: Any) -> Any:
    return orjson.dumps(value).decode() if isinstance(value, list) else value


@functools.cache
def _for_driver(statement: TextClause) -> bytes:
    return str(statement.compile(dialect=PGDialect_psycopg())).encode()  # type: ignore[no-untyped-call]
