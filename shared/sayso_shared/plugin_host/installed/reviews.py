"""What an admin reads before a plugin is installed. The host writes it, from the manifest alone."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, select

from sayso.hashes import hash_json
from sayso.hooks import MAY_WRITE
from sayso.manifest import ActionManifest, Api, Manifest, McpServer
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import ADMINS, Users
from sayso_shared.people.plugin_users import describe_users, read_users
from sayso_shared.plugin_host.installed.archives import Archive
from sayso_shared.plugin_host.installed.secret_checks import secret_faults
from sayso_shared.plugin_host.installed.setting_values import check_addresses, with_defaults
from sayso_shared.plugin_host.programs import find_program

WARNING = (
    "This is not a sandbox. The plugin's code runs as Sayso's own user, and can do whatever that user can. "
    "Install it only if you trust whoever signed it."
)
SERVICES = {
    "OwnTodos": "Create todos for a person who approves.",
    "OwnReminders": "Create reminders for a person who approves.",
    "TodoReader": "Read the todos, with their notes and lists, of a person who uses it.",
    "TodoEditor": "Change, complete and delete the todos and lists of a person who approves.",
    "Attachments": "Read the files that an admin attaches to it.",
    "OwnAttachments": "Keep up to ten files of 1 MB for a person who approves, and read them again for that person.",
    "AccountEditor": "Change the settings that a person who approves has for it, but not their secrets.",
}
ALSO = "That includes people who may not use this plugin."
HOOKS = {
    "transform": f"See the input of everybody's proposals, for every plugin, and change it before the preview. {ALSO}",
    "guard": f"See the input of everybody's proposals, for every plugin, and refuse them. {ALSO}",
    "observe": f"See the input and the outcome of everybody's approved actions, for every plugin. {ALSO}",
    "install": "Run its install hook, once.",
}
WHEN = {
    "answer": "before any approval",
    "resolve": "before any approval",
    "execute": "after a person approves",
    "reconcile": "after a person approves",
    "guard": "about any proposal, with no approval",
    "observe": "after any outcome, with no approval",
    "install": "in its install hook",
    "run": "when an admin runs one of its commands",
}
CHANNELS = {"telegram_private": "private Telegram chats", "web": "the web chat"}

Granted = Iterator[tuple[object, str]]
"""Each piece of access: the facts that define it, and the same in words. A grant holds hashes of the facts."""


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
        access=list(access.values()),
        users=describe_users(connection, manifest.id, users),
        installed_version=present.manifest["version"] if present else None,
        wider=wider,
        suggestions=[*suggest_reads(manifest), *doubt_reads(manifest), *_missing_programs(manifest)],
        warning=WARNING,
        token=hash_json(terms)[-32:],
    )


def access_of(manifest: Manifest) -> dict[str, str]:
    """Return each piece of access that the plugin asks for, in words, by the hash of its facts.

    Any change to a piece's facts makes it a new piece, so a change that may or may not be wider is asked about.
    """
    return {hash_json(facts): visible(words) for facts, words in _access(manifest)}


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


def visible(text: str) -> str:
    """Return the text with unprintable characters escaped, so that it cannot add a line or move a cursor."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def _missing_programs(manifest: Manifest) -> list[str]:
    return [
        visible(f"The program {program} is not on this machine, or not on PATH. What needs it will be refused.")
        for program in manifest.programs
        if not find_program(program)
    ]


def _access(manifest: Manifest) -> Granted:
    for action in manifest.actions:
        yield from _action(action)
    if own := manifest.account_fields:
        asked = {name: bool(schema.get("writeOnly")) for name, schema in own.items()}
        yield ["account", asked], f"Ask each person for their own {', '.join(own)}, on a web page."
    for api in manifest.apis:
        yield from _api(manifest, api)
    for program in manifest.programs:
        yield ["program", program], f"Run the program {program}, with any arguments."
    for server in manifest.mcp_servers:
        yield from _server(manifest, server)
    for role in manifest.roles:
        yield ["role", role], f"Be used by each {role} who may use it."
    for channel in manifest.channels:
        yield ["channel", channel], f"Be used in {CHANNELS[channel]}."


def _action(action: ActionManifest) -> Granted:
    for method, asked in action.methods.items():
        if method in HOOKS:
            yield ["hook", method], HOOKS[method]
        yield from ((["service", name], SERVICES[name]) for name in asked if name in SERVICES)
        if "Http" in asked:
            verb = "Write to" if method in ("execute", *MAY_WRITE) else "Read from"
            yield ["http", verb, WHEN[method]], f"{verb} its addresses {WHEN[method]}."
        if "Programs" in asked:
            yield ["programs", WHEN[method]], f"Run its programs {WHEN[method]}."
    if action.effect == "command":
        yield ["command", action.name], f"Add the command {action.name.replace('_', '-')} to the command line."
    if action.command:
        yield ["chat command", action.command], f"Add /{action.command} to the chat."


def _api(manifest: Manifest, api: Api) -> Granted:
    address = api.address(with_defaults(manifest, {}))
    where = address
    if api.url_setting:
        where = f"the address in the setting {api.url_setting}" + (f" (by default {address})" if address else "")
    yield ["address", api.url_setting, address], f"Call {where}."
    if api.secret:
        kind, secret = _secret(manifest, api.secret)
        yield [kind, address, asdict(api)], f"Have {secret} sent to {where}, as {api.header}."


def _secret(manifest: Manifest, name: str) -> tuple[str, str]:
    """Return the kind of a secret, which is one of its facts, and the words for it."""
    if name in manifest.account_fields:
        return "own secret", f"each person's own secret {name}"
    return "secret", f"the secret {name}"


def _server(manifest: Manifest, server: McpServer) -> Granted:
    name, place = f"{manifest.id}::{server.name}", [server.name, server.command, server.url]
    if server.command:
        where = "on this machine, with Sayso's proxy and certificate settings"
        yield ["server", place], f"Start the MCP server {name} {where}: {shlex.join(server.command)}"
    if server.url:
        yield ["remote server", place], f"Call the MCP server {name} at {server.url}."
    if server.secret:
        given = f"in {server.secret_variable}" if server.command else "as a bearer token"
        kind, secret = _secret(manifest, server.secret)
        yield [kind, place, server.secret, given], f"Have {secret} given to {name}, {given}."
    if server.instructions:
        words = f"Show the model what {name} says about its tools: {server.instructions}"
        yield ["instructions", place, server.instructions], words
    for action in manifest.actions:
        if action.server == server.name:
            words = f"Use the tool {action.tool} of {name}, with its present input, after a person approves."
            yield ["tool", place, action.tool, action.schema], words
            if seconds := server.timeouts.get(action.tool):
                words = f"Wait up to {seconds} seconds for the tool {action.tool} of {name}."
                yield ["timeout", place, action.tool, seconds], words
            if action.tool in server.no_approval:
                words = f"Also use the tool {action.tool} of {name} with no approval, trusting that it only reads."
                yield ["read", place, action.tool, action.schema], words
