"""Answers the buttons that need no model: everything but a clean Approve, which never comes here."""

import datetime
from dataclasses import replace

from sayso.errors import InvalidInput
from sayso_runtime.commands.running import Commands
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_runtime.turns.lookups import find_draft, find_payload
from sayso_runtime.turns.outcome import ClosedState, Closing
from sayso_runtime.turns.turn import Draft
from sayso_shared.chat.inputs import SlashCommand, Tap
from sayso_shared.db.database import Database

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


def answer_tap(db: Database, commands: Commands, drafting: Drafting, tap: Tap) -> None:
    """Raises InvalidInput if a button's action has since changed its fields."""
    draft = find_draft(db, drafting.turn, tap.draft_id) if tap.draft_id else None
    if draft and draft.is_open:
        return _about_draft(drafting, draft, tap)
    drafting.outcome.replies.edit(tap.message_id, None)
    match tap.action:
        case "command":
            return commands.answer(drafting, SlashCommand(*tap.value))
        case "call":
            return drafting.call(tap.value["plugin"], tap.value["action"], tap.value["input"])
        case "approve" if not tap.draft_id and (payload := find_payload(db, tap.value)):
            drafting.outcome.closings.append(Closing(None, tap.value, OBSTACLES[tap.obstacle or ""][0]))
            drafting.outcome.say("That button is out of date, so nothing ran.")
            return drafting.call(payload.terms["plugin"], payload.terms["action"], payload.content)
    return drafting.outcome.say(GONE)


def _about_draft(drafting: Drafting, draft: Draft, tap: Tap) -> None:
    lead = ""
    match tap.action:
        case "changes":
            return drafting.request_changes(draft)
        case "cancel":
            return drafting.cancel(draft)
        case "discard":
            if not (draft.shown and draft.shown.proposal_id):  # A preview says so itself.
                drafting.outcome.say("Draft discarded.")
            return drafting.discard(draft)
        case "day" | "value":
            value = _day(tap.value, drafting.host.person.today) if tap.action == "day" else tap.value
            draft = replace(draft, fields=draft.fields | {draft.awaiting or "": value})
        case "date_only":
            draft = replace(draft, clock_time=None)
        case "approve":
            state, why, lead = OBSTACLES[tap.obstacle or ""]
            draft = drafting.withdraw(draft, state, why)
    contract = drafting.catalog.get(draft.plugin, {}).get(draft.action)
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
