"""The stand-in for the stored todos.

It does in memory what the SQL function `write_tasks` does in Sayso, where only Postgres can guard a write. A test
runs the same cases through both.
"""

import copy
import datetime
import math
import re
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from sayso.manifest import ActionManifest
from sayso.search import is_due_between, list_key, moments_between, soonest_first, word_patterns
from sayso.testing.world import World
from sayso.todos import Todo, TodoList
from sayso.writes import ListEdit, NewTodo, TodoEdit, Write, differs_only_in_rings, with_details


def covers_writes(target: Any, action: ActionManifest, writes: Sequence[Write]) -> bool:
    """Return whether a proposal of this action, with this target, may make all of these writes."""
    objects = list(_objects_in(target))
    todos = [(each.get("id"), each.get("revision")) for each in objects]
    lists = [(each.get("id"), each.get("name")) for each in objects]
    # An installed plugin has only the permissions of the services that it asks for.
    may_set_reminders = not action.permission.startswith("plugin:") or "OwnReminders" in action.methods["execute"]

    def covers(write: Write) -> bool:
        if isinstance(write, NewTodo):
            return may_set_reminders or (write.todo.time is None and write.todo.repeat is None)
        if action.operation != "create" and (action.operation == "delete") != (write.verb in ("delete", "delete_list")):
            return False
        if isinstance(write, ListEdit):
            return (write.before.id, write.before.name) in lists
        return (write.before.id, write.before.revision) in todos

    return all(map(covers, writes))


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _objects_in(part)


