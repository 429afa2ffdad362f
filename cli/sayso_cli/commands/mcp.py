"""`sayso plugin add-mcp`: an MCP server as a plugin that has no code of its own."""

import contextlib
import getpass
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_cli.commands.kit import KEY_NAME
from sayso_cli.commands.plugin_users import Everybody, Names, find_users, print_users
from sayso_cli.plugins.consent import change_with_consent, require_installed_plugins
from sayso_shared.errors import PlainError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from sayso.manifest import Manifest, McpServer

app = typer.Typer()

SOURCE = "sayso plugin add-mcp"
SERVER, SECRET, OWN_SECRET = "server", "secret", "token"


@app.command("add-mcp")
def add_mcp(
    id: Annotated[str, typer.Argument(help="An id for it, of lowercase letters, digits and _.")],
    command: Annotated[
        list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="What starts a local server.")
    ] = None,
    url: Annotated[str, typer.Option(help="A remote server's address.")] = "",
    tool: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Allow this tool. With none named, all are allowed.")
    ] = None,
    excepted: Annotated[
        list[str] | None, typer.Option("--except", metavar="NAME", help="Allow every tool but this one.")
    ] = None,
    no_approval: Annotated[
        list[str] | None, typer.Option(metavar="TOOL", help="This tool only reads, so run it with no tap.")
    ] = None,
    timeout: Annotated[
        list[str] | None,
        typer.Option(metavar="TOOL=SECONDS", help="Give a slow tool up to 40 seconds, in place of 14."),
    ] = None,
    secret_variable: Annotated[
        str, typer.Option(metavar="VAR", help="Ask for a secret, which a local server gets in this variable.")
    ] = "",
    bearer: Annotated[bool, typer.Option("--bearer", help="Ask for a remote server's bearer token.")] = False,
    own_secret: Annotated[
        bool, typer.Option("--own-secret", help="Each person gives that secret for themselves, on the web.")
    ] = False,
    summary: Annotated[str, typer.Option(help="What it is for. The model chooses it by this.")] = "",
    names: Names = None,
    everybody: Everybody = False,
    token: Annotated[str | None, typer.Option(help="From the review. Without it, a terminal is asked.")] = None,
) -> None:
    """Offer an MCP server's tools as proposals. Run it again to update them.

    Only admins may use it, unless you say who else. An update keeps who may.
    The server is started, or called, to list its tools before you see the review.
    """
    from sayso.manifest import McpServer
    from sayso_cli.connecting import database
    from sayso_cli.kit.building import check_id, signing_key
    from sayso_shared.plugin_host.installed import installing
    from sayso_shared.plugin_host.installed.archives import read_archive, write_archive
    from sayso_shared.plugin_host.installed.configuring import configure
    from sayso_shared.plugin_host.installed.listing import list_plugins

    if bool(command) == bool(url):
        raise PlainError("Give either --url URL, or -- followed by the command that starts the server.")
    if (url and secret_variable) or (command and bearer):
        raise PlainError("Use --bearer with --url, and --secret-variable with a command.")
    if own_secret and not (bearer or secret_variable):
        raise PlainError("Say how the server gets each person's secret: add --bearer or --secret-variable VAR.")
    if tool and excepted:
        raise PlainError("Give either --tool for each tool to allow, or --except for each to leave out.")
    timeouts = dict(sorted(map(_read_timeout, timeout or ())))
    settings = require_installed_plugins()
    check_id(id, has_code=False)
    with database() as connection:
        present = next((plugin for plugin in list_plugins(connection) if plugin.id == id), None)
        users = find_users(connection, names, everybody)
    if present and present.source != SOURCE:
        raise PlainError(f"{id} is a plugin that was installed from an archive; choose another id.")
    name = OWN_SECRET if own_secret else SECRET
    secrets = {name: _read_secret(only_to_list=own_secret)} if bearer or secret_variable else {}
    server = McpServer(SERVER, _anchored(command or []), url, tool or [], name if secrets else "", secret_variable)
    server = replace(server, no_approval=sorted(set(no_approval or ())), timeouts=timeouts)
    with _as_sole_copy(server.command):
        manifest = _manifest(id, server, summary, secrets, excepted or [])
    if own_secret:
        manifest, secrets = replace(manifest, settings_schema=None, account_schema=manifest.settings_schema), {}
    archive = read_archive(write_archive(manifest, {}, signing_key(settings.home / KEY_NAME)))

    def store(connection: "Connection", token: str | None) -> str:
        if present:
            installing.update(connection, settings, archive, SOURCE, token)
        else:
            installing.install(connection, archive, SOURCE, token, users)
        if secrets:
            configure(connection, settings, id, secrets)
        return "Updated" if present else "Installed"

    print(f"{change_with_consent(store, token)} {id}: {', '.join(action.name for action in manifest.actions)}.")
    if present and (names or everybody):
        print("An update keeps who may use it, whatever --user and --everybody say.")
    print_users(id)
    if own_secret:
        print(f"Each of them gives their own secret at {settings.web_address}/accounts/{id}")


