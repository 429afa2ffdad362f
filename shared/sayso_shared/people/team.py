"""Reads who else is here, and what a person has handed over to them."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from sayso.team import HandedOver, Teammate
from sayso_shared.db.tables import people


def find_others(connection: Connection, person_id: int) -> list[Teammate]:
    """Return the active people apart from this one, by name."""
    query = select(*people.c["id", "name", "timezone"]).where(people.c.active, people.c.id != person_id)
    return [Teammate(*row) for row in connection.execute(query.order_by(func.lower(people.c.name)))]


@dataclass(frozen=True)
class StoredTeam:
    """The `Team` that plugins are given. It holds no connection while the plugin's own code runs."""

    begin: Callable[[], contextlib.AbstractContextManager[Connection]]
    person_id: int

    def others(self) -> list[Teammate]:
        with self.begin() as connection:
            return find_others(connection, self.person_id)

    def handed_over(self) -> list[HandedOver]:
        raise NotImplementedError
