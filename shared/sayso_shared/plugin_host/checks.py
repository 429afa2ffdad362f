"""What must hold of a plugin before Sayso will start with it."""

import re
from collections.abc import Iterator
from typing import Any, get_args
from urllib.parse import urlsplit

from sayso.actions import HERE, Recovery, Trigger
from sayso.hashes import build_digest, schema_digest
from sayso.manifest import ActionManifest, Manifest
from sayso.plugin import CHANNELS, ROLES, Plugin
from sayso_shared.people.permissions import NEEDED_FOR, PERMISSIONS, to_use
from sayso_shared.settings.values import LOOPBACK

NAME = re.compile("[a-z][a-z0-9_]{0,31}")
MOST_HINTS, LONGEST_HINT, LONGEST_SUMMARY = 8, 60, 200
# What each method may ask for.
ANYWHERE = {"Person", "Settings", "Log", "Attachments"}
WRITERS = {"OwnTodos", "OwnReminders", "TodoEditor"}
ACCESS = {
    "answer": ANYWHERE | {"Ring", "TodoReader", "Http"},
    "resolve": ANYWHERE | {"TodoReader", "Http"},
    "as_singles": set(),
    "preview": {"Person", "Settings", "target"},
    "execute": ANYWHERE | WRITERS | {"target", "Attempt", "Http", "Programs"},
    "reconcile": ANYWHERE | {"target", "Attempt", "Http"},
    "transform": ANYWHERE | {"Event"},
    "guard": ANYWHERE | {"Event", "Http"},
    "observe": ANYWHERE | {"Event", "Http", "Programs"},
    "install": ANYWHERE - {"Person"} | {"Http", "Programs"},
    "run": ANYWHERE - {"Person"} | {"Http", "Programs"},
}
METHODS = {
    "read": {"answer"},
    "proposal": {"resolve", "as_singles", "preview", "execute", "reconcile"},
    "hook": {"transform", "guard", "observe", "install"},
    "command": {"run"},
}
TOOL_METHODS = {"preview": [], "execute": ["Secrets"]}
"""The methods of an action that is an MCP server's tool. The host's own code is behind both."""


def faults(plugin: Plugin) -> Iterator[str]:
    """Yield each reason why a built-in plugin cannot be used."""
    yield from manifest_faults(plugin.manifest, is_installed=False)
    for kind, stated, computed in (
        ("schema", plugin.schema_digest, schema_digest(plugin.manifest)),
        ("build", plugin.build_digest, build_digest(plugin.manifest, plugin.source)),
    ):
        if not re.fullmatch("sha256:[0-9a-f]{64}", stated):
            yield f"its {kind} digest is malformed"
        elif stated != computed:
            yield f"its {kind} digest does not match its definition"


def manifest_faults(manifest: Manifest, *, is_installed: bool) -> Iterator[str]:
    """Yield each reason why a plugin with this manifest cannot be used."""
    yield from _identity(manifest)
    yield from (f"the role {role!r} is unknown" for role in manifest.roles if role not in ROLES)
    yield from (f"the channel {channel!r} is unknown" for channel in manifest.channels if channel not in CHANNELS)
    settings = (manifest.settings_schema or {}).get("properties", {})
    named = [name for api in manifest.apis for name in (api.url_setting, api.secret)]
    for name in filter(None, [*named, *(action.requires for action in manifest.actions)]):
        if name not in settings:
            yield f"it names the setting {name!r}, which its Settings class does not have"
    if is_installed and any(action.trigger for action in manifest.actions):
        yield "only built-in plugins can have a trigger"  # Timers fire inside a transaction, which must stay short.
    if is_installed and any(action.is_batch for action in manifest.actions):
        yield "only built-in plugins can define as_singles()"  # Guards must be able to trust whose event they see.
    yield from server_faults(manifest)
    for action in manifest.actions:
        own = to_use(manifest.id) if is_installed else None
        yield from (f"its action {action.name} {fault}" for fault in _action(action, own))


def server_faults(manifest: Manifest) -> Iterator[str]:
    """Yield each fault in the plugin's MCP servers, and in the actions that are their tools."""
    servers = {server.name: server for server in manifest.mcp_servers}
    if len(servers) < len(manifest.mcp_servers):
        yield "two of its MCP servers have the same name"
    settings = (manifest.settings_schema or {}).get("properties", {})
    for name, server in servers.items():
        its = f"its MCP server {name!r}"
        if not NAME.fullmatch(name):
            yield f"{its} needs a name of up to 32 lowercase letters, digits or _, starting with a letter"
        if bool(server.command) == bool(server.url):
            yield f"{its} needs either a command or a url"
        if server.url and not _is_private_in_transit(server.url):
            yield f"{its} needs a url that starts with https:// (or http:// on this machine) and holds no password"
        if server.command and server.secret and not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", server.secret_variable):
            yield f"{its} needs the name of an environment variable as its secret_variable"
        for setting in filter(None, (server.secret, server.requires)):
            if setting not in settings:
                yield f"{its} names the setting {setting!r}, which its Settings class does not have"
    for action in manifest.actions:
        # Anything else could get a tool called without approval, or twice.
        fixed = "proposal", TOOL_METHODS, "operator_reconciliation_only", f"{manifest.id}::{action.server}"
        stated = action.effect, action.methods, action.recovery, action.destination
        if action.server and (action.server not in servers or stated != fixed):
            yield f"its action {action.name} is not a tool of one of its MCP servers, as a build writes it"


