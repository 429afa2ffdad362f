"""The executor's host services for todos. They only note the write, which the statement that ends the attempt makes."""

import datetime
from dataclasses import dataclass, replace
from typing import Any, Literal

from sayso.todos import Todo


@dataclass(frozen=True)
class Edit:
    id: str
    revision: int
    verb: Literal["save", "reschedule", "snooze", "delete"]
    task: dict[str, Any] | None = None
    rings_on: datetime.date | None = None
    until: datetime.datetime | None = None


@dataclass
class Writes:
    """`OwnTodos`, `OwnReminders` and `TodoEditor`."""

    task_id: str
    timezone: str
    task: Todo | None = None
    edit: Edit | None = None

    def create(self, description: str, date: datetime.date) -> str:
        return self.add(Todo(description, date, self.timezone))

    def add(self, reminder: Todo) -> str:
        self._only_one()
        self.task = reminder
        return self.task_id

    def save(self, before: Todo, after: Todo) -> Todo:
        # Moving a repeat on by a day is no new revision, so the buttons of its other rings stay good.
        if replace(after, rings_on=None) != replace(before, rings_on=None):
            after = replace(after, revision=before.revision + 1)
        task = vars(after) | {"status": "done" if after.done else "todo"}
        only_reworded = after.description != before.description and after.when == before.when
        self._note(Edit(before.id, before.revision, "save" if only_reworded else "reschedule", task, after.rings_on))
        return after

    def delete(self, todo: Todo) -> None:
        self._note(Edit(todo.id, todo.revision, "delete"))

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        self._note(Edit(todo.id, todo.revision, "snooze", until=until))

    def _note(self, edit: Edit) -> None:
        self._only_one()
        self.edit = edit

    def _only_one(self) -> None:
        if self.task or self.edit:
            raise RuntimeError("One proposal makes one write.")
