"""Holds back a plugin's read that could carry foreign text away, until the person has seen its input."""

from typing import Any

from sayso.actions import Preview
from sayso.manifest import ActionManifest
from sayso_runtime.drafts.previews import find_unshowable
from sayso_runtime.turns.events import SaysoSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_shared.chat.inputs import Call
from sayso_shared.chat.messages import Message
from sayso_shared.chat.previews import complete
from sayso_shared.chat.replies import Choice
from sayso_shared.plugin_host.contracts import Contract

CHECK_THE_READ = (
    "This only reads, but it could pass on something else from our conversation, such as a todo or a forward. "
    "Check what it would send, or start afresh with /new."
)


def can_carry_text(action: ActionManifest, fields: dict[str, Any]) -> bool:
    """Return whether the action is a read that uses `Http`, and this input is more than a pick among fixed values."""
    if action.effect != "read" or "Http" not in action.methods["answer"]:
        return False
    schemas = (action.schema["properties"].get(name, {}) for name in fields)
    return any("enum" not in schema and schema.get("type") != "boolean" for schema in schemas)


def hold_read(outcome: TurnOutcome, contract: Contract, fields: dict[str, Any]) -> None:
    """Show the read's input, with a button that runs it."""
    if refusal := find_unshowable(fields, contract):
        outcome.show_and_remember(refusal.reason)
        return
    manifest, action = contract.plugin.manifest, contract.action.name
    shown = complete(Preview(f"{manifest.display_name}: {action.replace('_', ' ')}", {}), fields, is_trusted=False)
    message = Message(shown.title, CHECK_THE_READ, list(shown.lines.items()), kind="answer")
    outcome.show_buttons(message, [Choice("Go ahead", "call", Call(manifest.id, action, fields))])
    outcome.remember(SaysoSaid(CHECK_THE_READ))
