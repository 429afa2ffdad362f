"""Reads who else is here, and what a person has handed over to them."""

import datetime
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import Connection, any_, func, select

from sayso.team import HandedOver, Teammate
from sayso.todos import Todo
from sayso_shared.db.database import Begin
from sayso_shared.db.tables import hand_overs, people, request_outcomes, requests

_read_todo = TypeAdapter(Todo).validate_python


def find_others(connection: Connection, person_id: int) -> list[Teammate]:
    """Return the active people apart from this one, by name."""
    query = select(*people.c["id", "name", "timezone"]).where(people.c.active, people.c.id != person_id)
    return [Teammate(*row) for row in connection.execute(query.order_by(func.lower(people.c.name)))]


@dataclass(frozen=True)
class StoredTeam:
    """The `Team` that plugins are given. It holds no connection while the plugin's own code runs."""

    begin: Begin
    person_id: int

    def others(self) -> list[Teammate]:
        with self.begin() as connection:
            return find_others(connection, self.person_id)

    def has_permission(self, teammate: Teammate, permission: str) -> bool:
        with self.begin() as connection:
            revoked = connection.execute(select(people.c.revoked).where(people.c.id == teammate.id)).scalar_one()
        return permission not in revoked

    def handed_over(self) -> list[HandedOver]:
        asked = (
            select(people.c.name, requests.c.target["todo"])
            .join_from(requests, people, people.c.id == any_(requests.c.receiver_ids))
            .join(request_outcomes, request_outcomes.c.request_id == requests.c.id)
            .where(requests.c.sender_id == self.person_id, requests.c.kind == "hand_over")
            .where(request_outcomes.c.outcome.in_(["open", "accepted"]))  # An Accept may wait for a second approval.
            .order_by(requests.c.created_at)
        )
        accepted = (
            select(people.c.name, hand_overs.c.description, hand_overs.c.date)
            .join_from(hand_overs, people, people.c.id == hand_overs.c.receiver_id)
            .where(hand_overs.c.sender_id == self.person_id, hand_overs.c.state == "todo")
            .order_by(hand_overs.c.task_id)
        )
        with self.begin() as connection:
            waiting = [HandedOver(name, task, date, "accepted") for name, task, date in connection.execute(accepted)]
            waiting += [_as_asked(name, _read_todo(todo)) for name, todo in connection.execute(asked)]
        return sorted(waiting, key=lambda each: each.date or datetime.date.max)


def _as_asked(receiver: str, todo: Todo) -> HandedOver:
    return HandedOver(receiver, todo.description, None if todo.recurs else todo.date, "asked")