@contextlib.contextmanager
def _as_sole_copy(command: list[str]) -> Iterator[None]:
    """Have the workers stop their copy of a local server, and start none until the block ends."""
    from sayso.errors import TryLater
    from sayso_cli.connecting import database
    from sayso_shared.plugin_host.adapters.mcp_servers import LONGEST_TIMEOUT
    from sayso_shared.plugin_host.mcp.sole_copy import SoleCopy

    with contextlib.ExitStack() as stack:
        if command:
            connection = stack.enter_context(database())  # An embedded Postgres may run only while this is open.
            try:
                stack.callback(SoleCopy(lambda: contextlib.nullcontext(connection), command, LONGEST_TIMEOUT).close)
            except TryLater:
                raise PlainError("That server is busy with a call. Try again in a minute.") from None
        yield


def _manifest(id: str, server: "McpServer", summary: str, secrets: dict[str, str], excepted: list[str]) -> "Manifest":
    """Return the manifest of a plugin that offers this server's tools, as the server lists them now."""
    from sayso.manifest import Manifest
    from sayso.plugin import CHANNELS, ROLES
    from sayso.text import shorten
    from sayso_cli.kit.mcp_tools import freeze_tools
    from sayso_shared.plugin_host.checks import LONGEST_SUMMARY

    properties = {name: {"type": "string", "writeOnly": True} for name in secrets}
    declared = Manifest(
        id=id,
        version="1.0.0",
        display_name=id.replace("_", " ").capitalize(),
        summary=summary,
        activation_hints=[],
        examples=[],
        instructions="",
        roles=list(ROLES),
        channels=list(CHANNELS),
        actions=[],
        settings_schema={"type": "object", "properties": properties, "additionalProperties": False},
        mcp_servers=[server],
    )
    frozen = freeze_tools(declared, secrets, excepted)
    tools = ", ".join(action.name.replace("_", " ") for action in frozen.actions)
    return replace(frozen, summary=summary or shorten(f"Tools: {tools}.", LONGEST_SUMMARY))


def _read_timeout(option: str) -> tuple[str, int]:
    if not (found := re.fullmatch("(.+)=([0-9]{1,9})", option)):
        raise PlainError(f"--timeout has {option!r}; write a tool's name and whole seconds, such as search=30.")
    return found[1], int(found[2])


def _anchored(command: list[str]) -> list[str]:
    """Return the command with an absolute path to its program, if it had a relative one.

    A server starts in an empty folder, where a relative path would lead nowhere.
    """
    return [str(Path(command[0]).absolute()), *command[1:]] if command and "/" in command[0] else command


def _read_secret(*, only_to_list: bool) -> str:
    prompt = "A secret to list the tools with, if the server needs one: " if only_to_list else "The server's secret: "
    secret = (getpass.getpass(prompt) if sys.stdin.isatty() else sys.stdin.readline()).strip()
    if not (secret or only_to_list):
        raise PlainError("The secret is empty; type it when asked, or pipe it to this command.")
    return secret
