"""How a command reaches the database, with each way of failing put into one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, NullPool, exc

from cli import stores
from shared.database import create_engine
from shared.errors import OperatorError
from shared.migrate import SCHEMA_VERSION, migrate, schema_version
from shared.settings import Settings, load


@contextmanager
def database() -> Iterator[Connection]:
    """One transaction on this installation's database. An embedded one is started and migrated if need be."""
    settings = load(Settings)
    with stores.running(settings, redis=False) as urls:
        if not settings.database_url:
            with transaction(urls.database) as connection:
                is_current = schema_version(connection) == SCHEMA_VERSION
            if not is_current:
                migrate_database(urls.database)
        with transaction(urls.database) as connection:
            check_schema(connection)
            yield connection


@contextmanager
def transaction(url: str) -> Iterator[Connection]:
    with _explained(), create_engine(url, poolclass=NullPool).begin() as connection:
        yield connection


def migrate_database(url: str) -> None:
    with _explained():
        migrate(url)


def check_schema(connection: Connection) -> None:
    version = schema_version(connection) or ""
    if version < SCHEMA_VERSION:
        raise OperatorError("The database is not set up for this version of Sayso; run `sayso migrate`.")
    if version > SCHEMA_VERSION:
        raise OperatorError("The database belongs to a newer Sayso; upgrade, or restore into an empty one.")


@contextmanager
def _explained() -> Iterator[None]:
    """Postgres's own messages are left out, since they quote values and parts of the address."""
    try:
        yield
    except exc.DBAPIError as error:
        sqlstate = getattr(error.orig, "sqlstate", None)
        if sqlstate == "42501":
            advice = "Postgres did not allow that; set SAYSO_DATABASE_URL to the user who owns the database."
        elif sqlstate:
            advice = f"Postgres stopped the command with error {sqlstate}; see its log, then try again."
        else:
            advice = "Postgres did not answer or refused the login; check that it runs, and check SAYSO_DATABASE_URL."
        raise OperatorError(advice) from None
