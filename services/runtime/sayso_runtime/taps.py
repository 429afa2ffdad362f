"""Applies the taps that need no model. An Approve comes here only when something stopped it from running."""

import datetime
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from sayso.errors import InvalidInput
from sayso.paths import with_value
from sayso.stale import REASONS
from sayso_runtime.agents.stopping import stop_agent
from sayso_runtime.commands.running import Commands
from sayso_runtime.drafts.batches import as_batch, find_batch
from sayso_runtime.drafts.closing import DISCARDED, cancel, discard, request_changes, withdraw
from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_runtime.drafts.renewing import GONE, renew
from sayso_runtime.requests.deciding import decline, replace_stale_copy, show_request, withdraw_request
from sayso_runtime.requests.reasons import NONE_GIVEN, ask_for_reason
from sayso_runtime.timers.ring_messages import show_more_rings
from sayso_runtime.turns.lookups import find_answered_request, find_draft
from sayso_runtime.turns.outcome import ClosedState, Closing
from sayso_runtime.turns.turn import Draft
from sayso_shared.chat.inputs import SlashCommand, Tap
from sayso_shared.chat.intake import TOO_LATE
from sayso_shared.db.database import Database


class Obstacle(NamedTuple):
    """What follows from one reason why an Approve ran nothing."""

    state: ClosedState
    """The state in which the old proposal ends."""
    closed_text: str
    """The text that replaces the old preview."""
    lead: str
    """The words that come before the new preview."""


OUT_OF_DATE = "Out of date. Nothing was saved."
OBSTACLES: dict[str, Obstacle] = {
    "expired": Obstacle(
        "expired", "Expired. Nothing was saved.", "That preview was over 30 minutes old, so nothing ran."
    ),
    "conflicted": Obstacle("conflicted", OUT_OF_DATE, "Sayso has changed since that preview, so nothing ran."),
    "unapplied": Obstacle(
        "superseded", "Shown again below.", "Your last message was not applied, so nothing ran. Check this again."
    ),
    **{staleness: Obstacle("conflicted", OUT_OF_DATE, reason) for staleness, reason in REASONS.items()},
}


def apply_tap(db: Database, commands: Commands, drafting: Drafting, tap: Tap) -> None:
    """Do what the tapped button stands for. Raises InvalidInput if its action has since changed its fields."""
    outcome = drafting.outcome
    if not tap.draft_id and _apply_to_request(db, drafting, tap):
        return
    draft = find_draft(db, drafting.turn, tap.draft_id) if tap.draft_id else None
    if draft and draft.is_open:
        if not draft.shown or draft.shown.message_id != tap.message_id:  # Such as the notice that its preview lapsed.
            outcome.replies.edit(tap.message_id, None)
        _apply_to_draft(drafting, draft, tap)
        return
    outcome.replies.edit(tap.message_id, None)
    match tap.action:
        case "command":
            commands.run(drafting, SlashCommand(*tap.value))
        case "call":
            drafting.start(tap.value["plugin"], tap.value["action"], tap.value["input"])
        case "renew":
            renew(db, drafting, UUID(tap.value))
        case "rings":
            show_more_rings(drafting, *tap.value)
        case "reason":
            with db.begin() as connection:
                ask_for_reason(connection, drafting.turn, outcome, UUID(tap.value))
        case "no_reason":
            outcome.show(NONE_GIVEN)
        case "approve" if not tap.draft_id:
            outcome.closings.append(Closing(None, tap.value, OBSTACLES[tap.obstacle or ""].state))
            outcome.show("That button is out of date, so nothing ran.")
            renew(db, drafting, UUID(tap.value))
        case _:
            outcome.show(TOO_LATE if draft and draft.state == "submitted" else GONE)


def _apply_to_request(db: Database, drafting: Drafting, tap: Tap) -> bool:
    """Apply a tap on a request, which looks after its own messages' buttons. Return False for any other tap."""
    match tap.action:
        case "open":
            show_request(db, drafting, UUID(tap.value))
        case "decline" | "say_why_not":
            decline(db, drafting, UUID(tap.value), asks_why=tap.action == "say_why_not")
        case "withdraw":
            withdraw_request(db, drafting, UUID(tap.value))
        case "stop_agent":
            stop_agent(db, drafting, tap)
        case "approve" if request_id := find_answered_request(db, tap.value):
            replace_stale_copy(db, drafting, request_id, OBSTACLES[tap.obstacle or ""].lead)
        case _:
            return False
    return True


def _apply_to_draft(drafting: Drafting, draft: Draft, tap: Tap) -> None:
    outcome = drafting.outcome
    match tap.action:
        case "changes":
            request_changes(outcome, draft)
        case "cancel":
            cancel(outcome, draft)
        case "discard":
            if not draft.has_preview:  # A preview is edited to say so itself.
                outcome.show(DISCARDED)
            discard(outcome, draft)
        case "day" | "value":
            value = _resolve_day(tap.value, drafting.caller.person.today) if tap.action == "day" else tap.value
            _advance_or_discard(drafting, replace(draft, fields=with_value(draft.fields, draft.awaiting or "", value)))
        case "no_date":
            contract = drafting.catalog.get(draft.plugin, {}).get(draft.action)
            if batch := contract and find_batch(drafting.catalog, contract):
                _advance_or_discard(drafting, as_batch(draft, batch))
            else:  # The date is asked for again.
                _advance_or_discard(drafting, draft, NOT_ALLOWED if contract else "")
        case "date_only":
            _advance_or_discard(drafting, replace(draft, clock_time=None))
        case "approve":
            obstacle = OBSTACLES[tap.obstacle or ""]
            _advance_or_discard(drafting, withdraw(outcome, draft, obstacle.state, obstacle.closed_text), obstacle.lead)
        case _:  # Try again.
            _advance_or_discard(drafting, draft)


def _advance_or_discard(drafting: Drafting, draft: Draft, lead: str = "") -> None:
    contract = drafting.catalog.get(draft.plugin, {}).get(draft.action)
    if contract is None:
        drafting.outcome.show(NOT_ALLOWED)
        discard(drafting.outcome, draft)
        return
    try:
        drafting.advance(draft, contract, lead)
    except InvalidInput:  # The plugin's fields have changed since the draft was made.
        drafting.outcome.show(f"{lead} {GONE}".strip())
        discard(drafting.outcome, draft)


def _resolve_day(word: str, today: datetime.date) -> str:
    days = {"today": 0, "tomorrow": 1, "monday": 7 - today.weekday()}[word]
    return (today + datetime.timedelta(days)).isoformat()
