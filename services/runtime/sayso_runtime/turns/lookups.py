"""Finds what a tap or a reply points to. Few turns need one, so the claim does not read it."""

from typing import Any
from uuid import UUID

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import ARRAY, ColumnElement, ScalarSelect, Uuid, any_, cast, exists, select

from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.chat.errands import Attempted, Errand
from sayso_shared.chat.sights import Sight
from sayso_shared.db.database import Database
from sayso_shared.db.tables import (
    departures,
    drafts,
    inputs,
    outbox,
    presentations,
    proposals,
    request_copies,
    visible_tasks,
)

_read_draft = TypeAdapter(Draft).validate_python
_read_sight = TypeAdapter(Sight).validate_python
_read_errand = TypeAdapter(Errand).validate_python
_read_attempted = TypeAdapter(Attempted).validate_python


def find_draft(db: Database, turn: Turn, id: UUID | ScalarSelect[UUID] | None) -> Draft | None:
    with db.begin() as connection:
        row = connection.execute(select(drafts).where(drafts.c.id == id, drafts.c.chat_id == turn.id)).first()
    return _read_draft(row._asdict()) if row else None


def find_answered_request(db: Database, proposal_id: str) -> UUID | None:
    """Return the id of the request that this proposal is a copy of, if it is one."""
    with db.begin() as connection:
        request_id: UUID | None = connection.scalar(
            select(proposals.c.request_id).where(proposals.c.id == UUID(proposal_id))
        )
    return request_id


def has_fresh_request(db: Database, turn: Turn) -> bool:
    """Return whether a request that the person can answer has been shown here since the conversation last moved."""
    shown = presentations.c
    fresh = exists().where(
        request_copies.c.chat_id == turn.id,
        request_copies.c.proposal_id.is_not(None),
        shown.id == request_copies.c.presentation_id,
        shown.state == "active",
    )
    if turn.events:
        fresh = fresh.where(shown.created_at > turn.events[-1].created_at)
    with db.begin() as connection:
        return bool(connection.scalar(select(fresh)))


def find_errand(db: Database, value: Any) -> Errand | None:
    """Return the errand that a Go on button stands for, or None if it is gone or cannot be read."""
    try:
        if "proposal_id" not in value:
            return _read_errand(value)
        attempted = _read_attempted(value)
        with db.begin() as connection:
            stored = connection.scalar(select(proposals.c.onward).where(proposals.c.id == attempted.proposal_id))
        return _read_errand(stored).ended(attempted.fate)
    except ValidationError:
        return None


def has_written_since(db: Database, turn: Turn, revision: int) -> bool:
    """Return whether the person has sent anything but taps since this revision. A tap may only page through a list."""
    newer = exists().where(inputs.c.chat_id == turn.id, inputs.c.revision > revision, inputs.c.kind != "tap")
    with db.begin() as connection:
        return bool(connection.scalar(select(newer)))


def find_replied_draft(db: Database, turn: Turn, external_id: str) -> Draft | None:
    """Return the draft that Sayso's message with this id was about."""
    about: list[ColumnElement[bool]] = [outbox.c.chat_id == turn.id, outbox.c.external_id == external_id]
    latest = select(outbox.c.draft_id).where(*about, outbox.c.draft_id.is_not(None)).order_by(outbox.c.id.desc())
    is_forgotten = (drafts.c.plugin == "agenda") & _has_lost_a_list_since(turn, drafts.c.created_at)
    kept = select(drafts.c.id).where(drafts.c.id == latest.limit(1).scalar_subquery(), ~is_forgotten).correlate(None)
    return find_draft(db, turn, kept.scalar_subquery())


def find_replied_todos(db: Database, turn: Turn, external_id: str) -> list[int]:
    """Return the numbers of the todos that still exist, of those whose result or ring has this id."""
    return _find_shown_todos(db, turn, outbox.c.external_id == external_id)


def find_drafted_todos(db: Database, turn: Turn, draft_id: UUID | None) -> list[int]:
    """Return the numbers of the todos that still exist, of those in the result of this draft."""
    return _find_shown_todos(db, turn, outbox.c.draft_id == draft_id) if draft_id else []


def _find_shown_todos(db: Database, turn: Turn, is_message: ColumnElement[bool]) -> list[int]:
    rows = select(outbox).where(outbox.c.chat_id == turn.id).correlate(None)
    messages = rows.with_only_columns(outbox.c.message_id).where(is_message)
    # A preview turns into its result by an edit, which is a later row of the same message.
    results = rows.where(outbox.c.message_id.in_(messages), outbox.c.about.is_not(None))
    about = results.with_only_columns(outbox.c.about).order_by(outbox.c.id.desc()).limit(1)
    query = select(visible_tasks.c.number).where(
        visible_tasks.c.id == any_(cast(about.scalar_subquery(), ARRAY(Uuid))),
        visible_tasks.c.person_id == turn.person_id,
    )
    with db.begin() as connection:
        return sorted(connection.scalars(query))


def find_replied_sight(db: Database, turn: Turn, external_id: str) -> Sight | None:
    """Return what Sayso's message with this id now shows, if a model may be told of that."""
    theirs = outbox.c.chat_id == turn.id
    message = select(outbox.c.message_id).where(theirs, outbox.c.external_id == external_id).correlate(None)
    is_forgotten = _has_lost_a_list_since(turn, outbox.c.created_at)
    query = select(outbox.c.sight).where(
        theirs, outbox.c.message_id.in_(message), outbox.c.sight.is_not(None), ~is_forgotten
    )
    with db.begin() as connection:
        sight = connection.scalar(query.order_by(outbox.c.id.desc()).limit(1))
    return _read_sight(sight) if sight else None


def _has_lost_a_list_since(turn: Turn, moment: ColumnElement[Any]) -> ColumnElement[bool]:
    """Return the condition under which, as in `claim_turns`, something from this moment is kept from a model."""
    return exists().where(departures.c.person_id == turn.person_id, departures.c.left_at >= moment)
