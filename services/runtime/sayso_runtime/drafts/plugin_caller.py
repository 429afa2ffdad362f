"""Calls a plugin's read-only methods, with the host services that they may ask for."""

import contextlib
import datetime
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from sayso.actions import Answer, Person
from sayso.calls import Context, Fields, Prepared, Question, Services
from sayso.errors import Refused, TryLater
from sayso.hooks import Event
from sayso.host import TodoReader
from sayso.todos import Ring, Todo
from sayso_runtime.turns.turn import Turn
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Catalog, Contract
from sayso_shared.todos.store import StoredTodos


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
class PluginCaller:
    hosting: Hosting
    person: Person
    todos: TodoReader
    person_id: int

    @classmethod
    def of(
        cls, hosting: Hosting, turn: Turn, asked_at: datetime.datetime, catalog: Catalog, todos: TodoReader
    ) -> "PluginCaller":
        return cls(hosting, Person(turn.timezone, turn.local(asked_at), list(catalog)), todos, turn.person_id)

    def prepare(self, contract: Contract, fields: Fields) -> Question | Prepared:
        """With the hooks that come before a preview. Raises Refused, which is TryLater for a pause or a veto."""

        def prepare(input: Fields) -> Question | Prepared:
            context = Context(self.person, contract.plugin.settings)
            return contract.plugin.calls.prepare(contract.action.name, input, context, self._services(contract))

        if isinstance(prepared := prepare(fields), Question):
            return prepared

        def accepts(input: Fields) -> bool:
            return isinstance(prepare(input), Prepared)

        event = Event(contract.plugin.manifest.id, contract.action.name, prepared.content)
        if (transformed := self.hosting.transform(self.person, event, self.person_id, accepts)) != prepared.content:
            prepared = prepare(transformed)
        if isinstance(prepared, Prepared):
            try:
                self.hosting.guard(self.person, replace(event, input=prepared.content))
            except Refused as veto:  # Quiet hours end, and a broken guard gets mended.
                raise TryLater(str(veto)) from None
        return prepared

    def answer(self, contract: Contract, fields: Fields, ring: Ring | None = None) -> Question | Answer | None:
        context = Context(self.person, contract.plugin.settings, ring)
        return contract.plugin.calls.answer(contract.action.name, fields, context, self._services(contract))

    def _services(self, contract: Contract) -> Services:
        """Raises TryLater."""
        if self.hosting.registry.is_paused(contract.plugin):
            raise TryLater("An admin has paused that. Please ask again later.")
        return self.hosting.services(contract.plugin).by_name() | {"TodoReader": self.todos}
