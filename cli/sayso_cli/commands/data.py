"""`sayso export`, `import`, `backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from sayso_shared.errors import PlainError

app = typer.Typer()

Target = Annotated[Path, typer.Argument(metavar="FILE", help="Where to write.")]
Overwrite = Annotated[
    bool, typer.Option("--force", help="Replace FILE even if it is not this installation's, or holds far more.")
]
Source = Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="The file to read.")]


@app.command()
def export(file: Target, force: Overwrite = False) -> None:
    """Write people and tasks to a portable file."""
    from sayso_cli.connecting import database
    from sayso_cli.data.exporting import count_left_out, write_export
    from sayso_cli.progress import progress_bars

    with database() as connection, progress_bars() as progress:
        end = write_export(connection, file, progress, force=force)
        left_out = count_left_out(connection)
    print(f"Exported to {file}. People: {end.people}. Tasks: {end.tasks}.")
    for what, count in left_out.items():
        print(f"{what}, which an export does not hold: {count}.")


@app.command("import")
def import_(
    file: Source,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and say what would happen.")] = False,
    merge: Annotated[bool, typer.Option("--merge", help="Take people of the same name to be the same.")] = False,
) -> None:
    """Add the people and tasks of an export, all or none."""
    from sayso_cli.connecting import database
    from sayso_cli.data.importing import import_file
    from sayso_cli.progress import progress_bars, reading

    with database() as connection, progress_bars() as progress, reading(file, progress, "Checking") as opened:
        progress.add_task("Importing", total=None)
        imported = import_file(connection, opened, dry_run=dry_run, merge=merge)
    tasks = imported.tasks
    print("This was a dry run, and nothing was changed." if dry_run else "Imported.")
    print(f"People: {imported.new_people} new, {imported.known_people} already here.")
    print(f"Tasks: {tasks['added'] + tasks['renumbered']} new, {tasks['same'] + tasks['different']} already here.")
    if tasks["renumbered"]:
        print(f"New tasks that get another number, since theirs is taken: {tasks['renumbered']}.")
    if imported.members[True]:
        print(f"Members who are put on a shared list: {imported.members[True]}.")
    if imported.members[False]:
        print(f"Members who are not added, since their list is here already: {imported.members[False]}.")
    if line := imported.first_different_line:
        print(f"Tasks that differ here and stay as they are: {tasks['different']} (the first is on line {line}).")


@app.command()
def backup(file: Target, force: Overwrite = False) -> None:
    """Write everything to one file, also while Sayso runs."""
    from sayso_cli.connecting import database
    from sayso_cli.data.backups import write_backup
    from sayso_cli.data.keys import describe_key, sealed_secrets, unreadable_secrets
    from sayso_cli.progress import progress_bars
    from sayso_shared.settings.groups import PluginSettings, load

    settings = load(PluginSettings)
    with database(may_be_older=True) as connection, progress_bars() as progress:
        saved = write_backup(connection, settings, file, progress, force=force).contents()
        secrets = sealed_secrets(connection)
    print(f"Backed up to {file}. People: {saved.people}. Tasks: {saved.tasks}.")
    print("Keep it private: it is not encrypted, and holds conversations.")
    if secrets:
        print(describe_key(settings, unreadable_secrets(settings, secrets)))


@app.command()
def restore(
    file: Source,
    force: Annotated[bool, typer.Option("--force", help="Replace an installation that has tasks.")] = False,
    key_file: Annotated[
        Path | None,
        typer.Option(
            "--key", metavar="FILE", exists=True, dir_okay=False, help="Your copy of the key to plugins' secrets."
        ),
    ] = None,
) -> None:
    """Replace everything with a backup, repeating nothing."""
    from sayso_cli import stores
    from sayso_cli.connecting import transaction
    from sayso_cli.data.backups import open_backup
    from sayso_cli.data.keys import describe_key, read_key_file
    from sayso_cli.data.restoring import restore_backup
    from sayso_cli.progress import progress_bars
    from sayso_cli.upgrading import upgrade_database
    from sayso_shared.db.migrate import SCHEMA_VERSION, schema_version
    from sayso_shared.settings.groups import PluginSettings, load

    settings = load(PluginSettings)
    key = read_key_file(key_file) if key_file else None
    with open_backup(file) as saved, stores.running(settings, redis=False) as urls:
        with transaction(urls.database) as connection:
            version = schema_version(connection) or ""
        if version > SCHEMA_VERSION:
            raise PlainError("The database belongs to a newer Sayso; restore into an empty database or SAYSO_HOME.")
        if version < SCHEMA_VERSION:
            upgrade_database(settings, urls.database)
        with transaction(urls.database) as connection, progress_bars() as progress:
            restored = restore_backup(connection, settings, saved, progress, force=force, key=key)
    print(f"Restored the backup of {saved.manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    print("Old buttons, invites and sign-ins no longer work; `sayso user login NAME` gives a new sign-in link.")
    print("Reminders that fell due since the backup come as one late message to each person.")
    if not restored.knew_people:
        print("Access is as of the backup. If you have taken any from somebody since then, take it away again.")
    if restored.unknown_attempts:
        print(f"Attempts whose outcome is unknown: {restored.unknown_attempts}; see `sayso attempt list`.")
    if restored.closed_requests:
        print(f"Requests that were open, and must be asked again: {restored.closed_requests}.")
    for name in restored.paused:
        print(f"{name} is paused; `sayso resume {name}` ends that.")
    for id in restored.failed_hooks:
        print(f"The install hook of {id} had not finished; `sayso plugin retry-install {id}` runs it.")
    if restored.has_secrets:
        print(describe_key(settings, restored.unreadable_secrets))
