"""Migrates this installation's database, after backing it up if it is the embedded one."""

from pathlib import Path

from sayso_cli.connecting import migrate_database, transaction
from sayso_cli.stores.files import Lock, claim_folder
from sayso_shared.db import upgrade_backups
from sayso_shared.db.migrate import SCHEMA_VERSION, schema_version
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import CoreSettings, PluginSettings, load


def upgrade_database(settings: CoreSettings, url: str) -> None:
    """Bring the database up to this release's schema. An embedded one stays as it is unless it can be backed up."""
    if settings.database_url:
        migrate_database(url)
        return
    # Held across both steps, so that a second command does not back up what the first has just migrated.
    with Lock(settings.home / "upgrade.lock") as lock:
        lock.wait("Waiting for another Sayso command to upgrade the database.")
        with transaction(url) as connection:
            version = schema_version(connection)
        if version and version < SCHEMA_VERSION:
            path = upgrade_backups.new_path(settings.home, version)
            _back_up(url, path)
            print(f"Backed up the database to {path} before upgrading it.")
            print(f"That copy is deleted after {upgrade_backups.TERM.days} days.", flush=True)
        migrate_database(url)


def _back_up(url: str, path: Path) -> None:
    # Most starts have nothing to back up, and these would be in every service's memory.
    from sayso_cli.data.backups import write_backup
    from sayso_cli.progress import progress_bars
    from sayso_cli.whole_files import UNFINISHED_PREFIX

    try:
        claim_folder(path.parent)
        for leftover in path.parent.glob(f"{UNFINISHED_PREFIX}*"):  # Of a start that was killed.
            leftover.unlink()
        with transaction(url) as connection, progress_bars() as progress:
            write_backup(connection, load(PluginSettings), path, progress)
    except (PlainError, OSError) as error:
        cause = f"Sayso cannot write in {path.parent} ({error.strerror})." if isinstance(error, OSError) else error
        raise PlainError(f"The database was not upgraded, since it could not be backed up first. {cause}") from None
