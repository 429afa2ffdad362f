"""Stands in for the stored todos. In Sayso these rules are SQL, so a test runs the same cases through both."""

import datetime
import re
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from sayso.rules import is_progress, is_renaming, rests_on_rings, usable
from sayso.search import is_due_between, soonest_first, word_patterns
from sayso.todos import Todo

if TYPE_CHECKING:
    from sayso.testing.host import Host


class Change(NamedTuple):
    """A todo before and after a write. A snooze leaves the todo itself as it is."""

    before: Todo | None
    after: Todo | None
    snoozed_until: datetime.datetime | None = None

    def is_covered(self, target: Any, operation: str) -> bool:
        """Whether a proposal with this target and this operation may make the change."""
        if self.before is None:
            return True
        is_declared = operation == "create" or (operation == "delete") == (self.after is None)
        return is_declared and _holds(target, self.before)


def _holds(target: Any, todo: Todo) -> bool:
    if isinstance(target, dict):
        is_todo = (target.get("id"), target.get("revision")) == (todo.id, todo.revision)
        return is_todo or _holds(list(target.values()), todo)
    return isinstance(target, list) and any(_holds(part, todo) for part in target)


class Todos:
    """The `TodoReader` of `host.todos`, and the storing of a change."""

    def __init__(self, host: "Host") -> None:
        self._host, self._numbered = host, 0
        self._changes: list[str] = []
        self._shelved: dict[tuple[str, datetime.date], datetime.datetime] = {}
        """The snoozes that Done has put aside, by todo and by the day that was due."""

    def get(self, number: int) -> Todo | None:
        return next((todo for todo in self._host.todos if todo.number == number), None)

    def search(
        self,
        *,
        words: Sequence[str] = (),
        start: datetime.date | None = None,
        end: datetime.date | None = None,
        done: bool | None = False,
        skip: int = 0,
        limit: int = 10,
    ) -> tuple[list[Todo], int]:
        patterns, timezone = word_patterns(words), self._host.person.timezone
        found = [
            todo
            for todo in self._host.todos
            if all(re.search(pattern, todo.description) for pattern in patterns)
            and is_due_between(todo, timezone, start, end)
            and done in (None, todo.done)
        ]
        if done:
            changed_at = {id: place for place, id in enumerate(self._changes)}
            found.sort(key=lambda todo: changed_at.get(todo.id, -1), reverse=True)
        else:
            found.sort(key=lambda todo: soonest_first(todo, timezone))
        return found[skip : skip + limit], len(found)

    def store(self, before: Todo | None, after: Todo | None, snoozed_until: datetime.datetime | None = None) -> bool:
        """False if the todo has changed since it was read."""
        todos = self._host.todos
        if before:
            stored = next((todo for todo in todos if is_progress(before, todo)), None)
            if stored is None or (after and rests_on_rings(before, after) and stored != before):
                return False
            place = todos.index(stored)
            if after is None:
                del todos[place]
            elif snoozed_until:
                todos[place] = replace(stored, snoozed_until=snoozed_until if stored.time else None)
            else:
                saved = _saved(stored, before, after)
                todos[place] = replace(saved, snoozed_until=self._move_snooze(stored, before, after))
        elif after:
            self._numbered += 1
            todos.append(replace(after, number=self._numbered))
        if after and not snoozed_until:
            self._changes.append((before or after).id)
        return True

    def _move_snooze(self, stored: Todo, before: Todo, after: Todo) -> datetime.datetime | None:
        """Return the snooze that is left after a change. Done puts it aside, and reopening brings it back."""
        snooze, is_advance = stored.snoozed_until, is_progress(before, after) and after.due > before.due
        if after.time is None:
            return None
        if is_renaming(before, after) or (is_advance and stored.rang_on and stored.rang_on > before.due):
            return snooze
        if is_advance or after.done:
            if snooze:
                self._shelved[stored.id, stored.due] = snooze
            return None
        if before.done or is_progress(before, after):
            shelved = self._shelved.pop((stored.id, after.due), None)
            return snooze or (shelved if shelved and shelved > self._host.person.now else None)
        return snooze if stored.rang_on and stored.rang_on == after.rang_on else None


def _saved(stored: Todo, before: Todo, after: Todo) -> Todo:
    """The todo may have rung since `before` was read."""
    rings_on, rang_on = after.rings_on, after.rang_on
    if is_progress(before, after) and after.due > before.due:
        rings_on = stored.rings_on and max(stored.rings_on, after.rings_on or stored.rings_on)
        rang_on = stored.rang_on if stored.rang_on and stored.rang_on > before.due else None
    elif is_renaming(before, after):
        rings_on, rang_on = stored.rings_on, stored.rang_on
    elif after.time is None:
        rings_on = rang_on = None
    return replace(after, id=stored.id, number=stored.number, rings_on=rings_on, rang_on=rang_on)


class Writes:
    """One try's `OwnTodos`, `OwnReminders` and `TodoEditor`. Its change is stored only if the try succeeds."""

    def __init__(self, timezone: str) -> None:
        self._timezone = timezone
        self.change: Change | None = None

    def create(self, description: str, date: datetime.date) -> str:
        return self.add(Todo(description, date, self._timezone))

    def add(self, reminder: Todo) -> str:
        rings_on = reminder.rings_on if reminder.time is not None else None
        new = replace(usable(reminder), id=str(uuid.uuid4()), revision=1, done=False, rings_on=rings_on, rang_on=None)
        self._note(Change(None, replace(new, snoozed_until=None)))
        return new.id

    def save(self, before: Todo, after: Todo) -> Todo:
        saved = usable(replace(after, revision=before.revision + (not is_progress(before, after))), before)
        self._note(Change(before, saved))
        return saved

    def delete(self, todo: Todo) -> None:
        self._note(Change(todo, None))

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        self._note(Change(todo, todo, until))

    def _note(self, change: Change) -> None:
        assert not self.change, "One proposal makes one write."
        self.change = change
