"""Answers the buttons that need no model: everything but a clean Approve, which never comes here."""

import datetime
from dataclasses import replace

from sayso.calls import InvalidInput
from services.runtime.commands import Commands
from services.runtime.drafting import Drafting
from services.runtime.lookups import find_draft
from services.runtime.model_turn import NOT_ALLOWED
from services.runtime.outcome import ClosedState
from services.runtime.turn import Draft
from shared.database import Database
from shared.inputs import Command, Tap
from shared.registry import Registry

GONE = "That draft is gone. Tell me again what you would like."
# For each reason that an Approve ran nothing: the old proposal's state, what it now says, and what leads the new one.
OBSTACLES: dict[str, tuple[ClosedState, str, str]] = {
    "expired": ("expired", "Expired. Nothing was saved.", "That preview was over 30 minutes old, so nothing ran."),
    "conflicted": (
        "conflicted",
        "Out of date. Nothing was saved.",
        "Sayso has changed since that preview, so nothing ran.",
    ),
    "unapplied": (
        "superseded",
        "Shown again below.",
        "Your last message was not applied, so nothing ran. Check this again.",
    ),
}


def answer_tap(db: Database, registry: Registry, commands: Commands, drafting: Drafting, tap: Tap) -> None:
    turn, outcome = drafting.turn, drafting.outcome
    if tap.action == "command":
        outcome.edit(tap.message_id, None)
        return commands.answer(drafting, Command(*tap.value))
    draft = find_draft(db, turn, tap.draft_id)
    if draft and tap.action == "again":
        # Offered only after an attempt that provably changed nothing. Its old preview is now that attempt's result.
        draft = replace(draft, state="ready", shown=None)
        outcome.edit(tap.message_id, None)
    if draft is None or not draft.is_open:
        outcome.edit(tap.message_id, None)
        return outcome.say(GONE)

    lead = ""
    match tap.action:
        case "changes":
            return drafting.request_changes(draft)
        case "cancel":
            return drafting.cancel(draft)
        case "discard":
            if not (draft.shown and draft.shown.proposal_id):  # A preview says so itself.
                outcome.say("Draft discarded.")
            return drafting.discard(draft)
        case "day":
            draft = replace(draft, fields=draft.fields | {draft.awaiting or "": _day(tap.value, drafting.today)})
        case "date_only":
            draft = replace(draft, clock_time=None)
        case "approve":
            state, why, lead = OBSTACLES[tap.obstacle or ""]
            draft = drafting.withdraw(draft, state, why)
    return _show_again(registry, drafting, draft, lead)


def _show_again(registry: Registry, drafting: Drafting, draft: Draft, lead: str) -> None:
    contract = registry.catalog(drafting.turn.authority).get(draft.plugin, {}).get(draft.action)
    try:
        if contract:
            return drafting.advance(draft, contract, lead)
        drafting.outcome.say(NOT_ALLOWED)
    except InvalidInput:  # The plugin's fields have changed since the draft was made.
        drafting.outcome.say(f"{lead} {GONE}".strip())
    return drafting.discard(draft)


def _day(word: str, today: datetime.date) -> str:
    days = {"today": 0, "tomorrow": 1, "monday": 7 - today.weekday()}[word]
    return (today + datetime.timedelta(days)).isoformat()
