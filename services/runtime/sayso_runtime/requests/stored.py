"""Reads and changes requests."""

import datetime
from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, any_, func, select, update

from sayso_shared.db.tables import agents, people, request_outcomes, requests, submissions
from sayso_shared.requests.names import Cause, Kind, State


@dataclass(frozen=True)
class Request:
    """A row of `requests`, with its people's names and how far it has come."""

    id: UUID
    kind: Kind
    sender_id: int | None
    proposal_id: UUID | None
    chat_id: int | None
    message_id: UUID | None
    receiver_ids: list[int]
    plugin: str
    action: str
    content: dict[str, Any]
    target: Any
    gist: str
    state: State
    decided_by: int | None
    reason: str | None
    cause: Cause | None
    accepted_proposal_id: UUID | None
    told: str | None
    """The outcome that its people were last told of, or None before its copies are sent."""
    expires_at: datetime.datetime
    closed_at: datetime.datetime | None
    agent_id: int | None
    agent: str | None
    """The name of the agent that asks, or for whose request this is the second approval."""
    agents_reason: str | None
    sender: str
    receivers: list[str]
    decider: str | None
    outcome: str
    """Its state or, once its attempt has ended, that attempt's."""
    code: str | None
    """Why its attempt did not succeed."""


def read_request(connection: Connection, id: UUID) -> Request:
    return Request(**connection.execute(READ.where(requests.c.id == id)).one()._asdict())


def lock_request(connection: Connection, id: UUID) -> Request | None:
    """Lock and return the request, or None if there is none."""
    exists = connection.scalar(select(requests.c.id).where(requests.c.id == id).with_for_update(key_share=True))
    # Read after the lock, so that the names and the outcome belong to the latest state.
    return read_request(connection, id) if exists else None


def may_decide(connection: Connection, request: Request, person_id: int) -> bool:
    """Return whether this receiver still has a say, which an approver can lose while a request waits."""
    return bool(connection.scalar(select(func.may_decide(request.id, person_id))))


def change_request(connection: Connection, request: Request, **values: Any) -> Request:
    """Change a locked request, and return it as it now is. A trigger audits its closing."""
    connection.execute(update(requests).where(requests.c.id == request.id).values(values))
    return read_request(connection, request.id)


def _name_of(person_id: ColumnElement[int]) -> ColumnElement[str]:
    return select(people.c.name).where(people.c.id == person_id).scalar_subquery()


READ = select(
    *(requests.c[field.name] for field in fields(Request) if field.name in requests.c),
    select(agents.c.name).where(agents.c.id == requests.c.agent_id).scalar_subquery().label("agent"),
    select(submissions.c.reason).where(submissions.c.id == requests.c.id).scalar_subquery().label("agents_reason"),
    func.coalesce(_name_of(requests.c.sender_id), "").label("sender"),
    func.array(
        select(people.c.name)
        .where(people.c.id == any_(requests.c.receiver_ids))
        .order_by(people.c.name)
        .scalar_subquery()
    ).label("receivers"),
    _name_of(requests.c.decided_by).label("decider"),
    *(
        select(column).where(request_outcomes.c.request_id == requests.c.id).scalar_subquery().label(column.name)
        for column in request_outcomes.c["outcome", "code"]
    ),
)
