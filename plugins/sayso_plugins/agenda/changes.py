"""The proposals about one saved todo."""

import datetime
import re
from dataclasses import replace
from typing import Annotated, ClassVar, Final, Literal

from pydantic import BeforeValidator

from sayso import (
    Clock,
    DueDay,
    Found,
    Line,
    Operation,
    Person,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Repeat,
    Todo,
    TodoEditor,
    TodoReader,
    Unclear,
    ask,
    describe_repeat,
    shorten,
)
from sayso_plugins.agenda.lists import search_words, shortcut

MOST_CHOICES = 6
Reference = Annotated[Line, BeforeValidator(lambda value: str(value) if type(value) is int else value)]
NONE: Final = "none"


def _none(value: object) -> object:
    """Accept only the word that removes a time or a repeat."""
    if value != NONE:  # Any other error would overrule the question that the field's own type asks.
        raise Unclear
    return value


Removed = Annotated[Literal["none"], BeforeValidator(_none)]


class AboutTodo(Proposal):
    # The base of these proposals, which finds the todo. It has no docstring, since an action's goes to the model.
    permission = "todo:update:self"
    operation: ClassVar[Operation] = "update"
    among_done: ClassVar[bool | None] = False  # Whether the todo must be done, or open. None takes either.

    todo: Reference = ask("Which todo? Give its number or a few of its words.", max_length=500)

    def resolve(self, todos: TodoReader) -> Found[Todo]:
        number = re.fullmatch("(#?)([0-9]{1,9})", self.todo)
        if number and (todo := todos.get(int(number[2]))):
            if self.among_done not in (None, todo.done):
                raise Refused(f"#{todo.number} is already {'done' if todo.done else 'open'}.")
            return Found(todo, {"todo": f"#{todo.number}"})
        found, total = todos.search(words=search_words(self.todo), done=bool(self.among_done), limit=MOST_CHOICES)
        if not found and self.among_done is None:
            found, total = todos.search(words=search_words(self.todo), done=True, limit=MOST_CHOICES)
        if not found or (number and number[1]):
            raise Refused(f"I found no such {'finished ' if self.among_done else ''}todo. /list shows the open ones.")
        if total > 1:
            choices = {f"#{todo.number} {shorten(todo.description, 30)}": f"#{todo.number}" for todo in found}
            advice = " Tap it, or give more of its words." if total > MOST_CHOICES else ""
            raise Unclear(f"{total} todos match.{advice} Which one?", field="todo", choices=choices)
        return Found(found[0], {"todo": f"#{found[0].number}"})


class ProposeComplete(AboutTodo):
    """Mark a todo as done."""

    success = "Todo completed"
    command = "done"

    def preview(self, person: Person, target: Todo) -> Preview:
        return Preview("Completion", _changes(person, target, target.completed(person.now)))

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        after = todos.save(target, target.completed(person.now))
        # Undoing goes back to the day that was due.
        undo = shortcut("Undo", "propose_reopen", replace(after, rings_on=target.rings_on, rang_on=target.rang_on))
        return Receipt(_named(after) | ({} if after.done else {"Next": after.when}), target.id, [undo])


class ProposeReopen(AboutTodo):
    """Make a finished todo open again."""

    success = "Todo reopened"
    among_done = True

    def preview(self, person: Person, target: Todo) -> Preview:
        return Preview("Reopening", _changes(person, target, target.reopened(person.now)))

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        after = todos.save(target, target.reopened(person.now))
        return Receipt(_named(after) | _due(person, after), target.id)


