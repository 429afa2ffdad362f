"""Decides whether a model's invocation starts a new draft or revises one that exists."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sayso.todos import Todo
from sayso_runtime.drafts.batches import (
    as_batch,
    find_batch,
    fits_as_item,
    is_about,
    merge,
    move_to,
    names_an_item,
    revise_items,
)
from sayso_runtime.drafts.clock_times import find_clock_time, without_other_jobs
from sayso_runtime.drafts.drafting import Drafting
from sayso_runtime.drafts.habits import find_misfits
from sayso_runtime.turns.turn import AWAITING_CHANGES, Draft, Turn
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.plugin_host.contracts import Catalog, Contract, contracts_in

AFTERTHOUGHT = "What you approved cannot be called back, but it can be changed."


def start_or_revise(
    drafting: Drafting, contract: Contract, fields: dict[str, Any], revised: Draft | None, words: str
) -> None:
    """Put the fields into the `revised` draft, or into a new one. None takes a value off.

    `words` is what the person wrote.
    """
    if drafting.is_one_of_several:
        words = without_other_jobs(words, str(fields.get("description") or ""))
    # Whatever the model returned, a time is never dropped in silence.
    clock_time = find_clock_time(words) if contract.action.date_only else None
    if revised is None:
        _start(drafting, contract, fields, words, clock_time)
    elif revised.state == "submitted":
        drafting.leave_out(contract, TOO_LATE)
    else:
        gone = [name for name, value in fields.items() if value is None]
        clock_time = None if "time" in gone else clock_time or revised.clock_time
        if (old := drafting.catalog.get(revised.plugin, {}).get(revised.action)) and old is not contract:
            misfits = find_misfits(revised.fields, old, contract)
            revised = replace(revised, fields=merge(revised.fields, dict.fromkeys(misfits), old.action.removable))
        draft = replace(_revise(revised, contract, fields), clock_time=clock_time)
        drafting.advance(*_move_if_needed(drafting.catalog, draft, contract, gone))


def find_revised(
    drafts: Sequence[Draft], named: Draft | None, contract: Contract, fields: dict[str, Any]
) -> Draft | None:
    """Return the draft that these fields revise, or None for a new one.

    A draft that the person replied to or asked to change counts first, then the one that the model `named`, then the
    one whose question is open.
    """
    if contract.action.effect == "read":
        return None
    alike = [
        each for each in drafts if (each.plugin, each.action) == (contract.plugin.manifest.id, contract.action.name)
    ]
    for draft in alike:
        if draft.awaiting == AWAITING_CHANGES and (draft.is_open or _has_same_subject(draft, contract, fields)):
            return draft
    if named and (named.is_open or named in alike):
        return named
    if contract.action.is_batch and (meant := _find_batch_revised(drafts, alike, contract, fields)):
        return meant
    # Something else, asked for while Sayso's question is open, must not overwrite what the draft already holds.
    if alike and alike[0] is drafts[0] and alike[0].state == "collecting" and _agrees(alike[0].fields, fields):
        return alike[0]
    return None


def _start(drafting: Drafting, contract: Contract, fields: dict[str, Any], words: str, clock_time: str | None) -> None:
    if _is_repeat_with_no_time(fields, words) and (batch := find_batch(drafting.catalog, contract)):
        drafting.start(batch.plugin.manifest.id, batch.action.name, {"items": [fields]})
        return
    lead = AFTERTHOUGHT if _is_afterthought(drafting.turn, contract, fields) else ""
    drafting.start(contract.plugin.manifest.id, contract.action.name, fields, clock_time, lead)


def _is_afterthought(turn: Turn, contract: Contract, fields: dict[str, Any]) -> bool:
    """Return whether this is a change that names no todo, right after an approval, and so is probably about that."""
    changes_todos = (contract.plugin.manifest.id, contract.action.operation) == ("agenda", "update")
    if not (changes_todos and turn.latest_draft_state == "submitted"):
        return False
    required = contract.action.schema.get("required", ())
    return fields.keys().isdisjoint(required) and fields.keys() <= Todo.__dataclass_fields__.keys()


def _is_repeat_with_no_time(fields: dict[str, Any], words: str) -> bool:
    """Return whether a new todo is to repeat without ringing. Only a batch can make that, so no time is asked for."""
    has_time = fields.get("time") is not None or fields.get("later_times")
    return bool(fields.get("repeat")) and not has_time and not find_clock_time(words)


def _find_batch_revised(
    drafts: Sequence[Draft], alike: Sequence[Draft], batch: Contract, fields: dict[str, Any]
) -> Draft | None:
    """Return the draft that a batch's input is plainly about, although the model has named none."""
    candidates = [draft for draft in drafts if draft.is_open and (draft in alike or fits_as_item(draft, batch))]
    if names_an_item(batch, fields):
        return next(iter(candidates), None)
    for draft in candidates:
        is_waiting = draft.awaiting == AWAITING_CHANGES or (draft.awaiting and draft is drafts[0])
        if is_waiting and is_about(draft, batch, fields):
            return draft
    return None


def _revise(draft: Draft, contract: Contract, fields: dict[str, Any]) -> Draft:
    """Return the draft with these fields. The others keep their values, even in a move to another action."""
    if contract.action.is_batch:
        return revise_items(draft, contract, fields)
    kept = {name: value for name, value in draft.fields.items() if name in contract.action.schema["properties"]}
    # To an MCP tool, None is a value. What was to go has already gone from the draft.
    fields = kept | fields if contract.action.server else merge(kept, fields, contract.action.removable)
    return move_to(draft, contract, fields)


def _move_if_needed(catalog: Catalog, draft: Draft, contract: Contract, gone: Sequence[str]) -> tuple[Draft, Contract]:
    """Move a draft that has lost a required time or date to an action that can do without it, if there is one.

    So a reminder without its time becomes a todo, and a todo without its date becomes a batch of one item.
    """
    lost = {*gone} & {*contract.action.schema.get("required", ())}
    if contract.plugin.is_installed or not lost or not lost <= {"date", "time"} or "time" in draft.fields:
        return draft, contract
    if "date" not in lost:
        for each in contracts_in(catalog):
            holds_all = draft.fields.keys() <= each.action.schema["properties"].keys()
            if each.action.date_only and not each.plugin.is_installed and holds_all:
                return move_to(draft, each, draft.fields), each
    batch = find_batch(catalog, contract)
    return (as_batch(draft, batch), batch) if batch else (draft, contract)


def _has_same_subject(draft: Draft, contract: Contract, fields: dict[str, Any]) -> bool:
    """Return whether the action's first field is unchanged. If not, a reply to finished work is a new request."""
    subject = list(contract.action.schema["properties"])[:1]
    return _agrees(draft.fields, {name: fields[name] for name in subject if name in fields})


def _agrees(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return all(str(old[name]).casefold() == str(new[name]).casefold() for name in old.keys() & new.keys())
