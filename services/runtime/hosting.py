"""Calls a plugin's read-only methods, with the host services that they may ask for."""

import contextlib
import datetime
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from sayso.actions import Answer, Person
from sayso.calls import Context, Fields, Prepared, Question, Services
from sayso.host import TodoReader
from sayso.todos import Ring, Todo
from services.runtime.turn import Turn
from shared.registry import Catalog, Contract
from shared.todos import StoredTodos


@dataclass(frozen=True)
class TodosOnDemand:
    """A `TodoReader` that holds no connection while the plugin's own code runs."""

    begin: Callable[[], contextlib.AbstractContextManager[Connection]]
    person_id: int

    def get(self, number: int) -> Todo | None:
        with self.begin() as connection:
            return StoredTodos(connection, self.person_id).get(number)

    def search(self, **query: Any) -> tuple[list[Todo], int]:
        with self.begin() as connection:
            return StoredTodos(connection, self.person_id).search(**query)


@dataclass(frozen=True)
class Host:
    person: Person
    todos: TodoReader

    @classmethod
    def of(cls, turn: Turn, asked_at: datetime.datetime, catalog: Catalog, todos: TodoReader) -> "Host":
        return cls(Person(turn.timezone, turn.local(asked_at), list(catalog)), todos)

    def prepare(self, contract: Contract, fields: Fields) -> Question | Prepared:
        return contract.calls.prepare(
            contract.action.name, fields, Context(self.person, contract.settings), self._services()
        )

    def answer(self, contract: Contract, fields: Fields, ring: Ring | None = None) -> Question | Answer | None:
        context = Context(self.person, contract.settings, ring)
        return contract.calls.answer(contract.action.name, fields, context, self._services())

    def _services(self) -> Services:
        return {"TodoReader": self.todos}
