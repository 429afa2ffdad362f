"""Loads a backup beside the live tables, at its own schema version, and migrates it there.

The schema lasts only as long as the restore's transaction, and workers carry on meanwhile.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from alembic.util import CommandError
from psycopg.sql import SQL, Identifier
from rich.progress import Progress
from sqlalchemy import Connection, exc, text

from sayso_cli.data.backups import COPY_SETTINGS, DAMAGED, Backup, last_id
from sayso_cli.data.indexes import add_indexes, drop_indexes
from sayso_cli.data.table_access import driver_of, table_names
from sayso_shared.db import migrate
from sayso_shared.db.tables import metadata
from sayso_shared.errors import PlainError

STAGE = "sayso_restoring"
RAISE_ID = text(
    "SELECT setval(ids, :last) FROM pg_get_serial_sequence(:table, :column) AS ids"
    " WHERE :last > coalesce(pg_sequence_last_value(ids), 0)"
)


@contextmanager
def staged(connection: Connection, backup: Backup, progress: Progress) -> Iterator[list[tuple[str, str, int]]]:
    """Keep the backup in STAGE, migrated to this release's schema, and yield each identity column's last id."""
    live_path = connection.scalar(text("SHOW search_path"))
    connection.exec_driver_sql(f"CREATE SCHEMA {STAGE}; SET LOCAL search_path = {STAGE}; {COPY_SETTINGS}")
    try:
        migrate.upgrade(connection, backup.manifest.schema_version)
    except CommandError:
        raise PlainError(DAMAGED) from None
    filled = [name for name in table_names(connection) if name in backup.manifest.filled_tables()]
    indexes = drop_indexes(connection, filled)
    if backup.manifest.schema_version < migrate.SCHEMA_VERSION:
        _load(connection, backup, progress)
        try:
            add_indexes(connection, indexes)
        except exc.IntegrityError:
            raise PlainError(DAMAGED) from None
        migrate.upgrade(connection, "head")
    else:
        # Only migrations need the stage's keys, since the live tables check their own. With no keys it needs no log.
        for name in filled:
            connection.exec_driver_sql(f"ALTER TABLE {name} SET UNLOGGED")
        _load(connection, backup, progress)
    identities = [(table.name, each.name) for table in metadata.sorted_tables for each in table.c if each.identity]
    ids = [(table, column, last_id(connection, table, column)) for table, column in identities]
    connection.execute(text("SELECT set_config('search_path', :path, true)"), {"path": live_path})
    yield ids
    connection.exec_driver_sql(f"DROP SCHEMA {STAGE} CASCADE")


@contextmanager
def without_triggers(connection: Connection, tables: list[str]) -> Iterator[None]:
    """Turn off the triggers of these tables meanwhile, as their owner may. Foreign keys and checks still hold."""
    connection.exec_driver_sql("; ".join(f"ALTER TABLE {name} DISABLE TRIGGER USER" for name in tables))
    yield
    connection.exec_driver_sql("; ".join(f"ALTER TABLE {name} ENABLE TRIGGER USER" for name in tables))


def raise_id(connection: Connection, table: str, column: str, last: int) -> None:
    """Raise an identity column's counter to `last`.

    It is never lowered, so an id that a running worker remembers is not given out again.
    """
    connection.execute(RAISE_ID, {"table": table, "column": column, "last": last})


def _load(connection: Connection, backup: Backup, progress: Progress) -> None:
    """Fill the staged tables. Tables and columns that Sayso did not make go no further than the stage."""
    names = table_names(connection)
    tables = [table for table in backup.manifest.tables if table.name in names]
    if sorted(names) != sorted(table.name for table in tables):
        raise PlainError(DAMAGED)
    cursor, bar = driver_of(connection).cursor(), progress.add_task("Reading the backup", total=backup.size())
    connection.exec_driver_sql(f"TRUNCATE {', '.join(names)}")  # A migration may have written rows.
    with without_triggers(connection, names):
        for table in tables:
            columns = SQL(", ").join(map(Identifier, table.columns))
            additions = (SQL("ADD IF NOT EXISTS {} text").format(Identifier(name)) for name in table.columns)
            try:
                cursor.execute(SQL("ALTER TABLE {} {}").format(Identifier(table.name), SQL(", ").join(additions)))
                with cursor.copy(SQL("COPY {} ({}) FROM STDIN").format(Identifier(table.name), columns)) as copy:
                    for chunk in backup.chunks(table):
                        copy.write(chunk)
                        progress.advance(bar, len(chunk))
            except (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError):
                raise PlainError(DAMAGED) from None
            if cursor.rowcount != table.rows:
                raise PlainError(DAMAGED)
            for column, last in table.last_ids.items():
                raise_id(connection, table.name, column, last)
