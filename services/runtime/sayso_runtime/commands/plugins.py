"""The commands that plugins' actions declare."""

import contextlib
from typing import Any

import orjson

from sayso.manifest import ActionManifest
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_shared.chat.menu import MENU

UNKNOWN = "I don't know that command. Say it in words, like “delete 3”, or see /help."


def run_plugin_command(drafting: Drafting, name: str, words: str) -> None:
    for plugin, contracts in drafting.catalog.items():
        for action in (contract.action for contract in contracts.values()):
            if action.command == name:
                _start_command(drafting, plugin, action, words)
                return
    every_contract = drafting.caller.hosting.registry.contracts.values()
    exists = name in MENU or any(contract.action.command == name for contract in every_contract)
    drafting.outcome.show(NOT_ALLOWED if exists else UNKNOWN)


def _start_command(drafting: Drafting, plugin: str, action: ActionManifest, words: str) -> None:
    """Start the action with the words in its first field, or name the values that this field is limited to."""
    fields = _as_first_field(action.schema, words)
    for name, value in fields.items():
        if (allowed := action.schema["properties"][name].get("enum")) and value not in allowed:
            drafting.outcome.show(f"After /{action.command}, write one of these: {', '.join(map(str, allowed))}.")
            return
    drafting.start(plugin, action.name, fields)


def _as_first_field(schema: dict[str, Any], words: str) -> dict[str, Any]:
    """Return input that has a command's words in the action's first field, as a number if that field takes one."""
    if not (words and schema["properties"]):
        return {}
    name, field = next(iter(schema["properties"].items()))
    if {each.get("type") for each in field.get("anyOf", [field])} <= {"integer", "number", "null"}:
        with contextlib.suppress(orjson.JSONDecodeError):
            return {name: orjson.loads(words)}
    return {name: words}
