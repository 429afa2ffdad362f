"""Calls a plugin's read-only methods, with what each asks for."""

import contextlib
import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sayso.actions import Action, Person
from sayso.calls import call
from sayso.host import TodoReader
from services.runtime.turn import Turn
from shared.database import Database
from shared.registry import Catalog, Contract
from shared.todos import StoredTodos

OpenTodos = Callable[[int], contextlib.AbstractContextManager[TodoReader]]
"""From a person's id."""


@contextlib.contextmanager
def stored_todos(db: Database, person_id: int) -> Iterator[TodoReader]:
    with db.begin() as connection:
        yield StoredTodos(connection, person_id)


@dataclass(frozen=True)
class Host:
    person_id: int
    person: Person
    open_todos: OpenTodos

    @classmethod
    def of(cls, turn: Turn, asked_at: datetime.datetime, catalog: Catalog, open_todos: OpenTodos) -> "Host":
        return cls(turn.person_id, Person(turn.timezone, turn.local(asked_at), catalog.keys()), open_todos)

    def call(self, contract: Contract, action: Action, method: str, **offered: object) -> Any:
        offered["Person"] = self.person
        if "TodoReader" not in contract.action.methods[method]:
            return call(action, contract.action, method, offered)
        with self.open_todos(self.person_id) as todos:
            return call(action, contract.action, method, offered | {"TodoReader": todos})
