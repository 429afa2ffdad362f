"""The executor's host services for todos. They only note the write, which the statement that ends the attempt makes."""

import datetime
from dataclasses import dataclass, replace
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sayso import repeats
from sayso.errors import Refused
from sayso.text import hidden_character
from sayso.todos import Todo


@dataclass(frozen=True)
class Edit:
    id: str
    revision: int
    verb: Literal["save", "advance", "reschedule", "snooze", "delete"]
    task: dict[str, Any] | None = None
    rings_on: datetime.date | None = None
    rang_on: datetime.date | None = None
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
        self.task = _usable(reminder)
        return self.task_id

    def save(self, before: Todo, after: Todo) -> Todo:
        # Moving a repeat on by a day is no new revision, so the buttons of its other rings stay good.
        is_progress = replace(after, rings_on=None, rang_on=None) == replace(before, rings_on=None, rang_on=None)
        after = _usable(after if is_progress else replace(after, revision=before.revision + 1))
        task = vars(after) | {"status": "done" if after.done else "todo"}
        edit = Edit(before.id, before.revision, "reschedule", task, after.rings_on, after.rang_on)
        if is_progress and after.due > before.due:
            edit = replace(edit, verb="advance", rang_on=before.due)
        elif not is_progress and replace(after, description="", revision=0) == replace(
            before, description="", revision=0
        ):
            edit = replace(edit, verb="save")
        self._note(edit)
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


def _usable(todo: Todo) -> Todo:
    """What is stored, the timers must be able to read. Raises Refused."""
    try:
        ZoneInfo(todo.timezone)
        is_sound = todo.repeat is None or (todo.time is not None and repeats.normalize(todo.repeat) == todo.repeat)
    except (KeyError, ValueError, OSError):
        is_sound = False
    if not is_sound or not 1 <= len(todo.description) <= 500 or hidden_character(todo.description):
        raise Refused("The plugin made a todo that cannot be stored.")
    return todo
