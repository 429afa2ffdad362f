"""The `/sessions` and `/continue` commands."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import func, select

from sayso.text import shorten
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.outcome import TurnOutcome
from sayso_runtime.turns.turn import Turn
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.db.database import Database
from sayso_shared.db.tables import events

MOST_CONVERSATIONS = 8


class Conversation(NamedTuple):
    """One of a chat's conversations, as `/sessions` lists it."""

    id: UUID
    opening: str
    """The person's first message in it."""
    last_at: datetime.datetime


def show_conversations(db: Database, turn: Turn, outcome: TurnOutcome) -> None:
    fields, choices = [], []
    for number, found in enumerate(_list_conversations(db, turn), 1):
        is_current = found.id == turn.conversation_id
        label = f"{number}. {turn.local(found.last_at).date()}{' (current)' if is_current else ''}"
        fields.append((label, shorten(found.opening, 60) or "(forwarded text)"))
        if not is_current:
            choices.append(Choice(f"Continue {number}", "command", ["continue", str(found.id)]))
    if choices:
        outcome.show_buttons(Message("Conversations", fields=fields), choices)
    else:
        outcome.show("This is your only conversation. /new starts another.")


def continue_conversation(db: Database, turn: Turn, outcome: TurnOutcome, which: str) -> None:
    """Switch to the conversation with this number or id, or to the latest other one if `which` is empty."""
    for number, found in enumerate(_list_conversations(db, turn), 1):
        if which in (str(number), str(found.id)) or (not which and found.id != turn.conversation_id):
            outcome.conversation_id = found.id
            outcome.show(Message(text="Back in this conversation:", quote=shorten(found.opening, 60)))
            return
    outcome.show("I found no such conversation. /sessions lists them.")


def _list_conversations(db: Database, turn: Turn) -> Sequence[Conversation]:
    """Return the chat's conversations, the latest first. One exists for as long as any of its events does."""
    spans = (
        select(
            events.c.conversation_id, func.min(events.c.id).label("first"), func.max(events.c.created_at).label("at")
        )
        .where(events.c.chat_id == turn.id, events.c.body["kind"].as_string() == PersonSaid.kind)
        .group_by(events.c.conversation_id)
        .subquery()
    )
    opening = (events.c.chat_id == turn.id) & (events.c.conversation_id == spans.c.conversation_id)
    query = select(spans.c.conversation_id, events.c.body["text"].as_string(), spans.c.at).join(
        events, opening & (events.c.id == spans.c.first)
    )
    with db.begin() as connection:
        return [
            Conversation(*row)
            for row in connection.execute(query.order_by(spans.c.at.desc()).limit(MOST_CONVERSATIONS))
        ]
