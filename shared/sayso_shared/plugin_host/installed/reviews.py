"""What an admin reads before a plugin is installed. The host writes it, from the manifest alone."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from sayso.hashes import hash_json
from sayso.manifest import Manifest
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import ADMINS, Users
from sayso_shared.people.plugin_users import describe_users, read_users
from sayso_shared.plugin_host.installed.access import access_of, describe_access
from sayso_shared.plugin_host.installed.archives import Archive
from sayso_shared.plugin_host.installed.secret_checks import secret_faults
from sayso_shared.plugin_host.installed.setting_values import check_addresses, with_defaults
from sayso_shared.plugin_host.programs import find_program
from sayso_shared.text import visible

WARNING = (
    "This is not a sandbox. The plugin's code runs as Sayso's own user, and can do whatever that user can. "
    "Install it only if you trust whoever signed it."
)


@dataclass(frozen=True)
class Review:
    """What a plugin asks for, in words, with the token by which an admin accepts exactly that."""

    id: str
    display_name: str
    version: str
    summary: str
    signer: str
    source: str
    actions: list[str]
    access: list[str]
    users: str
    """Who may use its actions, in words."""
    installed_version: str | None
    wider: list[str]
    """What the present grant does not cover. An update needs the token only if there is something."""
    suggestions: list[str]
    warning: str
    token: str


def review(connection: Connection, archive: Archive, source: str, users: Users = ADMINS) -> Review:
    """Return the review of installing the archive for `users`, or of an update, which keeps the present ones.

    `source` is the place that the archive came from, without its file's name, which changes with each version.
    """
    manifest = archive.manifest
    defaults = with_defaults(manifest, {})
    check_addresses(manifest, defaults)
    if fault := next(secret_faults(manifest, defaults), None):
        raise PlainError(f"The archive is refused: {fault}.")
    access = access_of(manifest)
    columns = plugins.c["manifest", "granted", "signer", "source"]
    wider = []
    if present := connection.execute(select(*columns).where(plugins.c.id == manifest.id)).first():
        users = read_users(connection)[manifest.id]
        wider = [words for key, words in access.items() if key not in present.granted]
        if present.manifest.get("account_schema") and not manifest.account_schema:
            wider.append("It no longer asks people for their own accounts, so everybody's will be deleted.")
        if _numbers(manifest.version) < _numbers(present.manifest["version"]):
            wider.append(f"It is a downgrade. The installed version is {present.manifest['version']}.")
        if present.signer != archive.signer:
            wider.append(f"It has another signer. The installed version was signed by {present.signer}.")
        if present.source != source:
            wider.append(visible(f"It has another source. The installed version came from {present.source}."))
    terms = [archive.build_digest, list(access), visible(source), archive.signer, users.everybody, sorted(users.ids)]
    return Review(
        id=manifest.id,
        display_name=visible(manifest.display_name),
        version=manifest.version,
        summary=visible(manifest.summary),
        signer=archive.signer,
        source=visible(source),
        actions=[action.name for action in manifest.actions if action.effect in ("read", "proposal")],
        access=describe_access(manifest),
        users=describe_users(connection, manifest.id, users),
        installed_version=present.manifest["version"] if present else None,
        wider=wider,
        suggestions=[*suggest_reads(manifest), *doubt_reads(manifest), *_missing_programs(manifest)],
        warning=WARNING,
        token=hash_json(terms)[-32:],
    )


def suggest_reads(manifest: Manifest) -> list[str]:
    """Return advice on the tools that could do without approval, if the admin believes their server."""
    return [
        visible(
            f"{manifest.id}::{server.name} says that these tools only read, and reach nothing outside it: "
            f"{', '.join(tools)}. Sayso cannot check that, so each needs approval until you name it with "
            "add-mcp --no-approval TOOL, or a plugin does in no_approval."
        )
        for server in manifest.mcp_servers
        if (tools := [tool for tool in server.said_to_read if tool not in server.no_approval])
    ]


def doubt_reads(manifest: Manifest) -> list[str]:
    """Return a caution about the tools that are named as reads, though not even their server says so."""
    return [
        visible(
            f"Take care: {manifest.id}::{server.name} does not say that these tools only read and reach nothing "
            f"outside it, yet they would run with no approval: {', '.join(tools)}."
        )
        for server in manifest.mcp_servers
        if (tools := [tool for tool in server.no_approval if tool not in server.said_to_read])
    ]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def _missing_programs(manifest: Manifest) -> list[str]:
    return [
        visible(f"The program {program} is not on this machine, or not on PATH. What needs it will be refused.")
        for program in manifest.programs
        if not find_program(program)
    ]
