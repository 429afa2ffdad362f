"""What a turn only sometimes needs, and so does not get with its claim."""

import contextlib
import datetime
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, ScalarSelect, func, select

from sayso.repeats import moment
from sayso.todos import Todo
from sayso_runtime.turns.turn import Draft, Turn, read_draft
from sayso_shared.chat.proposals import Payload, read_payload
from sayso_shared.db.database import Database
from sayso_shared.db.tables import alarms, chats, drafts, events, outbox, proposals, tasks
from sayso_shared.todos.store import select_todos, todo_of

MOST_CONVERSATIONS = 8


class Stale(Exception):
    """The turn has lost its lease, or a newer input has overtaken it."""


class Conversation(NamedTuple):
    id: UUID
    opening: str
    last_at: datetime.datetime


def find_draft(db: Database, turn: Turn, id: UUID | ScalarSelect[UUID] | None) -> Draft | None:
    with db.begin() as connection:
        row = connection.execute(select(drafts).where(drafts.c.id == id, drafts.c.chat_id == turn.id)).first()
    return read_draft(row._asdict()) if row else None


def find_payload(db: Database, proposal_id: str) -> Payload | None:
    with db.begin() as connection:
        payload = connection.scalar(select(proposals.c.payload).where(proposals.c.id == UUID(proposal_id)))
    return read_payload(payload) if payload else None


def find_replied_draft(db: Database, turn: Turn, external_id: str) -> Draft | None:
    about: list[ColumnElement[bool]] = [outbox.c.chat_id == turn.id, outbox.c.external_id == external_id]
    latest = select(outbox.c.draft_id).where(*about, outbox.c.draft_id.is_not(None)).order_by(outbox.c.id.desc())
    return find_draft(db, turn, latest.limit(1).scalar_subquery())


def was_unasked(db: Database, turn: Turn, external_id: str) -> bool:
    """Whether that message of ours was a ring or a digest."""
    query = select(outbox.c.id).where(
        outbox.c.chat_id == turn.id, outbox.c.external_id == external_id, outbox.c.unasked
    )
    with db.begin() as connection:
        return connection.scalar(query.limit(1)) is not None


def find_rung(db: Database, turn: Turn, *, is_reply: bool) -> Todo | None:
    """The only reminder to have rung since the last exchange. A reply to a ring may also be to the only one due."""
    query = select_todos().where(
        alarms.c.person_id == turn.person_id, alarms.c.rang_on.is_not(None), tasks.c.status == "todo"
    )
    with db.begin() as connection:
        due = [todo_of(row) for row in connection.execute(query)]
    if turn.events and not (is_reply and len(due) == 1):
        since = turn.events[-1].created_at
        due = [todo for todo in due if todo.time and moment(todo.due, todo.time, todo.timezone) > since]
    return due[0] if len(due) == 1 else None


def list_conversations(db: Database, turn: Turn) -> Sequence[Conversation]:
    """The latest first. A conversation exists for as long as any of its events does."""
    spans = (
        select(
            events.c.conversation_id, func.min(events.c.id).label("first"), func.max(events.c.created_at).label("at")
        )
        .where(events.c.chat_id == turn.id, events.c.role == "user")
        .group_by(events.c.conversation_id)
        .subquery()
    )
    opening = (events.c.chat_id == turn.id) & (events.c.conversation_id == spans.c.conversation_id)
    query = select(spans.c.conversation_id, events.c.text, spans.c.at).join(
        events, opening & (events.c.id == spans.c.first)
    )
    with db.begin() as connection:
        return [
            Conversation(*row)
            for row in connection.execute(query.order_by(spans.c.at.desc()).limit(MOST_CONVERSATIONS))
        ]


@contextlib.contextmanager
def under_lease(db: Database, turn: Turn) -> Iterator[Connection]:
    """A transaction for a rare write that is safe to repeat. Raises Stale if the lease is lost."""
    held = select(chats.c.id).where(
        chats.c.id == turn.id,
        chats.c.lease_generation == turn.lease_generation,
        chats.c.lease_owner.is_not(None),
        chats.c.due_at > func.now(),
    )
    with db.begin() as connection:
        if connection.scalar(held.with_for_update(key_share=True)) is None:
            raise Stale
        yield connection
