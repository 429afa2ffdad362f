"""How exports, imports and backups get at whole tables: by COPY, in a snapshot, or under a lock."""

from typing import cast

import psycopg
from sqlalchemy import Connection, exc, text

from sayso_shared.db.tables import metadata
from sayso_shared.errors import PlainError

LOCK_TRIES = 100
# Read from the database, since an older one lacks some of this release's tables.
TABLE_NAMES = text(
    "SELECT relname FROM pg_class WHERE relkind = 'r' AND relname <> 'alembic_version'"
    " AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = to_regclass('alembic_version'))"
    " AND (relname = ANY(:ours) OR has_table_privilege(oid, 'SELECT')) ORDER BY relname"
)


def driver_of(connection: Connection) -> psycopg.Connection:
    """Return psycopg's own connection, in the same transaction, since only that can run COPY."""
    return cast(psycopg.Connection, connection.connection.driver_connection)


def table_names(connection: Connection) -> list[str]:
    """Return the tables in Sayso's schema, except for any of another program's that this user may not read."""
    return list(connection.scalars(TABLE_NAMES, {"ours": list(metadata.tables)}))


def begin_snapshot(connection: Connection) -> None:
    """Make the connection see the database as of one moment from here on.

    Workers carry on, and only a restore or a migration has to wait.
    """
    tables = ", ".join(map(connection.dialect.identifier_preparer.quote, table_names(connection)))
    connection.exec_driver_sql("COMMIT AND CHAIN")
    connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    # Before the first query, since a table that is truncated after a snapshot began looks empty to it.
    connection.exec_driver_sql(f"LOCK {tables} IN ACCESS SHARE MODE")


def lock_tables(connection: Connection, tables: str, mode: str = "ACCESS EXCLUSIVE") -> None:
    """Lock these tables until the commit.

    Workers take tables in any order. Letting go and trying again keeps a deadlock from ending their work or ours.
    """
    connection.exec_driver_sql("SET LOCAL lock_timeout = '300ms'")
    for _ in range(LOCK_TRIES):
        try:
            with connection.begin_nested():
                connection.exec_driver_sql(f"LOCK {tables} IN {mode} MODE; SET LOCAL lock_timeout = 0")
            return
        except exc.OperationalError as error:
            if getattr(error.orig, "sqlstate", None) not in ("55P03", "40P01"):  # A timeout, a deadlock.
                raise
    raise PlainError("Something long, such as a backup, is using the database; try again when it has finished.")
