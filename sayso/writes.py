"""How a plugin's writes to todos and lists are built and checked, for the executor and `sayso.testing` alike.

Nothing here stores anything: the writes are only noted, to be stored with the action's result. Plugins do not use
this module.
"""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from sayso import repeats
from sayso.errors import Refused
from sayso.horizon import FIRST_DAY, LAST_DAY, is_within_horizon
from sayso.series import MOST_EXCEPTIONS
from sayso.text import hidden_character
from sayso.todos import LONGEST_DESCRIPTION, LONGEST_LIST_NAME, LONGEST_NOTE, Todo, TodoList

MOST_TODOS, MOST_LISTS = 200, 20
"""How many todos and lists one try may write."""
DETAILS = ("list", "note", "important")
"""The fields that a plugin may never have heard of, and so must not take off by leaving them out."""

Verb = Literal["save", "advance", "reschedule", "snooze", "delete", "restore"]
"""The kind of an edit. Three of them save the todo, and differ in what becomes of its rings:

- "save" gives it a new description, list, note or mark, and leaves the rings as they stand.
- "advance" moves a todo that recurs on from the occurrence that was due.
- "reschedule" is any other change, and replaces the rings.
"""


@dataclass(frozen=True)
class NewTodo:
    """A todo to add, under this id."""

    id: str
    todo: Todo


@dataclass(frozen=True)
class TakenTodo(NewTodo):
    """A todo that the person has accepted from another. If its sender has it saved, it moves and keeps its id."""


@dataclass(frozen=True)
class TodoEdit:
    """A change to a todo that exists."""

    verb: Verb
    before: Todo
    """The todo as the plugin read it."""
    after: Todo | None = None
    """The todo as it is to be saved. Only the three verbs that save have one."""
    until: datetime.datetime | None = None
    """The end of a snooze that the edit sets."""

    @property
    def kept_details(self) -> list[str]:
        """The details that it leaves as they are stored. A list, for one, may have been renamed since it was read."""
        return [name for name in DETAILS if getattr(self.after, name, None) == getattr(self.before, name)]

    @property
    def rests_on_rings(self) -> bool:
        """Whether it was worked out from where a repeat's rings stood, so that a ring since then is a conflict.

        The revision cannot tell, because a ring does not raise it.
        """
        if self.verb != "reschedule" or self.after is None or not self.before.recurs:
            return False
        return self.before.done == self.after.done and not differs_only_in_rings(self.before, self.after)


@dataclass(frozen=True)
class ListEdit:
    """A change to a list."""

    verb: Literal["rename_list", "delete_list", "restore_list"]
    before: TodoList
    name: str
    """The name that it is to have."""


Write = NewTodo | TodoEdit | ListEdit


class TodoWriter:
    """The `OwnTodos`, `TodoEditor` and `HandOvers` of one try. It notes the try's writes, in order."""

    def __init__(self, attempt_id: UUID, timezone: str) -> None:
        self._attempt_id, self._timezone = attempt_id, timezone
        self.writes: list[Write] = []
        self._added = 0
        self._todo_ids: set[str] = set()
        self._list_ids: set[str] = set()

    def create(self, description: str, date: datetime.date) -> str:
        return self.add(Todo(description, date, self._timezone))

    def add(self, todo: Todo) -> str:
        check_storable(todo)
        # Every try gives the same ids, and the first is the attempt's own. The SQL function `add_task` does likewise.
        id = str(UUID(int=self._attempt_id.int ^ self._added))
        self._note(NewTodo(id, todo), id)
        self._added += 1
        return id

    def take(self, todo: Todo) -> str:
        check_storable(todo, todo if todo.id else None)
        id = todo.id or str(self._attempt_id)
        self._note(TakenTodo(id, todo), id)
        return id

    def save(self, before: Todo, after: Todo, *, may_clear: bool = False) -> Todo:
        if not may_clear:
            after = with_details(after, before, [name for name in DETAILS if not getattr(after, name)])
            if after.time == before.time and not after.later_times:
                after = replace(after, later_times=before.later_times)
        if not after.recurs:  # A plugin that takes a repeat off may never have heard of its exceptions.
            after = replace(after, skipped=(), moved=())
        # A repeat's progress keeps the revision, so that the buttons of its other rings stay good.
        if not differs_only_in_rings(before, after):
            after = replace(after, revision=before.revision + 1)
        check_storable(after, before)
        until = after.snoozed_until if after.snoozed_until != before.snoozed_until else None
        self._note(TodoEdit(_choose_verb(before, after), before, after, until), before.id)
        return after

    def delete(self, todo: Todo) -> None:
        self._note(TodoEdit("delete", todo), todo.id)

    def restore(self, todo: Todo) -> None:
        self._note(TodoEdit("restore", todo), todo.id)

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        self._note(TodoEdit("snooze", todo, until=until), todo.id)

    def rename_list(self, list: TodoList, name: str) -> None:
        if not _is_line(name, LONGEST_LIST_NAME):
            raise Refused(f"A list's name must be one line of up to {LONGEST_LIST_NAME} characters.")
        self._note(ListEdit("rename_list", list, name), list.id)

    def delete_list(self, list: TodoList) -> None:
        self._note(ListEdit("delete_list", list, list.name), list.id)

    def restore_list(self, list: TodoList) -> None:
        self._note(ListEdit("restore_list", list, list.name), list.id)

    def _note(self, write: Write, id: str) -> None:
        is_list = isinstance(write, ListEdit)
        ids, most, kind = (self._list_ids, MOST_LISTS, "list") if is_list else (self._todo_ids, MOST_TODOS, "todo")
        if id in ids:  # This is a mistake in the plugin, so it also fails the author's test.
            raise AssertionError(f"One proposal writes each {kind} once.")
        if len(ids) == most:
            raise Refused(f"One approval can cover up to {most} {kind}s.")
        ids.add(id)
        self.writes.append(write)


