"""Reads a person's inbox: the open requests that wait for them, and those that they have sent."""

import datetime
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from uuid import UUID

from sqlalchemy import (
    BigInteger,
    Boolean,
    ColumnElement,
    Connection,
    Select,
    any_,
    bindparam,
    case,
    func,
    literal,
    select,
)
from sqlalchemy.dialects.postgresql import aggregate_order_by, array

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


def _select_open(person: ColumnElement[int]) -> Select[*tuple[Any, ...]]:
    asked = requests.c
    is_sent = asked.sender_id.is_not_distinct_from(person)
    other_ids = case((is_sent, asked.receiver_ids), else_=array([asked.sender_id]))
    names = select(func.string_agg(people.c.name, aggregate_order_by(literal(", "), people.c.name)))
    agent = select(agents.c.name).where(agents.c.id == asked.agent_id).scalar_subquery()
    others = case((asked.kind == "agent", agent), else_=names.where(people.c.id == any_(other_ids)).scalar_subquery())
    # Each side of the choice is written so that an index serves it.
    is_receiver = asked.receiver_ids.op("@>", is_comparison=True)(array([person]))
    return (
        select(*asked["id", "kind", "gist", "expires_at"], is_sent.label("is_sent"), others.label("others"))
        .where(asked.state == "open", asked.expires_at > func.now())
        .where((asked.sender_id == person) | (is_receiver & func.may_decide(asked.id, person, type_=Boolean)))
        .order_by(asked.created_at, asked.id)
    )


OPEN = _select_open(bindparam("person_id", type_=BigInteger))


def read_inbox(connection: Connection, person_id: int) -> Inbox:
    listed = [Listed(**row._asdict()) for row in connection.execute(OPEN, {"person_id": person_id})]
    return Inbox([each for each in listed if not each.is_sent], [each for each in listed if each.is_sent])
