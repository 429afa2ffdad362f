"""Reads a person's inbox: the open requests that wait for them, and those that they have sent."""

import datetime
from dataclasses import dataclass
from typing import Literal, NamedTuple
from uuid import UUID

from sqlalchemy import Boolean, Connection, any_, case, func, literal, select
from sqlalchemy.dialects.postgresql import aggregate_order_by

from sayso_shared.db.tables import agents, people, requests
from sayso_shared.requests.names import Kind

NOUNS: dict[Kind, str] = {
    "hand_over": "Hand-over",
    "share": "List invitation",
    "approval": "Approval request",
    "agent": "Agent's request",
}


@dataclass(frozen=True)
class Listed:
    """One open request, as its sender's or a receiver's inbox lists it."""

    id: UUID
    kind: Kind
    gist: str
    is_sent: bool
    others: str
    """The name of the person or agent that sent it or, for the sender, those of its receivers."""
    expires_at: datetime.datetime

    @property
    def noun(self) -> str:
        return NOUNS[self.kind]

    @property
    def heading(self) -> str:
        return "Sent by you" if self.is_sent else "Waiting for you"

    @property
    def direction(self) -> str:
        return "to" if self.is_sent else "from"

    @property
    def verb(self) -> Literal["open", "withdraw"]:
        """What its button does. Deciding takes the whole preview, so a receiver can only open it."""
        return "withdraw" if self.is_sent else "open"


class Inbox(NamedTuple):
    """A person's open requests, the oldest first."""

    waiting: list[Listed]
    sent: list[Listed]


def read_inbox(connection: Connection, person_id: int) -> Inbox:
    is_sent = requests.c.sender_id.is_not_distinct_from(person_id)
    is_receiver = any_(requests.c.receiver_ids) == person_id
    is_other = case((is_sent, people.c.id == any_(requests.c.receiver_ids)), else_=people.c.id == requests.c.sender_id)
    names = select(func.string_agg(people.c.name, aggregate_order_by(literal(", "), people.c.name))).where(is_other)
    agent = select(agents.c.name).where(agents.c.id == requests.c.agent_id).scalar_subquery()
    others = case((requests.c.kind == "agent", agent), else_=names.scalar_subquery())
    query = (
        select(*requests.c["id", "kind", "gist", "expires_at"], is_sent.label("is_sent"), others.label("others"))
        .where(requests.c.state == "open", requests.c.expires_at > func.now())
        .where(is_sent | (is_receiver & func.may_decide(requests.c.id, person_id, type_=Boolean)))
        .order_by(requests.c.created_at, requests.c.id)
    )
    listed = [Listed(**row._asdict()) for row in connection.execute(query)]
    return Inbox([each for each in listed if not each.is_sent], [each for each in listed if each.is_sent])
