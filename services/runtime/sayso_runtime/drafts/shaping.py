"""Shapes the input that a model or the interpreter gave an action, and puts it into a new draft or an open one."""

from collections.abc import Sequence

from sayso.calls import Fields
from sayso.todos import Todo
from sayso_runtime.drafts.drafting import Drafting
from sayso_runtime.drafts.forwards import find_forwards, with_forwards
from sayso_runtime.drafts.habits import read_input
from sayso_runtime.drafts.revising import AFTERTHOUGHT, find_revised, start_or_revise
from sayso_runtime.drafts.unsetting import with_meant_mark, with_tool_nulls, with_unset
from sayso_runtime.turns.turn import Draft
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.records import record


@record
class Given:
    """What the second call gave an action."""

    input: Fields
    unset: Sequence[str]
    revises: str | None
    is_from_model: bool
    """Whether a model gave it. The interpreter's input is taken as it is: an empty value is one to ask for."""


def draft_input(
    drafting: Drafting, contract: Contract, given: Given, drafts: Sequence[Draft], words: str, about: Sequence[Todo]
) -> None:
    """Start a draft or revise one of `drafts`. `words` are the person's, in reply to the todos in `about`.

    Raises Refused or InvalidInput.
    """
    fields = read_input(drafting, contract, given.input) if given.is_from_model else given.input
    if about and _adds_again(contract, fields, about):
        drafting.leave_out(contract, f"{AFTERTHOUGHT} Say, for example, “move #{about[0].number} to Friday”.")
        return
    named = next((draft for draft in drafts if draft.name == given.revises), None)
    revised = find_revised(drafts, named, contract, fields)
    fields = with_unset(fields, given.input, given.unset, contract, revised)
    if given.is_from_model:
        fields = with_meant_mark(fields, given.unset, contract, revised)
    if contract.action.server:
        fields, revised = with_tool_nulls(fields, given.input, given.unset, contract, revised)
    if not revised and (forwards := find_forwards(drafting.outcome.events, drafting.turn.events)):
        contract, fields = with_forwards(drafting.catalog, contract, fields, forwards)
    start_or_revise(drafting, contract, fields, revised, words)


def _adds_again(contract: Contract, fields: Fields, replied_to: Sequence[Todo]) -> bool:
    """Return whether a new todo has no words but those of one replied to, and so was meant to correct that one."""
    if contract.plugin.is_installed or "description" not in contract.action.schema.get("required", ()):
        return False
    return str(fields.get("description", "")).casefold() in {"", *(todo.description.casefold() for todo in replied_to)}
