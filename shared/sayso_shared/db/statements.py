"""The quick way to run the journey's statements: prepared once, on psycopg's lowest layer.

SQLAlchemy's pool and psycopg's cursors would cost as much as all the rest of a call, a dozen times in a journey.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import psycopg
from gevent.lock import BoundedSemaphore
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.generators import execute
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult
from sqlalchemy import TextClause
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

POOL_SIZE = 4
POOL_SECONDS = 30.0

Row = dict[str, Any]


class PoolExhausted(Exception):
    """Raised when no connection came free in time."""


class StatementPool:
    """A few connections in autocommit, opened as they are needed."""

    def __init__(self, connect: Callable[[], psycopg.Connection]) -> None:
        self._connect = connect
        self._places = BoundedSemaphore(POOL_SIZE)
        self._idle: list[_Session] = []

    def run(self, statement: TextClause, values: Mapping[str, Any]) -> list[Row]:
        """Return the rows of one statement."""
        if not self._places.acquire(timeout=POOL_SECONDS):
            raise PoolExhausted
        try:
            return self._run_on(self._take(), statement, values)
        finally:
            self._places.release()

    def close_idle(self) -> None:
        idle, self._idle = self._idle, []
        for session in idle:
            session.connection.close()

    def _take(self) -> "_Session":
        try:
            return self._idle.pop()  # The last one used, since it has the statements prepared.
        except IndexError:
            return _Session(self._connect())

    def _run_on(self, session: "_Session", statement: TextClause, values: Mapping[str, Any]) -> list[Row]:
        try:
            return session.run(statement, values)
        finally:
            if session.connection.pgconn.transaction_status == TransactionStatus.IDLE:
                self._idle.append(session)
            else:  # Broken, or cut off by a deadline.
                session.connection.close()


class _Session:
    """One connection, with the statements that are prepared on it."""

    def __init__(self, connection: psycopg.Connection) -> None:
        self.connection = connection
        self._converter = Transformer(connection)
        self._prepared: dict[tuple[bytes, Any], bytes] = {}
        """Each statement's name, by its SQL and its parameters' types. A number's type depends on its size."""
        self._columns: dict[bytes, list[str]] = {}

    def run(self, statement: TextClause, values: Mapping[str, Any]) -> list[Row]:
        sql, names = _numbered(statement)
        converter, pgconn = self._converter, self.connection.pgconn
        parameters = converter.dump_sequence([values[name] for name in names], [PyFormat.AUTO] * len(names))
        if not (prepared := self._prepared.get((sql, converter.types))):
            prepared = b"sayso_%d" % len(self._prepared)
            pgconn.send_prepare(prepared, sql, converter.types)
            self._result()
            self._prepared[sql, converter.types] = prepared
        pgconn.send_query_prepared(prepared, parameters, converter.formats)
        result = self._result()
        if not (columns := self._columns.get(prepared)):
            columns = self._columns[prepared] = [(result.fname(n) or b"").decode() for n in range(result.nfields)]
        converter.set_pgresult(result)
        return [dict(zip(columns, row, strict=True)) for row in converter.load_rows(0, result.ntuples, tuple)]

    def _result(self) -> PGresult:
        """Wait for the result of what was sent, and raise it if it is an error."""
        results: list[PGresult] = self.connection.wait(execute(self.connection.pgconn))
        for result in results:
            if result.status == ExecStatus.FATAL_ERROR:
                raise error_from_result(result, self._converter.encoding)
        return results[0]


@functools.cache
def _numbered(statement: TextClause) -> tuple[bytes, list[str]]:
    """Return a statement with `$1`, `$2`... for its named parameters, and their names in that order."""
    compiled = statement.compile(dialect=PGDialect_psycopg(paramstyle="numeric_dollar"))  # type: ignore[no-untyped-call]
    return str(compiled).encode(), compiled.positiontup or []