class ProposeChange(AboutTodo):
    """Change a saved todo. Give only what changes. A time makes it a reminder. "none" removes a time or a repeat."""

    success = "Todo changed"

    description: Line | None = ask("What should it say?", default=None, max_length=500)
    date: DueDay | None = ask("For which date?", default=None)
    time: Clock | Removed | None = ask("At what time?", default=None)
    repeat: Repeat | Removed | None = ask("How often should it repeat?", default=None)

    def preview(self, person: Person, target: Todo) -> Preview:
        after = self._changed(person, target)
        if {self.time, self.repeat} - {None, NONE} and "reminder" not in person.plugins:
            raise Refused("Reminders are not available to you, so a todo holds a date only.")
        if after.repeat and not after.time:
            raise Unclear("A repeat needs a time.", field="time")
        if after.repeat and self.date and not self.repeat and ("COUNT" in after.repeat or after.due != self.date):
            raise _how_often(after.repeat, target, self.date)
        if after.repeat and self.repeat and not after.rings_on:
            raise Unclear("That would never ring.", field="repeat")
        if after.time and (self.date or self.time) and not after.rings_on:
            raise Unclear("That time has already passed.", field="date")
        if after in (target, target.seen_from(person.timezone)):
            raise Refused("That changes nothing. Tell me its new words, date, time or repeat.")
        removed = {f"New {name}": NONE for name in ("time", "repeat") if getattr(self, name) == NONE}
        return Preview("Change", _changes(person, target, after) | removed)

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        after = todos.save(target, self._changed(person, target))
        return Receipt(_named(after) | _due(person, after), target.id)

    def _changed(self, person: Person, todo: Todo) -> Todo:
        """Return the todo as this change would leave it."""
        if self.date or self.time or self.repeat not in (None, NONE):  # They mean the day and time that they see.
            todo = todo.seen_from(person.timezone)
        after = replace(todo, description=self.description or todo.description)
        if self.time == NONE or (self.repeat == NONE and todo.repeat):  # What is due stays due, for the last time.
            rings_on = todo.rings_on if todo.rings_on == todo.due else None
            after = replace(after, date=todo.due, repeat=None, rings_on=rings_on)
        if self.time == NONE:
            after = replace(after, time=None, rings_on=None, rang_on=None)
        time, rule = None if self.time == NONE else self.time, None if self.repeat == NONE else self.repeat
        if not (self.date or time or rule):
            return after
        since = self.date or todo.due  # A day that is done stays done.
        after = replace(after, time=time or after.time, timezone=person.timezone, rings_on=None, rang_on=None)
        if not rule:
            return replace(after, date=self.date or after.date).scheduled(person.now, since)
        # "Every Friday" takes over at once. "Every other week" has no day of its own, and counts from the one due.
        at_once = todo.repeat and ("BY" in rule or rule.startswith("FREQ=DAILY")) and "INTERVAL" not in rule
        # Days that the old rule has, and that are done or lie before its start, stay out.
        skips_days = replace(todo, date=person.today).begun(person.now).due < todo.due
        start = self.date or (person.today if at_once and not skips_days else todo.due)
        return replace(after, date=start, repeat=rule).begun(person.now)


class ProposeDelete(AboutTodo):
    """Delete a todo for good."""

    success = "Todo deleted"
    operation = "delete"
    among_done = None

    def preview(self, person: Person, target: Todo) -> Preview:
        return Preview("Deletion", _named(target) | _due(person, target) | {"After": "Deleted for good"})

    def execute(self, target: Todo, todos: TodoEditor) -> Receipt:
        todos.delete(target)
        return Receipt(_named(target), target.id)


def _how_often(rule: str, todo: Todo, day: datetime.date) -> Unclear:
    """Return the question of how it should repeat, since a repeat cannot move to a day that its rule lacks."""
    moved = ";".join(part for part in rule.split(";") if not part.startswith("BY"))
    words = describe_repeat(moved, day)
    choices = {words[0].upper() + words[1:]: moved, "Stop repeating": NONE}
    return Unclear(f"It now repeats {describe_repeat(rule, todo.date)}.", field="repeat", choices=choices)


def _named(todo: Todo) -> dict[str, str]:
    return {"Task": f"#{todo.number} {todo.description}"}


def _due(person: Person, todo: Todo) -> dict[str, str]:
    return {"Due": todo.seen_from(person.timezone).when}


def _changes(person: Person, before: Todo, after: Todo) -> dict[str, str]:
    """Return the lines of a preview that shows how the todo changes."""
    before, after = before.seen_from(person.timezone), after.seen_from(person.timezone)
    lines = _named(before)
    if after.description != before.description:
        lines["New task"] = after.description
    if after.done != before.done:
        return lines | {"Due": before.when, "Status": "Todo → Done" if after.done else "Done → Todo"}
    zone = f" ({after.timezone})" if after.time else ""
    return lines | {"Due": before.when} | ({"New due": after.when + zone} if after.when != before.when else {})