class ReminderWriter:
    """The `OwnReminders` of one try."""

    def __init__(self, writer: TodoWriter) -> None:
        self._writer = writer

    def add(self, reminder: Todo) -> str:
        return self._writer.add(reminder)


def writing_services(writer: TodoWriter) -> dict[str, object]:
    """Return the host services that write through this writer, by their names."""
    return {"OwnTodos": writer, "OwnReminders": ReminderWriter(writer), "TodoEditor": writer, "HandOvers": writer}


def with_details(todo: Todo, source: Todo, names: Iterable[str] = DETAILS) -> Todo:
    """Return the todo with these details of `source`."""
    details: dict[str, Any] = {name: getattr(source, name) for name in names}
    return replace(todo, **details)


def differs_only_in_rings(before: Todo, after: Todo) -> bool:
    """Return whether the two are the same, apart from their next and last rings."""
    return after.with_rings(None, None) == before.with_rings(None, None)


def check_storable(todo: Todo, before: Todo | None = None) -> None:
    """Raise Refused unless the todo can be stored and the timers can read it.

    A date beyond the horizon passes only if the todo had it `before`.
    """
    had = {before.date, before.rings_on, before.rang_on} if before else set()
    if not all(is_within_horizon(day) for day in {todo.date, todo.rings_on, todo.rang_on} - had if day):
        raise Refused(f"A todo's date must lie in the years {FIRST_DAY.year} to {LAST_DAY.year}.")
    try:
        ZoneInfo(todo.timezone)
        is_sound = (todo.repeat is None or repeats.normalize(todo.repeat) == todo.repeat) and _has_sound_series(todo)
    except (KeyError, ValueError, OSError):
        is_sound = False
    has_its_date = todo.date is not None or (todo.time is None and todo.repeat is None)
    if not (is_sound and has_its_date and _has_storable_texts(todo, before)):
        raise Refused("The plugin made a todo that cannot be stored.")


def _has_sound_series(todo: Todo) -> bool:
    """Return whether its later times and its exceptions are in order, within their limits, and without a zone."""
    if not (todo.later_times or todo.skipped or todo.moved):
        return True
    times, exceptions = todo.series.times, [*todo.skipped, *todo.moved]
    return (
        todo.recurs
        and (todo.time is not None or not todo.later_times)
        and len(times) <= repeats.MOST_TIMES
        and len(exceptions) <= MOST_EXCEPTIONS
        and not any(each.tzinfo for each in times)
        and all(is_within_horizon(each.date()) and not each.tzinfo for each in exceptions)
        and list(times) == sorted(set(times))
        and list(todo.moved) == sorted(set(todo.moved))
    )


def _has_storable_texts(todo: Todo, before: Todo | None) -> bool:
    """Return whether its description, list and note fit, and show all that they hold. Unchanged ones always pass."""
    for name, longest in (("description", LONGEST_DESCRIPTION), ("list", LONGEST_LIST_NAME), ("note", LONGEST_NOTE)):
        text = getattr(todo, name)
        if text is None or text == getattr(before, name, None):
            continue
        if not _is_line(text.replace("\n", " ") if name == "note" else text, longest):
            return False
    return True


def _is_line(text: str, longest: int) -> bool:
    return 1 <= len(text) <= longest and not hidden_character(text)


def _choose_verb(before: Todo, after: Todo) -> Verb:
    if differs_only_in_rings(before, after):
        return "advance" if before.due_at and after.due_at and after.due_at > before.due_at else "reschedule"
    reworded = replace(with_details(before, after), description=after.description, revision=after.revision)
    return "save" if after == reworded else "reschedule"
