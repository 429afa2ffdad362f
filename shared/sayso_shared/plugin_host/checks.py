"""What must hold of every plugin, and of every class that it contributes. Each kind's own rules are in `adapters`."""

import re
from collections.abc import Iterator
from typing import Any

from sayso.account_writes import ACCOUNT_WRITERS
from sayso.manifest import ActionManifest, Manifest
from sayso.plugin import CHANNELS, ROLES
from sayso_shared.people.permissions import NEEDED_FOR, PERMISSIONS, to_use

NAME = re.compile("[a-z][a-z0-9_]{0,31}")
MOST_HINTS, LONGEST_HINT, LONGEST_SUMMARY = 8, 60, 200
# What each method may ask for.
ANYWHERE = {"Person", "Settings", "Log", "Attachments"}
WRITERS = {"OwnTodos", "OwnReminders", "TodoEditor"}
ACCESS = {
    "answer": ANYWHERE | {"Account", "Ring", "TodoReader", "Http"},
    "resolve": ANYWHERE | {"Account", "TodoReader", "Http"},
    "as_singles": set(),
    "preview": {"Person", "Settings", "Account", "target"},
    "execute": ANYWHERE | WRITERS | ACCOUNT_WRITERS | {"Account", "target", "Attempt", "Http", "Programs"},
    "reconcile": ANYWHERE | {"Account", "target", "Attempt", "Http"},
    "transform": ANYWHERE | {"Event"},
    "guard": ANYWHERE | {"Event", "Http"},
    "observe": ANYWHERE | {"Event", "Http", "Programs"},
    "install": ANYWHERE - {"Person"} | {"Http", "Programs"},
    "run": ANYWHERE - {"Person"} | {"Http", "Programs"},
}
BUILT_IN_ACCESS = {"answer": {"Team"}, "resolve": {"Team"}, "execute": {"Requests", "HandOvers", "ListMembers"}}
"""What only a built-in plugin may also ask for, since it reaches other people than the one whom a call is for."""


def identity_faults(manifest: Manifest) -> Iterator[str]:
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
    yield from (f"the role {role!r} is unknown" for role in manifest.roles if role not in ROLES)
    yield from (f"the channel {channel!r} is unknown" for channel in manifest.channels if channel not in CHANNELS)


def class_faults(manifest: Manifest, action: ActionManifest, methods: set[str], is_installed: bool) -> Iterator[str]:
    """Yield each fault in one action, hook or command, whose kind may define these methods."""
    own_permission = to_use(manifest.id) if is_installed else None
    if not NAME.fullmatch(action.name):
        yield "needs a class name of up to 32 ASCII letters and digits"
    if not action.description and action.effect != "hook":
        yield "needs a docstring, which tells the model what it does"
    if action.schema.get("type") != "object" or not (_names_its_fields if action.server else is_closed)(action.schema):
        yield "has an open schema: give every value a type, and every nested model extra='forbid'"
    if own_permission and action.permission not in ("", own_permission):
        yield f"must have permission = {own_permission!r}"
    elif not own_permission and action.permission and action.permission not in PERMISSIONS:
        yield f"names the unknown permission {action.permission!r}"
    if not action.methods.keys() <= methods or not (action.methods or action.effect == "proposal"):
        yield f"is a {action.effect}, so its methods must be among {', '.join(sorted(methods))}"
        return
    for method, wanted in action.methods.items():
        for name in wanted:
            given = ACCESS[method] if is_installed else ACCESS[method] | BUILT_IN_ACCESS.get(method, set())
            if name not in given and not (action.server and name == "Secrets"):
                yield f"asks for {name} in {method}(), which can only be given {', '.join(sorted(given))}"
            elif name == "TodoReader" and action.is_batch:
                continue  # A batch reads only the names of the lists, which whoever may add to them needs.
            elif not own_permission and (needed := NEEDED_FOR.get(name)) and action.permission not in needed:
                yield f"needs the permission {needed[0]!r} to use {name}"
            elif name == "target" and "resolve" not in action.methods:
                yield "needs resolve() to have a target"
            elif name == "Ring" and action.trigger != "todo_due":
                yield "needs trigger = 'todo_due' to be given a Ring"


def _names_its_fields(schema: dict[str, Any]) -> bool:
    """Return whether an input takes only named fields. An MCP tool's may hold anything, as the host previews it."""
    fields = schema.get("properties", {}).values()
    refuses_others = schema.get("additionalProperties") is False and "patternProperties" not in schema
    return refuses_others and all(isinstance(field, dict) for field in fields)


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
