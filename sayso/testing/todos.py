"""The stand-in for the stored todos.

It does in memory what the SQL functions `add_task`, `edit_task`, `covers_edit` and `edit_alarm` do in Sayso, where only
Postgres can guard a write. A test runs the same cases through both.
"""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from sayso.search import is_due_between, list_key, moments_between, soonest_first, word_patterns
from sayso.testing.world import World
from sayso.todos import Todo, TodoList
from sayso.writes import TodoEdit, differs_only_in_rings


def covers_edit(target: Any, operation: str, edit: TodoEdit) -> bool:
    """Return whether a proposal with this target and this operation may make the edit."""
    is_declared = operation == "create" or (operation == "delete") == (edit.verb == "delete")
    return is_declared and _holds(target, edit.before)


def _holds(target: Any, todo: Todo) -> bool:
    if isinstance(target, dict):
        is_todo = (target.get("id"), target.get("revision")) == (todo.id, todo.revision)
        return is_todo or _holds(list(target.values()), todo)
    return isinstance(target, list) and any(_holds(part, todo) for part in target)


class TodosInMemory:
    """The `TodoReader` of a world's todos, which also stores their writes."""

    def __init__(self, world: World) -> None:
        self._world, self._last_number = world, 0
        self._changes: list[str] = []
        """The id of the todo that each write has saved, oldest first."""
        self._shelved: dict[tuple[str, datetime.date], datetime.datetime] = {}
        """The snoozes that Done has put aside, by todo and by the day that was due."""

    def get(self, number: int, *, undated: bool = False) -> Todo | None:
        return next((todo for todo in self.get_many([number]) if todo.date or undated), None)

    def get_many(self, numbers: Sequence[int]) -> list[Todo]:
        found = {todo.number: todo for todo in self._world.todos}
        return [found[number] for number in dict.fromkeys(numbers) if number in found]

    def search(
        self,
        *,
        words: Sequence[str] = (),
        start: datetime.date | None = None,
        end: datetime.date | None = None,
        done: bool | None = False,
        skip: int = 0,
        limit: int = 10,
        undated: bool | Literal["only"] = False,
        notes: bool = False,
        list: str | None = None,
        important: bool | None = None,
        finished_from: datetime.date | None = None,
        finished_to: datetime.date | None = None,
    ) -> tuple[list[Todo], int]:
        patterns, timezone = word_patterns(words), self._world.person.timezone
        found = [
            todo
            for todo in self._world.todos
            if all(re.search(pattern, f"{todo.description}\n{(notes and todo.note) or ''}") for pattern in patterns)
            and is_due_between(todo, timezone, start, end)
            and done in (None, todo.done)
            and (undated != "only" if todo.date else undated)
            and (list is None or (todo.list and list_key(todo.list) == list_key(list)))
            and important in (None, todo.important)
        ]
        if finished_from or finished_to:
            first, last = moments_between(finished_from, finished_to, timezone)
            found = [todo for todo in found if todo.finished_at and first <= todo.finished_at <= last]
        if done:
            changed_at = {id: place for place, id in enumerate(self._changes)}
            found.sort(key=lambda todo: changed_at.get(todo.id, -1), reverse=True)
        else:
            found.sort(key=lambda todo: soonest_first(todo, timezone))
        return found[skip : skip + limit], len(found)

    def lists(self) -> list[TodoList]:
        counts = Counter(todo.list for todo in self._world.todos if not todo.done)
        return [
            TodoList(id, name, counts[name])
            for name, id in sorted({(t.list, t.list) for t in self._world.todos if t.list})
        ]

    def insert(self, todo: Todo) -> None:
        """Store the todo as it is, under the next number."""
        self._last_number += 1
        self._world.todos.append(replace(todo, number=self._last_number))
        self._changes.append(todo.id)

    def add(self, id: str, todo: Todo) -> None:
        """Store a plugin's new todo, which starts open and has not yet rung."""
        rings_on = todo.rings_on if todo.time is not None else None
        self.insert(replace(todo, id=id, revision=1, done=False, rings_on=rings_on, rang_on=None, snoozed_until=None))

    def apply(self, edit: TodoEdit) -> bool:
        """Make the edit, or return False if the todo has changed since it was read."""
        todos = self._world.todos
        stored = next((todo for todo in todos if differs_only_in_rings(edit.before, todo)), None)
        if stored is None or (edit.rests_on_rings and stored != edit.before):
            return False
        place = todos.index(stored)
        if edit.after:
            rings_on, rang_on = _move_rings(stored, edit, edit.after)
            saved = replace(edit.after, id=stored.id, number=stored.number, rings_on=rings_on, rang_on=rang_on)
            todos[place] = replace(saved, snoozed_until=self._move_snooze(stored, edit, edit.after))
            self._changes.append(stored.id)
        elif edit.verb == "snooze":
            todos[place] = replace(stored, snoozed_until=edit.until if stored.time else None)
        else:
            del todos[place]
        return True

    def _move_snooze(self, stored: Todo, edit: TodoEdit, after: Todo) -> datetime.datetime | None:
        """Return the snooze that is left after an edit. Done puts it aside, and reopening brings it back."""
        snooze, before = stored.snoozed_until, edit.before
        if after.time is None:
            return None
        if edit.verb == "save" or (edit.verb == "advance" and _has_rung_since(stored, before)):
            return snooze
        if edit.verb == "advance" or after.done:
            if snooze:
                self._shelved[stored.id, stored.due] = snooze
            return None
        if before.done or differs_only_in_rings(before, after):
            shelved = self._shelved.pop((stored.id, after.due), None)
            return snooze or (shelved if shelved and shelved > self._world.person.now else None)
        return snooze if stored.rang_on and stored.rang_on == after.rang_on else None


def _move_rings(stored: Todo, edit: TodoEdit, after: Todo) -> tuple[datetime.date | None, datetime.date | None]:
    """Return the days of the next and the last ring after an edit. The todo may have rung since it was read."""
    if edit.verb == "advance":
        rings_on = stored.rings_on and max(stored.rings_on, after.rings_on or stored.rings_on)
        return rings_on, stored.rang_on if _has_rung_since(stored, edit.before) else None
    if edit.verb == "save":
        return stored.rings_on, stored.rang_on
    return (None, None) if after.time is None else (after.rings_on, after.rang_on)


def _has_rung_since(stored: Todo, before: Todo) -> bool:
    return stored.rang_on is not None and stored.rang_on > before.due
