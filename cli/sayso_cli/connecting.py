"""How a command reaches the database, with each way of failing put into one sentence."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

import psycopg
from psycopg.pq import Ping
from sqlalchemy import Connection, NullPool, exc

from sayso_cli import stores
from sayso_shared.db.connections import ping
from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import SCHEMA_VERSION, migrate, schema_version
from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.settings.groups import CoreSettings, load

OLDEST_POSTGRES = 15
WATCH_SECONDS = 2
PASSING_ERRORS = ("08", "40", "55P03", "57P")  # A lost connection, a deadlock, a busy lock, a server that restarts.


@contextmanager
def database(*, may_be_older: bool = False) -> Iterator[Connection]:
    """Yield one transaction on this installation's database. An embedded one is started, and set up if it is new.

    An older one is not migrated in passing: its own release may still be running, and would not start on it again.
    """
    settings = load(CoreSettings)
    with stores.running(settings, redis=False) as urls:
        if not settings.database_url:
            with transaction(urls.database) as connection:
                is_new = schema_version(connection) is None
            if is_new:
                migrate_database(urls.database)
        with transaction(urls.database) as connection:
            check_schema(connection, may_be_older=may_be_older)
            yield connection


@contextmanager
def transaction(url: str) -> Iterator[Connection]:
    """Yield one transaction on the database at this address, whatever its schema."""
    engine = create_engine(url, poolclass=NullPool)
    with _explained(), engine.connect() as connection, _watched(url, connection), connection.begin():
        yield connection


def migrate_database(url: str) -> None:
    _check_server(url)
    with _explained():
        migrate(url)


def _check_server(url: str) -> None:
    """Raise a PlainError if the server is too old, or the database cannot hold all text.

    It uses the bare driver, since SQLAlchemy cannot even connect to a database in SQL_ASCII.
    """
    with (
        suppress(psycopg.Error),
        psycopg.connect(url, connect_timeout=5) as connection,
    ):  # A failure shows when migrating.
        if connection.info.server_version < OLDEST_POSTGRES * 10_000:
            raise PlainError(f"This Postgres is too old; SAYSO_DATABASE_URL needs {OLDEST_POSTGRES} or later.")
        if connection.info.parameter_status("server_encoding") != "UTF8":
            raise PlainError("The database in SAYSO_DATABASE_URL cannot hold all text; use one with ENCODING 'UTF8'.")


def check_schema(connection: Connection, *, may_be_older: bool = False) -> None:
    """Raise a PlainError unless the database has this release's schema, or an older one where that is allowed."""
    if (version := schema_version(connection)) is None:
        raise PlainError("The database is not set up for this version of Sayso; run `sayso migrate`.")
    if version < SCHEMA_VERSION and not may_be_older:
        raise PlainError("The database belongs to an older Sayso; restart Sayso, or stop it and run `sayso migrate`.")
    if version > SCHEMA_VERSION:
        raise PlainError("The database belongs to a newer Sayso; upgrade, or restore into an empty one.")


@contextmanager
def _watched(url: str, connection: Connection) -> Iterator[None]:
    """Cut the connection if its server freezes meanwhile. A time limit would also cut a long backup short."""
    done = threading.Event()
    driver = cast(psycopg.Connection, connection.connection.dbapi_connection)

    def watch(line: socket.socket) -> None:
        with line, suppress(OSError):
            while not done.wait(WATCH_SECONDS):
                if ping(url) == Ping.NO_RESPONSE:
                    line.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=watch, args=[socket.socket(fileno=os.dup(driver.fileno()))], daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def _explained() -> Iterator[None]:
    """Turn a database error into a PlainError that says what to do.

    Postgres's own messages are left out, since they quote values and parts of the address.
    """
    try:
        yield
    except exc.DBAPIError as error:
        sqlstate = getattr(error.orig, "sqlstate", None)
        if sqlstate == "42501":
            advice = "Postgres did not allow that; set SAYSO_DATABASE_URL to the user who owns the database."
        elif sqlstate == "53100":
            advice = "Postgres's disk is full; free some space there, then try again."
        elif sqlstate:
            advice = f"Postgres stopped the command with error {sqlstate}; see its log, then try again."
        elif not load(CoreSettings).database_url:
            advice = "The embedded postgres stopped answering; try again, and if that fails, restart Sayso."
        else:
            advice = "Postgres did not answer or refused the login; check that it runs, and check SAYSO_DATABASE_URL."
        may_pass = not sqlstate or sqlstate.startswith(PASSING_ERRORS)
        raise (TemporaryError if may_pass else PlainError)(advice) from None
