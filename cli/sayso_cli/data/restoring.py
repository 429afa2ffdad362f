"""Replaces an installation's data with a backup, in the caller's transaction, while workers may be running."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

import psycopg
from rich.progress import Progress
from sqlalchemy import Connection, Table, exc, exists, func, insert, select, text, update

from sayso_cli.data.backups import DAMAGED, Backup
from sayso_cli.data.indexes import add_indexes, drop_indexes
from sayso_cli.data.keys import bring_back_key, check_key, sealed_secrets, unreadable_secrets
from sayso_cli.data.staging import STAGE, raise_id, staged, without_triggers
from sayso_cli.data.table_access import lock_tables
from sayso_shared.db.database import load_sql
from sayso_shared.db.migrate import take_migration_lock
from sayso_shared.db.tables import (
    attempts,
    audit,
    installation,
    installed_plugins,
    metadata,
    pauses,
    requests,
    seen,
    tasks,
)
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import PluginSettings

NOTE_ACCESS = load_sql(__file__, "note_access")
LIMIT_ACCESS = load_sql(__file__, "limit_access")
CLOSE_RESTORED = load_sql(__file__, "close_restored")
# These keep their rows and gain the backup's: a handled update stays handled, and what an admin paused stays paused.
MERGED = (seen, pauses)
ALL_TABLES = ", ".join(table.name for table in metadata.sorted_tables)
OUR_CONSTRAINTS = {
    *(constraint.name for table in metadata.sorted_tables for constraint in table.constraints),
    *(index.name for table in metadata.sorted_tables for index in table.indexes),
}


@dataclass(frozen=True)
class Restored:
    """What an admin needs to know after a restore."""

    unknown_attempts: int
    closed_requests: int
    paused: list[str]
    failed_hooks: list[str]
    unreadable_secrets: list[str]
    has_secrets: bool
    knew_people: bool
    """Whether the replaced installation had any of the backup's people, and so knew what access they have lost."""


def restore_backup(
    connection: Connection,
    settings: PluginSettings,
    backup: Backup,
    progress: Progress,
    *,
    force: bool = False,
    key: str | None = None,
) -> Restored:
    """Replace everything with the backup. `key` is the one that its plugins' secrets were stored under."""
    take_migration_lock(connection)
    with connection.begin_nested() as early:  # Rolled back to let go of the table, which a worker may be waiting for.
        _refuse_loss(connection, force)
        early.rollback()
    with staged(connection, backup, progress) as last_ids:
        lock_tables(connection, ALL_TABLES)
        _refuse_loss(connection, force)
        connection.execute(NOTE_ACCESS)
        has_bot = connection.scalar(
            select(installation.c.has_bot)
        )  # This describes the running ingress, so it is kept.
        with _explaining_broken_constraints():
            _replace_tables(connection, backup.manifest.filled_tables(), progress)
        connection.execute(update(installation).values(has_bot=has_bot))
        for table, column, last in last_ids:
            raise_id(connection, table, column, last)
    connection.exec_driver_sql(f"ANALYZE {ALL_TABLES}")
    # Requests are closed first. Limiting access would close some under a cause that tells an agent nothing was done.
    closing = update(requests).where(requests.c.state == "open").values(state="void", cause="restored")
    open_requests = connection.execute(closing).rowcount
    connection.execute(LIMIT_ACCESS)
    connection.execute(CLOSE_RESTORED)
    if key is not None:
        check_key(key, sealed_secrets(connection))
    if old_key := key or backup.manifest.secret_key:
        bring_back_key(connection, settings, old_key)
    # This update's trigger makes every worker load the plugins afresh, even if there are none now.
    connection.execute(update(installed_plugins).values(generation=func.gen_random_uuid()))
    details = {"made_at": backup.manifest.made_at.isoformat()}
    connection.execute(insert(audit).values(action="data.restored", details=details))
    return _summarize(connection, settings, open_requests)


def _summarize(connection: Connection, settings: PluginSettings, closed_requests: int) -> Restored:
    secrets = sealed_secrets(connection)
    unknown_attempts = select(func.count()).where(attempts.c.state == "outcome_unknown")
    failed_hooks = select(installed_plugins.c.id).where(installed_plugins.c.hook_state == "failed")
    return Restored(
        unknown_attempts=connection.execute(unknown_attempts).scalar_one(),
        closed_requests=closed_requests,
        paused=list(connection.scalars(select(pauses.c.name).order_by(pauses.c.name))),
        failed_hooks=list(connection.scalars(failed_hooks)),
        unreadable_secrets=unreadable_secrets(settings, secrets),
        has_secrets=bool(secrets),
        knew_people=bool(connection.scalar(text("SELECT EXISTS (SELECT FROM access_before)"))),
    )


def _refuse_loss(connection: Connection, force: bool) -> None:
    if not force and connection.scalar(select(exists().select_from(tasks))):
        raise PlainError("This installation has tasks, which a restore would replace; back it up, then add --force.")


@contextmanager
def _explaining_broken_constraints() -> Iterator[None]:
    """Call a backup damaged only if it breaks one of Sayso's own constraints. A sound one may break an admin's."""
    try:
        yield
    except exc.IntegrityError as error:
        broken = cast(psycopg.Error, error.orig).diag
        if broken.constraint_name in OUR_CONSTRAINTS:
            raise PlainError(DAMAGED) from None
        name = broken.constraint_name or broken.column_name
        raise PlainError(
            f"The backup's rows do not fit `{name}` on the table {broken.table_name}, which Sayso did not make; "
            "nothing was changed, so drop it and restore again."
        ) from None


def _replace_tables(connection: Connection, filled: set[str], progress: Progress) -> None:
    tables = metadata.sorted_tables
    copies = [_copy_statement(connection, table) for table in tables]
    replaced = [table.name for table in tables if table not in MERGED]
    indexes = drop_indexes(connection, [name for name in replaced if name in filled])
    connection.exec_driver_sql(f"TRUNCATE {', '.join(replaced)}")
    with without_triggers(connection, [table.name for table in tables]):
        for copy in progress.track(copies, description="Replacing the data"):
            connection.exec_driver_sql(copy)
    progress.add_task("Building indexes", total=None)
    add_indexes(connection, indexes)


def _copy_statement(connection: Connection, table: Table) -> str:
    """Return the statement that copies a staged table's rows into the live table."""
    values = {column.name: column.name for column in table.c if not column.computed}
    if "lease_owner" in values:
        # Above every generation that a running worker can hold, so that none can finish into the restored rows.
        newest = connection.scalar(select(func.max(table.c.lease_generation))) or 0
        values["lease_generation"] = f"greatest(lease_generation, {newest + 1})"
    return (
        f"INSERT INTO {table.name} ({', '.join(values)}) SELECT {', '.join(values.values())} FROM {STAGE}.{table.name}"
        + (" ON CONFLICT DO NOTHING" if table in MERGED else "")
    )
