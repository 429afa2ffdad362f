"""`sayso plugin`: the admin's commands. The author's are in `kit`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_cli.commands import kit, mcp, plugin_users
from sayso_cli.commands.plugin_users import Everybody, Names, find_users, print_users
from sayso_cli.plugins.consent import change_with_consent, print_review, require_installed_plugins
from sayso_shared.errors import PlainError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from sayso_shared.plugin_host.installed.archives import Archive

app = typer.Typer(help="Write, install and configure plugins.")
app.add_typer(kit.app)
app.add_typer(mcp.app)
app.add_typer(plugin_users.app)

Id = Annotated[str, typer.Argument(help="The plugin's id.")]
File = Annotated[Path, typer.Argument(metavar="ARCHIVE", help="A file that `sayso plugin build` wrote.")]
Token = Annotated[str | None, typer.Option(help="From `sayso plugin review`. Without it, a terminal is asked.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def review(file: File, names: Names = None, everybody: Everybody = False, as_json: AsJson = False) -> None:
    """Show what a plugin asks for. None of its code runs."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json
    from sayso_shared.plugin_host.installed import reviews

    require_installed_plugins()
    archive, source = _open(file)
    with database() as connection:
        reviewed = reviews.review(connection, archive, source, find_users(connection, names, everybody))
    (print_json if as_json else print_review)(reviewed)


@app.command()
def install(file: File, names: Names = None, everybody: Everybody = False, token: Token = None) -> None:
    """Install a plugin, once you accept its review. Only admins may use it, unless you say who else."""
    from sayso_shared.plugin_host.installed import installing

    require_installed_plugins()
    archive, source = _open(file)

    def store(connection: "Connection", token: str | None) -> None:
        installing.install(connection, archive, source, token, find_users(connection, names, everybody))

    change_with_consent(store, token)
    print(f"Installed {archive.manifest.id} {archive.manifest.version}.")
    print_users(archive.manifest.id)
    _print_missing(archive.manifest.id)


@app.command()
def update(file: File, token: Token = None) -> None:
    """Replace a plugin with another version.

    You are asked only if it wants more access, is older, has another signer, or is in another folder.
    """
    from sayso_shared.plugin_host.installed import installing

    settings = require_installed_plugins()
    archive, source = _open(file)
    lost = change_with_consent(
        lambda connection, token: installing.update(connection, settings, archive, source, token), token
    )
    print(f"Updated {archive.manifest.id} to {archive.manifest.version}.")
    if lost:
        print(f"These settings no longer fit, or would go to another address, and were dropped: {', '.join(lost)}.")
    _print_missing(archive.manifest.id)


@app.command()
def remove(id: Id) -> None:
    """Remove a plugin, with its settings and attachments."""
    from sayso_cli.connecting import database
    from sayso_shared.plugin_host.installed import installing

    with database() as connection:
        installing.remove(connection, id)
    print(f"Removed {id}. Whatever it has made, here or elsewhere, stays.")


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the built-in and installed plugins."""
    from sayso_cli.connecting import database
    from sayso_cli.printing import print_json, print_table
    from sayso_shared.plugin_host.installed.listing import list_plugins

    with database() as connection:
        listed = list_plugins(connection)
    if as_json:
        print_json(listed)
        return
    rows = [
        vars(p)
        | {
            "kind": "built-in" if p.built_in else "installed",
            "install_hook": None if p.hook_state == "none" else p.hook_state,
            "missing_settings": ",".join(p.missing_settings) or None,
        }
        for p in listed
    ]
    print_table(rows, ["id", "version", "kind", "install_hook", "missing_settings"], "There are no plugins.")
    for plugin in listed:
        if plugin.fault:
            print(plugin.fault)


@app.command()
def configure(
    id: Id,
    values: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Settings to give.")] = None,
    secret: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Ask for this secret, or read it from stdin.")
    ] = None,
    unset: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Drop a setting or attachment.")] = None,
    attach: Annotated[list[str] | None, typer.Option(metavar="NAME=FILE", help="Store a file of up to 1 MB.")] = None,
) -> None:
    """Change a plugin's settings or, with only its id, show them."""
    from sayso_cli.connecting import database
    from sayso_cli.plugins import plugin_settings
    from sayso_shared.plugin_host.installed import configuring

    settings = require_installed_plugins()
    with database() as connection:
        present = configuring.configuration(connection, id)
    if not (values or secret or unset or attach):
        plugin_settings.show(present)
        return
    attachments = plugin_settings.read_attachments(attach or [])
    given = plugin_settings.read_values(present, values or [], secret or [])
    with configuring.validated(database, id, given, unset or []) as connection:
        configuring.configure(connection, settings, id, given, unset or [], attachments)
    print(f"Configured {id}.")
    _print_missing(id)


@app.command("retry-install")
def retry_install(id: Id) -> None:
    """Run an install hook that failed again."""
    from sayso_cli.connecting import database
    from sayso_shared.plugin_host.installed import installing

    require_installed_plugins()
    with database() as connection:
        installing.retry_install(connection, id)
    print(f"The install hook of {id} will run as soon as an executor is up; `sayso plugin list` shows how it went.")


def _open(file: Path) -> tuple["Archive", str]:
    """Return the archive in a file, and its source.

    The source is the file's folder, so the next version's file in the same folder has the same source.
    """
    from sayso_shared.plugin_host.installed.archives import LARGEST_ARCHIVE, read_archive
    from sayso_shared.text import visible

    if file.is_dir():
        raise PlainError(f"{file} is a folder; give the archive that `sayso plugin build {file}` writes.")
    with file.open("rb") as opened:
        archive = read_archive(opened.read(LARGEST_ARCHIVE + 1))
    id = archive.manifest.id
    if re.split("[-.]", file.name)[0] != id:
        raise PlainError(f"That archive holds the plugin {id}, so its name must start with {id}-; check the file.")
    return archive, visible(str(file.resolve().parent))


def _print_missing(id: str) -> None:
    """Print the command that gives a plugin the settings that it still lacks, if there are any."""
    from sayso_cli.connecting import database
    from sayso_shared.plugin_host.installed.configuring import configuration

    with database() as connection:
        missing = [setting for setting in configuration(connection, id).settings if setting.is_missing]
    if missing:
        wanted = " ".join(f"--secret {each.name}" if each.is_secret else f"{each.name}=VALUE" for each in missing)
        print(f"Some of it needs settings: sayso plugin configure {id} {wanted}")
