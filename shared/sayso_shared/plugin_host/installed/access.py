"""The access that a plugin's manifest asks for, in the words that an admin reads and as the facts that are granted."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace

from sayso.hashes import hash_json
from sayso.hooks import MAY_WRITE
from sayso.manifest import ActionManifest, Api, Manifest, McpServer
from sayso.plugin import CHANNELS, ROLES
from sayso_shared.plugin_host.installed.setting_values import with_defaults
from sayso_shared.text import visible

SERVICE_WORDS = {
    "OwnTodos": "Create todos for a person who approves.",
    "OwnReminders": "Create reminders for a person who approves.",
    "TodoReader": "Read the todos, with their notes and lists, of a person who uses it.",
    "TodoEditor": "Change, complete and delete the todos and lists of a person who approves.",
    "Attachments": "Read the files that an admin attaches to it.",
    "OwnAttachments": "Keep up to ten files of 1 MB for a person who approves, and read them again for that person.",
    "AccountEditor": "Change the settings that a person who approves has for it, but not their secrets.",
}
ALSO = "That includes people who may not use this plugin."
HOOK_WORDS = {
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
CHANNEL_WORDS = {"telegram_private": "private Telegram chats", "web": "the web chat"}

Pieces = Iterator[tuple[object, str]]
"""Each piece of access: the facts that define it, and the same in words. A grant holds hashes of the facts."""


def access_of(manifest: Manifest) -> dict[str, str]:
    """Return each piece of access that the plugin asks for, in words, by the hash of its facts.

    Any change to a piece's facts makes it a new piece, so a change that may or may not be wider is asked about.
    """
    return {hash_json(facts): visible(words) for facts, words in _access(manifest)}


def describe_access(manifest: Manifest) -> list[str]:
    """Return the access for a review, which names roles and channels only if the plugin leaves one out."""
    roles = [] if set(manifest.roles) == set(ROLES) else manifest.roles
    channels = [] if set(manifest.channels) == set(CHANNELS) else manifest.channels
    return list(access_of(replace(manifest, roles=roles, channels=channels)).values())


def _access(manifest: Manifest) -> Pieces:
    for action in manifest.actions:
        yield from _action_access(action)
    if own := manifest.account_fields:
        asked = {name: bool(schema.get("writeOnly")) for name, schema in own.items()}
        yield ["account", asked], f"Ask each person for their own {', '.join(own)}, on a web page."
    for api in manifest.apis:
        yield from _api_access(manifest, api)
    for program in manifest.programs:
        yield ["program", program], f"Run the program {program}, with any arguments."
    for server in manifest.mcp_servers:
        yield from _server_access(manifest, server)
    for role in manifest.roles:
        yield ["role", role], f"Be used by each {role} who may use it."
    for channel in manifest.channels:
        yield ["channel", channel], f"Be used in {CHANNEL_WORDS[channel]}."


def _action_access(action: ActionManifest) -> Pieces:
    for method, asked in action.methods.items():
        if method in HOOK_WORDS:
            yield ["hook", method], HOOK_WORDS[method]
        yield from ((["service", name], SERVICE_WORDS[name]) for name in asked if name in SERVICE_WORDS)
        if "Http" in asked:
            verb = "Write to" if method in ("execute", *MAY_WRITE) else "Read from"
            yield ["http", verb, WHEN[method]], f"{verb} its addresses {WHEN[method]}."
        if "Programs" in asked:
            yield ["programs", WHEN[method]], f"Run its programs {WHEN[method]}."
    if action.effect == "command":
        yield ["command", action.name], f"Add the command {action.name.replace('_', '-')} to the command line."
    if action.command:
        yield ["chat command", action.command], f"Add /{action.command} to the chat."


def _api_access(manifest: Manifest, api: Api) -> Pieces:
    address = api.address(with_defaults(manifest, {}))
    where = address
    if api.url_setting:
        where = f"the address in the setting {api.url_setting}" + (f" (by default {address})" if address else "")
    yield ["address", api.url_setting, address], f"Call {where}."
    if api.secret:
        kind, secret = _describe_secret(manifest, api.secret)
        yield [kind, address, asdict(api)], f"Have {secret} sent to {where}, as {api.header}."


def _describe_secret(manifest: Manifest, name: str) -> tuple[str, str]:
    """Return the kind of a secret, which is one of its facts, and the words for it."""
    if name in manifest.account_fields:
        return "own secret", f"each person's own secret {name}"
    return "secret", f"the secret {name}"


def _server_access(manifest: Manifest, server: McpServer) -> Pieces:
    name, place = f"{manifest.id}::{server.name}", [server.name, server.command, server.url]
    if server.command:
        where = "on this machine, with Sayso's proxy and certificate settings"
        yield ["server", place], f"Start the MCP server {name} {where}: {shlex.join(server.command)}"
    if server.url:
        yield ["remote server", place], f"Call the MCP server {name} at {server.url}."
    if server.secret:
        given = f"in {server.secret_variable}" if server.command else "as a bearer token"
        kind, secret = _describe_secret(manifest, server.secret)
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
