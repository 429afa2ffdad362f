"""Takes the reason for which a person has declined a request. No model reads it."""

import datetime
from uuid import UUID

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, func, update

from sayso.text import hidden_character
from sayso_runtime.turns.lookups import find_replied_draft
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import AwaitedReason, Input, Turn
from sayso_shared.chat.inputs import SlashCommand, Text
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.db.database import Database
from sayso_shared.db.tables import chats, requests
from sayso_shared.ids import new_id

LONGEST_REASON = 500
# After this long, a message is more likely to be about something else, and must not go to another person.
WAIT = datetime.timedelta(minutes=10)
QUESTION = "What is your reason? Your next message goes to whoever asked, as you write it."
NONE_GIVEN = "No reason was sent."


def ask_for_reason(
    connection: Connection, turn: Turn, outcome: TurnOutcome, request_id: UUID, text: str = QUESTION
) -> None:
    """Ask for the reason. Only the chat's very next input can be it, so anything else ends the wait."""
    message_id = new_id()
    awaited = AwaitedReason(request_id, outcome.answered + 1, turn.now + WAIT, message_id)
    connection.execute(update(chats).where(chats.c.id == turn.id).values(awaited_reason=to_jsonable_python(awaited)))
    buttons = outcome.replies.present([Choice("Give no reason", "no_reason")], message_id)
    outcome.replies.say(Message(text=text, buttons=buttons), message_id)


def take_reason(db: Database, turn: Turn, first: Input) -> TurnOutcome | None:
    """Return the outcome of an input that gives or cancels the awaited reason, or None if it does neither."""
    awaited = turn.awaited_reason
    if not awaited or awaited.revision != first.revision or first.sent_at > awaited.until:
        return None
    outcome = TurnOutcome.of(turn, first.revision)
    match first.body:
        case SlashCommand(name="cancel"):
            outcome.show(NONE_GIVEN)
        case Text(text=text, excerpt="", reply_to=to) if not (to and find_replied_draft(db, turn, to)):
            with db.begin() as connection:
                _give(connection, turn, outcome, awaited.request_id, text.strip())
        case _:
            return None
    outcome.replies.edit(awaited.message_id, None)
    return outcome


def _give(connection: Connection, turn: Turn, outcome: TurnOutcome, request_id: UUID, reason: str) -> None:
    if not 0 < len(reason) <= LONGEST_REASON:
        again = f"A reason has up to {LONGEST_REASON} characters. {QUESTION}"
        ask_for_reason(connection, turn, outcome, request_id, again)
    elif hidden := hidden_character(reason.replace("\n", " ")):
        ask_for_reason(connection, turn, outcome, request_id, f"That has {hidden}, which I cannot show. {QUESTION}")
    else:
        theirs = requests.c.id == request_id, requests.c.state == "declined", requests.c.decided_by == turn.person_id
        # A turn that is run again gives the same words again, which must still count.
        is_first = func.coalesce(requests.c.reason, reason) == reason
        given = connection.execute(update(requests).where(*theirs, is_first).values(reason=reason))
        outcome.show("I have passed your reason on." if given.rowcount else "That request already has its reason.")