class TodosInMemory:
    """The `TodoReader` of a world's todos, which also stores their writes."""

    def __init__(self, world: World) -> None:
        self._world, self._last_number = world, 0
        self._lists: dict[str, TodoList] = {}
        """The lists, by their keys."""
        self._deleted: dict[str, tuple[Todo, str | None]] = {}
        """Each deleted todo and the id of its list, by the todo's id."""
        self._deleted_lists: dict[str, list[str]] = {}
        """The ids of the finished todos that were on each deleted list, by the list's id."""
        self._tries, self._finished_in = 0, dict[str, int]()
        """How many tries have written, and which of them finished each todo. The clock may stand still in a test."""
        self._shelved: dict[tuple[str, datetime.datetime | None], datetime.datetime] = {}
        """The snoozes that Done has put aside, by todo and by the ring that was due."""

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
            found.sort(key=self._last_finished_first)
        else:
            found.sort(key=lambda todo: soonest_first(todo, timezone))
        return found[skip : skip + limit], len(found)

    def _last_finished_first(self, todo: Todo) -> tuple[float, int, int]:
        ago = -todo.finished_at.timestamp() if todo.finished_at else math.inf
        return ago, -self._finished_in.get(todo.id, 0), todo.number

    def lists(self) -> list[TodoList]:
        counts = Counter(self.find_or_make_list(todo.list) for todo in self._world.todos if not todo.done)
        return [replace(each, open_count=counts[each.name]) for _, each in sorted(self._lists.items())]

    def find_or_make_list(self, name: str | None, id: str | None = None) -> str | None:
        """Return the name as its list spells it. The list is made, with any given id, if there is none."""
        return name and self._lists.setdefault(list_key(name), TodoList(id or str(uuid.uuid4()), name)).name

    def insert(self, todo: Todo) -> None:
        """Store the todo as it is, under the next number."""
        self._last_number += 1
        self._world.todos.append(replace(todo, number=self._last_number, list=self.find_or_make_list(todo.list)))

    def write(self, writes: Sequence[Write]) -> bool:
        """Make all the writes, or make none and return False if a todo or list has changed since it was read."""
        todos, rest = list(self._world.todos), {name: copy.copy(value) for name, value in vars(self).items()}
        self._tries += 1
        if all(map(self._make, writes)):
            return True
        vars(self).update(rest, _world=self._world)
        self._world.todos[:] = todos
        return False

    def _make(self, write: Write) -> bool:
        match write:
            case NewTodo(id, todo):  # It starts open, and has not yet rung.
                fresh = todo.with_rings(todo.next_ring if todo.time or todo.repeat else None, None)
                self.insert(replace(fresh, id=id, revision=1, done=False, snoozed_until=None, finished_at=None))
                return True
            case ListEdit():
                return self._restore_list(write.before) if write.verb == "restore_list" else self._edit_list(write)
            case TodoEdit():
                return self._restore(write.before) if write.verb == "restore" else self._edit(write)

    def _edit(self, edit: TodoEdit) -> bool:
        todos = self._world.todos
        stored = next((todo for todo in todos if todo.id == edit.before.id), None)
        if stored is None or not differs_only_in_rings(seen := with_details(edit.before, stored), stored):
            return False
        if edit.rests_on_rings and stored != seen:
            return False
        place = todos.index(stored)
        if edit.after:
            todos[place] = self._saved(stored, edit, with_details(edit.after, stored, edit.kept_details))
        elif edit.verb == "snooze":
            todos[place] = replace(stored, snoozed_until=edit.until if stored.time else None)
        else:
            on = self._lists.get(list_key(stored.list or ""))
            self._deleted[stored.id] = todos.pop(place), on.id if on else None
        return True

    def _saved(self, stored: Todo, edit: TodoEdit, after: Todo) -> Todo:
        """Return the stored todo as an edit that saves it leaves it."""
        now = self._world.person.now
        snooze = self._move_snooze(stored, edit, after)
        if edit.until and edit.until > now and after.time is not None and edit.verb != "save":
            snooze = edit.until
        if not stored.done:
            self._finished_in[stored.id] = self._tries
        finished_at = stored.finished_at if stored.done else min(after.finished_at or now, now)
        saved = replace(after.with_rings(*_move_rings(stored, edit, after)), id=stored.id, number=stored.number)
        saved = replace(saved, snoozed_until=snooze, finished_at=finished_at if after.done else None)
        return replace(saved, list=self.find_or_make_list(after.list))

    def _restore(self, seen: Todo) -> bool:
        todo, list_id = self._deleted.pop(seen.id, (None, None))
        if todo is None or todo.revision != seen.revision:
            return False
        name = next((each.name for each in self._lists.values() if each.id == list_id), todo.list)
        self._world.todos.append(replace(todo, list=self.find_or_make_list(name)))
        self._world.todos.sort(key=lambda todo: todo.number)
        return True

    def _edit_list(self, edit: ListEdit) -> bool:
        stored = self._lists.pop(list_key(edit.before.name), None)
        if stored is None or (stored.id, stored.name) != (edit.before.id, edit.before.name):
            return False
        on_it = [todo for todo in self._world.todos if todo.list == stored.name]
        if edit.verb == "rename_list":
            if list_key(edit.name) in self._lists:
                return False
            self._put_on(self.find_or_make_list(edit.name, stored.id), on_it)
            return True
        self._deleted_lists[stored.id] = [todo.id for todo in on_it]
        self._put_on(None, on_it)
        return all(todo.done for todo in on_it)

    def _restore_list(self, seen: TodoList) -> bool:
        if (ids := self._deleted_lists.pop(seen.id, None)) is None:
            return False
        were_on_it = [todo for todo in self._world.todos if todo.id in ids and not todo.list]
        self._put_on(self.find_or_make_list(seen.name, seen.id), were_on_it)
        return True

    def _put_on(self, name: str | None, todos: Sequence[Todo]) -> None:
        ids = {todo.id for todo in todos}
        self._world.todos[:] = [replace(todo, list=name) if todo.id in ids else todo for todo in self._world.todos]

    def _move_snooze(self, stored: Todo, edit: TodoEdit, after: Todo) -> datetime.datetime | None:
        """Return the snooze that is left after an edit. Done puts it aside, and reopening brings it back."""
        snooze, before = stored.snoozed_until, edit.before
        if after.time is None:
            return None
        if edit.verb == "save" or (edit.verb == "advance" and _has_rung_since(stored, before)):
            return snooze
        if edit.verb == "advance" or after.done:
            if snooze:
                self._shelved[stored.id, stored.due_at] = snooze
            return None
        if before.done or differs_only_in_rings(before, after):
            shelved = self._shelved.pop((stored.id, after.due_at), None)
            return snooze or (shelved if shelved and shelved > self._world.person.now else None)
        return snooze if stored.rang_on and stored.rang_on == after.rang_on else None


def _move_rings(stored: Todo, edit: TodoEdit, after: Todo) -> tuple[datetime.datetime | None, datetime.datetime | None]:
    """Return the next and the last ring after an edit. The todo may have rung since it was read."""
    if edit.verb == "advance":
        is_over = stored.time and not stored.next_ring
        ring = None if is_over else max(filter(None, (stored.next_ring, after.next_ring)), default=None)
        return ring, stored.last_ring if _has_rung_since(stored, edit.before) else None
    if edit.verb == "save":
        return stored.next_ring, stored.last_ring
    return (after.next_ring, after.last_ring) if after.time or after.repeat else (None, None)


def _has_rung_since(stored: Todo, before: Todo) -> bool:
    return stored.last_ring is not None and before.due_at is not None and stored.last_ring > before.due_at
