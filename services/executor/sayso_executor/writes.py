"""The executor's host services for todos. They only note the write, which the statement that ends the attempt makes."""

import datetime
from dataclasses import dataclass, replace
from typing import Any, Literal

from sayso import rules
from sayso.todos import Todo


@dataclass(frozen=True)
class TaskEdit:
    id: str
    revision: int
    verb: Literal["save", "advance", "reschedule", "snooze", "delete"]
    task: dict[str, Any] | None = None
    rings_on: datetime.date | None = None
    rang_on: datetime.date | None = None
    until: datetime.datetime | None = None
    rings_were: tuple[datetime.date | None, datetime.date | None] | None = None
    """The next and the last ring's days, if it is a conflict that they have moved on."""


@dataclass
class Writes:
    """`OwnTodos`, `OwnReminders` and `TodoEditor`."""

    task_id: str
    timezone: str
    task: Todo | None = None
    edit: TaskEdit | None = None

    def create(self, description: str, date: datetime.date) -> str:
        return self.add(Todo(description, date, self.timezone))

    def add(self, reminder: Todo) -> str:
        self._only_one()
        self.task = rules.usable(reminder)
        return self.task_id

    def save(self, before: Todo, after: Todo) -> Todo:
        is_progress = rules.is_progress(before, after)
        after = rules.usable(after if is_progress else replace(after, revision=before.revision + 1), before)
        task = vars(after) | {"status": "done" if after.done else "todo"}
        edit = TaskEdit(before.id, before.revision, "reschedule", task, after.rings_on, after.rang_on)
        if is_progress and after.due > before.due:
            edit = replace(edit, verb="advance", rang_on=before.due)
        elif rules.is_renaming(before, after):
            edit = replace(edit, verb="save")
        elif rules.rests_on_rings(before, after):
            edit = replace(edit, rings_were=(before.rings_on, before.rang_on))
        self._note(edit)
        return after

    def delete(self, todo: Todo) -> None:
        self._note(TaskEdit(todo.id, todo.revision, "delete"))

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        self._note(TaskEdit(todo.id, todo.revision, "snooze", until=until))

    def _note(self, edit: TaskEdit) -> None:
        self._only_one()
        self.edit = edit

    def _only_one(self) -> None:
        if self.task or self.edit:
            raise RuntimeError("One proposal makes one write.")
