"""Changes the words, the schedule, the list, the note or the mark of todos."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, ValidationInfo

from sayso import (
    UNSET,
    Clock,
    DueDay,
    Found,
    LaterTimes,
    Line,
    ListName,
    Person,
    Preview,
    Receipt,
    Refused,
    Removable,
    Repeat,
    Text,
    Todo,
    TodoEditor,
    TodoReader,
    Unclear,
    ask,
    choose_list,
    list_title,
    shorten,
    show_day,
)
from sayso_plugins.agenda.choosing import Choosing
from sayso_plugins.agenda.numbers import write_numbers
from sayso_plugins.agenda.rescheduling import Rescheduling
from sayso_plugins.agenda.sharing import check_move, name_other_readers, with_shared_lists
from sayso_plugins.agenda.targets import Edit, Target, is_single, todos_of
from sayso_plugins.agenda.undoing import undo_change
from sayso_plugins.agenda.wording import NONE, name_as_they_stand, show_value, write_preview, write_receipt

LONGEST_NOTE = 4000
TODAY = "today"
"""What a button gives as the date if it means the day on which it is tapped."""


def _today(value: object, info: ValidationInfo) -> object:
    return info.context.today.isoformat() if value == TODAY and info.context else value


NewDay = Annotated[DueDay, BeforeValidator(_today)]


class ProposeChange(Choosing):
    """Change saved todos. Give only what changes. A time makes a reminder."""

    success = "Todo changed"

    description: Line | None = ask("What should it say?", default=None, max_length=500)
    date: Removable[NewDay] = ask("For which date?", default=None)
    time: Removable[Clock] = ask("At what time?", default=None)
    later_times: Removable[LaterTimes] = ask("At which later times?", default=None, min_length=1)
    repeat: Removable[Repeat] = ask("How often should it repeat?", default=None)
    list: Removable[ListName] = ask("On which list?", default=None)
    note: Removable[Text] = ask("What should its note say?", default=None, max_length=LONGEST_NOTE)
    add_to_note: Text | None = ask(
        "What should I add to its note?",
        default=None,
        max_length=LONGEST_NOTE,
        description="Keeps the note, unlike note.",
    )
    important: bool | None = None

    def resolve(self, person: Person, todos: TodoReader) -> Found[Target]:
        if self.add_to_note:
            return self._resolve_addition(self.add_to_note, person, todos)
        if not isinstance(self.list, str):
            found = super().resolve(person, todos)
            if self.list is UNSET:
                check_move(todos_of(found.target), None, todos)
                return found
            names = {todo.list for todo in todos_of(found.target) if todo.list}
            return Found(with_shared_lists(found.target, names, todos.lists() if names else ()), found.input)
        # The list comes first, since which todos would change depends on it.
        lists = todos.lists()
        name = choose_list(self.list, [each.name for each in lists], field="list", may_be_new=True)
        found = Choosing.resolve(self.model_copy(update={"list": name}), person, todos)
        check_move(todos_of(found.target), list_title(name), todos)
        return Found(with_shared_lists(found.target, {list_title(name)}, lists), found.input | {"list": name})

    def _resolve_addition(self, addition: str, person: Person, todos: TodoReader) -> Found[Target]:
        """Find the todo, and put the whole new note in place of the addition, so that this is what is approved."""
        found = self.model_copy(update={"note": addition, "add_to_note": None}).resolve(person, todos)
        todo, *others = todos_of(found.target)
        if others:
            raise Refused("I can add to only one todo's note at a time.")
        kept = todo.note if self.note is None else self.note
        note = f"{kept}\n{addition}" if isinstance(kept, str) else addition
        if len(note) > LONGEST_NOTE:
            raise Refused(f"A note holds at most {LONGEST_NOTE:,} characters.")
        return Found(found.target, found.input | {"note": note, "add_to_note": None})

    def preview(self, person: Person, target: Target) -> Preview:
        is_timed = any(value not in (None, UNSET) for value in (self.time, self.later_times, self.repeat))
        if is_timed and "reminder" not in person.plugins:
            raise Refused("Reminders are not available to you, so a todo holds a date only.")
        edits, lines = self._plan(person, target)
        lines |= {f"New {name.replace('_', ' ')}": NONE for name, value in self if value is UNSET}
        if isinstance(self.list, str) and any(after and after.list != before.list for before, after in edits):
            lines["New list"] = show_value(self.list)
        lines |= name_other_readers(target)
        if not is_single(target):
            if isinstance(self.note, str):
                lines["New note"] = show_value(self.note)
            if isinstance(self.date, datetime.date) and not self.repeat and any(edit.before.repeat for edit in edits):
                lines["Repeats"] = f"Only the occurrence that is due moves, to {show_day(self.date)}. The rule stays."
        rings = [ring for before, after in edits if after and (ring := after.rings_at) and ring != before.rings_at]
        return replace(write_preview("Change", person, target, edits, lines), lapses_at=min(rings, default=None))

    def execute(self, person: Person, target: Target, todos: TodoEditor) -> Receipt:
        edits, _ = self._plan(person, target)
        saved = [todos.save(before, after, may_clear=True) for before, after in edits if after]
        undo = undo_change(saved, [edit.before for edit in edits])
        return write_receipt("change", target, saved, undo, name_as_they_stand(person, saved) | self._details())

    def _details(self) -> dict[str, str]:
        """Return the result's lines about a new mark or note, and about a list or note that was taken off."""
        lines = {}
        if self.list is UNSET:
            lines["List"] = NONE
        if self.important is not None:
            lines["Important"] = "Yes" if self.important else "No"
        if self.note is UNSET:
            lines["Note"] = NONE
        elif self.note:
            lines["Note"] = show_value(shorten(self.note, 200))
        return lines

    def _affects(self, person: Person, todo: Todo) -> bool:
        try:
            self._changed(person, todo, is_alone=False)
        except (Unclear, Refused):
            return False
        return True

    def _plan(self, person: Person, target: Target) -> tuple[Sequence[Edit], dict[str, str]]:
        """Return the todos that change, and lines about those that cannot. If none can, ask or refuse as for one."""
        if self.description and len(todos_of(target)) > 1:
            raise Refused("I can give new words to only one todo at a time.")
        edits, obstacles = [], {}
        for todo in todos_of(target):
            try:
                edits.append(Edit(todo, self._changed(person, todo, is_alone=is_single(target))))
            except (Unclear, Refused) as obstacle:
                obstacles[todo.number] = obstacle
        if not edits:
            # "That changes nothing" is given only if there is no other reason.
            raise min(obstacles.values(), key=lambda obstacle: isinstance(obstacle, Unchanged))
        return edits, {"Left alone": _explain(obstacles)} if obstacles else {}

    def _changed(self, person: Person, todo: Todo, *, is_alone: bool) -> Todo:
        """Return the todo as this change would leave it, or raise why it cannot be made."""
        later_times = () if self.later_times is UNSET else self.later_times
        rescheduling = Rescheduling(self.date, self.time, later_times, self.repeat)
        after = rescheduling.apply(todo, person, is_alone=is_alone)
        if (zone := todo.adders_timezone) and after.time and after.recurs:  # It rings on the clock of whoever added it.
            adder = replace(person, timezone=zone, now=person.now.astimezone(ZoneInfo(zone)))
            after = rescheduling.apply(todo, adder, is_alone=is_alone)
        after = replace(
            after,
            description=self.description or todo.description,
            list=None if self.list is UNSET else list_title(self.list) if self.list else todo.list,
            note=None if self.note is UNSET else self.note or todo.note,
            important=todo.important if self.important is None else self.important,
        )
        if after in (todo, todo.seen_from(person.timezone)):
            raise Unchanged("That changes nothing. Tell me the new words, date, time, repeat, list, note or mark.")
        return after


class Unchanged(Refused):
    """Raised when a todo is already as it was asked to be."""


def _explain(obstacles: dict[int, Unclear | Refused]) -> str:
    """Return a line for each reason why todos are left alone, with their numbers."""
    numbers = defaultdict(list)
    for number, obstacle in obstacles.items():
        numbers["Nothing would change." if isinstance(obstacle, Unchanged) else str(obstacle)].append(number)
    return "\n".join(f"{write_numbers(those)}: {reason}" for reason, those in numbers.items())
