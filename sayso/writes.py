"""How a plugin's write to a todo is built and checked, for the executor and `sayso.testing` alike.

Nothing here stores anything: the write is only noted, to be stored with the action's result. Plugins do not use this
module.
"""

import datetime
from dataclasses import dataclass, replace
from typing import Literal
from zoneinfo import ZoneInfo

from sayso import repeats
from sayso.errors import Refused
from sayso.horizon import FIRST_DAY, LAST_DAY, is_within_horizon
from sayso.text import hidden_character
from sayso.todos import Todo

Verb = Literal["save", "advance", "reschedule", "snooze", "delete"]
"""The kind of an edit. Three of them save the todo, and differ in what becomes of its rings:

- "save" gives it a new description, and leaves the rings as they stand.
- "advance" moves a repeat on from the day that was due.
- "reschedule" is any other change, and replaces the rings.
"""


@dataclass(frozen=True)
class TodoEdit:
    """A change to a todo that exists."""

    verb: Verb
    before: Todo
    """The todo as the plugin read it."""
    after: Todo | None = None
    """The todo as it is to be saved. A snooze and a deletion have none."""
    until: datetime.datetime | None = None
    """The end of a snooze."""

    @property
    def rests_on_rings(self) -> bool:
        """Whether it was worked out from where a repeat's rings stood, so that a ring since then is a conflict.

        The revision cannot tell, because a ring does not raise it.
        """
        if self.verb != "reschedule" or self.after is None or not self.before.repeat:
            return False
        return self.before.done == self.after.done and not differs_only_in_rings(self.before, self.after)


class TodoWriter:
    """The `OwnTodos`, `OwnReminders` and `TodoEditor` of one try. It notes the one write that the try may make."""

    def __init__(self, new_id: str, timezone: str) -> None:
        self.new_id, self._timezone = new_id, timezone
        self.added: Todo | None = None
        self.edit: TodoEdit | None = None

    def create(self, description: str, date: datetime.date) -> str:
        return self.add(Todo(description, date, self._timezone))

    def add(self, reminder: Todo) -> str:
        self._check_is_first()
        check_storable(reminder)
        self.added = reminder
        return self.new_id

    def save(self, before: Todo, after: Todo) -> Todo:
        # A repeat's progress keeps the revision, so that the buttons of its other rings stay good.
        if not differs_only_in_rings(before, after):
            after = replace(after, revision=before.revision + 1)
        check_storable(after, before)
        self._note(TodoEdit(_choose_verb(before, after), before, after))
        return after

    def delete(self, todo: Todo) -> None:
        self._note(TodoEdit("delete", todo))

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        self._note(TodoEdit("snooze", todo, until=until))

    def _note(self, edit: TodoEdit) -> None:
        self._check_is_first()
        self.edit = edit

    def _check_is_first(self) -> None:
        if self.added or self.edit:  # This is a mistake in the plugin, so it also fails the author's test.
            raise AssertionError("One proposal makes one write.")


def differs_only_in_rings(before: Todo, after: Todo) -> bool:
    """Return whether the two are the same, apart from the days of their next and last rings."""
    return replace(after, rings_on=None, rang_on=None) == replace(before, rings_on=None, rang_on=None)


def check_storable(todo: Todo, before: Todo | None = None) -> None:
    """Raise Refused unless the todo can be stored and the timers can read it.

    A date beyond the horizon passes only if the todo had it `before`.
    """
    had = {before.date, before.rings_on, before.rang_on} if before else set()
    if not all(is_within_horizon(day) for day in {todo.date, todo.rings_on, todo.rang_on} - had if day):
        raise Refused(f"A todo's date must lie in the years {FIRST_DAY.year} to {LAST_DAY.year}.")
    try:
        ZoneInfo(todo.timezone)
        is_sound = todo.repeat is None or (todo.time is not None and repeats.normalize(todo.repeat) == todo.repeat)
    except (KeyError, ValueError, OSError):
        is_sound = False
    if not is_sound or not 1 <= len(todo.description) <= 500 or hidden_character(todo.description):
        raise Refused("The plugin made a todo that cannot be stored.")


def _choose_verb(before: Todo, after: Todo) -> Verb:
    if differs_only_in_rings(before, after) and after.due > before.due:
        return "advance"
    renamed = replace(before, description=after.description, revision=after.revision)
    return "save" if after == renamed and after.description != before.description else "reschedule"