def _is_private_in_transit(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_here = parts.scheme == "http" and parts.hostname in LOOPBACK
    return bool(parts.hostname) and "@" not in parts.netloc and (parts.scheme == "https" or is_here)


def _identity(manifest: Manifest) -> Iterator[str]:
    """Yield each fault in how the plugin names and describes itself."""
    if not NAME.fullmatch(manifest.id):
        yield "its id must be up to 32 lowercase letters, digits or _, starting with a letter"
    if not re.fullmatch(r"[0-9]+\.[0-9]+\.[0-9]+", manifest.version):
        yield "its version must look like 1.0.0"
    is_for_the_model = any(action.effect in ("read", "proposal") for action in manifest.actions)
    for part in (
        "display_name",
        "summary",
        *(["instructions"] if is_for_the_model else []),
        "actions",
        "roles",
        "channels",
    ):
        value = getattr(manifest, part)
        if not (value.strip() if isinstance(value, str) else value):
            yield f"it has no {part}"
    if len(manifest.summary) > LONGEST_SUMMARY:
        yield f"its summary must be at most {LONGEST_SUMMARY} characters"
    hints = manifest.activation_hints
    if len(hints) > MOST_HINTS or any(len(hint) > LONGEST_HINT for hint in hints):
        yield f"it may have at most {MOST_HINTS} hints of {LONGEST_HINT} characters"
    if len({action.name for action in manifest.actions}) < len(manifest.actions):
        yield "two of its actions have the same name"


def _action(action: ActionManifest, own_permission: str | None) -> Iterator[str]:
    """Yield each fault in one action. Only an installed plugin has `own_permission`, the one that it may name."""
    if not NAME.fullmatch(action.name):
        yield "needs a class name of up to 32 ASCII letters and digits"
    if not action.description and action.effect != "hook":
        yield "needs a docstring, which tells the model what it does"
    if action.schema.get("type") != "object" or not is_closed(action.schema):
        yield "has an open schema: give every value a type, and every nested model extra='forbid'"
    if own_permission and action.permission not in ("", own_permission):
        yield f"must have permission = {own_permission!r}"
    elif not own_permission and action.permission and action.permission not in PERMISSIONS:
        yield f"names the unknown permission {action.permission!r}"
    if action.effect == "read" and set(action.methods) != {"answer"}:
        yield "is a read, so it must define answer() and execute nothing"
    if not action.methods.keys() <= METHODS[action.effect] or not (action.methods or action.effect == "proposal"):
        yield f"is a {action.effect}, so its methods must be among {', '.join(sorted(METHODS[action.effect]))}"
        return
    for method, wanted in action.methods.items():
        for name in wanted:
            if name not in ACCESS[method] and not (action.server and name == "Secrets"):
                yield f"asks for {name} in {method}(), which can only be given {', '.join(sorted(ACCESS[method]))}"
            elif name == "TodoReader" and action.is_batch:
                continue  # A batch reads only the names of the lists, which whoever may add to them needs.
            elif not own_permission and (needed := NEEDED_FOR.get(name)) and action.permission not in needed:
                yield f"needs the permission {needed[0]!r} to use {name}"
            elif name == "target" and "resolve" not in action.methods:
                yield "needs resolve() to have a target"
            elif name == "Ring" and action.trigger != "todo_due":
                yield "needs trigger = 'todo_due' to be given a Ring"
    if action.trigger not in (None, *get_args(Trigger)):
        yield f"names the unknown trigger {action.trigger!r}"
    if action.effect != "proposal":
        return
    if not action.permission:
        yield "needs a permission" + (f": write permission = {own_permission!r}" if own_permission else "")
    yield from (f"needs {method}()" for method in ("preview", "execute") if method not in action.methods)
    if action.destination != HERE and action.recovery not in get_args(Recovery):
        yield f"acts outside Sayso, so it needs a recovery mode: {', '.join(get_args(Recovery))}"
    if action.recovery == "correlation_lookup" and "reconcile" not in action.methods:
        yield "needs reconcile() to look for its marker"
    if action.destination != HERE and not WRITERS.isdisjoint(action.methods.get("execute", ())):
        yield "cannot both act outside Sayso and write a todo, since only one of the two might happen"


def is_closed(schema: Any) -> bool:
    """Return whether no object with undeclared keys fits the schema, at any depth."""
    if not isinstance(schema, dict):
        return schema is False
    options = [*schema.get("anyOf", []), *schema.get("oneOf", []), *schema.get("allOf", [])]
    inside = [*options, *schema.get("properties", {}).values(), *schema.get("prefixItems", [])]
    stated = schema.get("type", [])
    types = [stated] if isinstance(stated, str) else stated
    if "object" in types and (schema.get("additionalProperties") is not False or "patternProperties" in schema):
        return False
    if "array" in types and schema.get("maxItems", -1) != len(schema.get("prefixItems", [])):
        inside.append(schema.get("items", True))
    is_typed = bool(types or options or "enum" in schema or "const" in schema)
    return is_typed and all(map(is_closed, inside))
