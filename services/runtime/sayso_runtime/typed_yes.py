"""Answers a typed yes, which never approves anything, by pointing to the button that does."""

import re
from collections.abc import Sequence

from sayso_runtime.model.provider import Said
from sayso_runtime.turns.lookups import has_fresh_request
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.db.database import Database

USE_REQUESTS_BUTTONS = (
    "To answer the request, tap one of its buttons. /inbox shows it again. I never act on a typed yes."
)
YES = re.compile(
    r"(?i)(?:\W*\b(?:y|yes|yep|yeah|ok|okay|sure|please|approved?|accept|confirm(?:ed)?|do it|go ahead|looks good|it)"
    r"\b){1,4}\W*|\s*👍\W*"
)


def answer_typed_yes(db: Database, turn: Turn, said: Sequence[Said], outcome: TurnOutcome) -> bool:
    """If the messages are only a yes to a preview or a request, add the reply to the outcome and return True."""
    if not all(YES.fullmatch(message.text) and not message.excerpt for message in said):
        return False
    if button := _find_meant_button(turn, said[-1].text):
        reply = f"To go ahead, tap {button}. I only act on the button, never on a typed yes."
        outcome.show_and_remember(reply, turn.drafts[0].id)
        return True
    # A yes that answers a question of Sayso's own is left to that question.
    if not any(draft.awaiting for draft in turn.drafts) and has_fresh_request(db, turn):
        outcome.show(USE_REQUESTS_BUTTONS)
        outcome.events.clear()  # No model knows of the request, so none could make sense of this yes.
        return True
    return False


def _find_meant_button(turn: Turn, words: str) -> str | None:
    """Return the name of the latest draft's button, or None if the yes may be about something else."""
    draft = turn.drafts[0] if turn.drafts else None
    if not draft or not draft.shown or draft.awaiting:
        return None
    if turn.events and turn.events[-1].draft_id != draft.id and "approve" not in words.lower():
        return None
    return "Approve under the preview" if draft.has_preview else "Continue with date only"
