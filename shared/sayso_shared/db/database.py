"""A service's way into Postgres: SQLAlchemy for everyday work, and tuned connections for the journey's transitions."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import orjson
import psycopg
import sqlalchemy
from sqlalchemy import Connection, Engine, NullPool, TextClause, exc

from sayso_shared.db.connections import connect
from sayso_shared.db.statements import PoolExhausted, StatementPool
from sayso_shared.db.statements import Row as Row

# A service's statements touch few rows, which are in memory. By default Postgres would rather scan a table of thousands
# than look a hundred rows up, and would compile a statement whose JSON it takes to hold many.
FEW_ROWS = {"jit": "off", "random_page_cost": "1.1"}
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
FROZEN_CLIENT = {"transaction_timeout": "15s", "tcp_user_timeout": "15s"}
# A turn stores a few kilobytes of JSON, which Postgres's own method is slow to compress.
COMPRESSION = {"default_toast_compression": "lz4"}
OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, psycopg.OperationalError, PoolExhausted)

Begin = Callable[[], contextlib.AbstractContextManager[Connection]]
"""A function that opens a transaction, such as `Database.begin`."""


class DatabaseUnavailable(Exception):
    """Raised when Postgres cannot be reached. Whether the last statement committed is unknown."""


class IntakePaused(DatabaseUnavailable):
    """Raised when an admin has paused intake.

    To a sender it is the same as an outage: nothing was stored, so they try again later.
    """


def create_engine(url: str, session: dict[str, str] | None = None, *, prepare: bool = False, **options: Any) -> Engine:
    """Return an engine whose connections start with these session settings, and whose errors quote no parameters."""

    def creator() -> psycopg.Connection:
        connection = connect(url, session or {}, prepare=prepare)
        connection.autocommit = False
        return connection

    return sqlalchemy.create_engine(
        "postgresql+psycopg://",
        creator=creator,
        hide_parameters=True,
        json_serializer=orjson.dumps,
        json_deserializer=orjson.loads,
        use_native_hstore=False,
        **options,
    )


def load_sql(beside: str, name: str, **names: str) -> TextClause:
    """Return the statement in `sql/NAME.sql` beside a module, with any `{table}` names filled in."""
    source = (Path(beside).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")
    return sqlalchemy.text(source.format(**names) if names else source)


def lock_until_commit(connection: Connection, name: str) -> None:
    """Wait until no other transaction holds the lock of this name, and hold it until this one ends."""
    connection.execute(sqlalchemy.text("SELECT pg_advisory_xact_lock(hashtext(:name))"), {"name": f"sayso {name}"})


class Database:
    """One service's way into Postgres, under that service's role."""

    def __init__(self, url: str, service: str) -> None:
        from sayso_shared.logs import Outage  # Commands use this module too, and have no log to load.

        # A frozen process must not hold row locks for long.
        session = {
            "role": f"sayso_{service}",
            "application_name": f"sayso_{service}",
            "idle_in_transaction_session_timeout": "10s",
        }
        self._outage = Outage("postgres")
        self._plain = create_engine(url, session | FEW_ROWS, pool_size=2, max_overflow=3, pool_pre_ping=True)
        tuned = session | INDEX_PLANS | FROZEN_CLIENT | COMPRESSION
        self._held = create_engine(url, tuned, prepare=True, poolclass=NullPool, isolation_level="AUTOCOMMIT")
        self._statements = StatementPool(partial(connect, url, tuned, prepare=True))

    @contextlib.contextmanager
    def begin(self) -> Iterator[Connection]:
        """Yield a connection in a transaction, for everything off the journey's path."""
        with self._watch(), self._plain.begin() as connection:
            yield connection

    @contextlib.contextmanager
    def hold(self) -> Iterator[Connection]:
        """Yield an unshared connection in autocommit, for a session's lock or for listening, and then close it."""
        with self._watch(), self._held.connect() as connection:
            yield connection

    def listen(self, *channels: str) -> Iterator[psycopg.Notify | None]:
        """Yield each notification, after a first None that stands for whatever was missed before."""
        with self.hold() as session:
            driver = cast(psycopg.Connection, session.connection.dbapi_connection)
            try:
                for channel in channels:
                    driver.execute(f"LISTEN {channel}".encode())
                yield None
                while True:
                    # Collected first, since the connection is locked while `notifies` runs.
                    yield from list(driver.notifies(stop_after=1))
            finally:
                session.invalidate()

    def run(self, statement: TextClause, **parameters: Any) -> list[Row]:
        """Commit one transition, and return its rows. Lists travel as JSON. The statement must be safe to repeat."""
        values = {name: as_parameter(value) for name, value in parameters.items()}
        with self._watch():
            try:
                return self._statements.run(statement, values)
            except psycopg.OperationalError:
                # Cheaper than a ping before every statement: after a restart the pool's connections are dead.
                self._statements.close_idle()
                return self._statements.run(statement, values)

    def close(self) -> None:
        self._plain.dispose()
        self._statements.close_idle()

    @contextlib.contextmanager
    def _watch(self) -> Iterator[None]:
        """Turn a lost connection into DatabaseUnavailable, and log when an outage begins and ends."""
        try:
            yield
        except OUTAGES as error:
            self._outage.begin(error)
            raise DatabaseUnavailable from None
        self._outage.end()


def as_parameter(value: Any) -> Any:
    """Return a value as a statement takes it: a list as JSON, and anything else as it is."""
    return orjson.dumps(value).decode() if isinstance(value, list) else value
