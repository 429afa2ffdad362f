"""Lists the person's todos, and completes, reopens, changes and deletes them."""

import datetime
import re
from dataclasses import replace
from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from sayso import (
    Answer,
    Clock,
    Day,
    DueDay,
    Found,
    Line,
    Operation,
    Person,
    Preview,
    Proposal,
    Read,
    Receipt,
    Refused,
    Shortcut,
    Todo,
    TodoEditor,
    TodoReader,
    Unclear,
    ask,
    define_plugin,
    shorten,
)

PAGE = 10
MOST_CHOICES = 6
FILLER = {"a", "an", "the", "my", "to", "todo", "task", "reminder", "one", "about"}
Reference = Annotated[Line, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class List(Read):
    """List todos, optionally by words, or due between two days. done: finished ones instead."""

    permission = "todo:read:self"
    command = "list"

    text: Line | None = Field(default=None, max_length=100)
    start: Day | None = Field(default=None, alias="from")
    to: Day | None = None
    done: bool | None = None
    page: int | None = Field(default=None, ge=1, le=100_000)

    def answer(self, person: Person, todos: TodoReader) -> Answer:
        skip = PAGE * ((self.page or 1) - 1)
        found, total = todos.search(
            words=_words(self.text or ""), start=self.start, end=self.to, done=bool(self.done), skip=skip, limit=PAGE
        )
        query = self.model_dump(mode="json", exclude_none=True)
        if not found:
            return Answer("", text="No todos match that." if query else "You have no open todos.")
        more = [Shortcut("More", "list", query | {"page": (self.page or 1) + 1})] if skip + PAGE < total else []
        title = "Finished todos" if self.done else "Your todos"
        return _listing(
            f"{title} ({skip + 1}-{skip + len(found)} of {total})" if total > PAGE else title, found, person, more
        )


class Digest(Read):
    """What is due today or overdue."""

    permission = "todo:read:self"
    hidden = True
    trigger = "daily"

    def answer(self, person: Person, todos: TodoReader) -> Answer | None:
        found, total = todos.search(end=person.today, limit=PAGE)
        more = [Shortcut("More", "list", {"to": person.today.isoformat(), "page": 2})] if total > PAGE else []
        return _listing(f"Your day: {total} to do", found, person, more) if found else None


class AboutTodo(Proposal):
    permission = "todo:update:self"
    operation: ClassVar[Operation] = "update"
    among_done: ClassVar[bool | None] = False

    todo: Reference = ask("Which todo? Give its number or a few of its words.", max_length=500)

    def resolve(self, todos: TodoReader) -> Found[Todo]:
        number = re.fullmatch("(#?)([0-9]{1,9})", self.todo)
        if number and (todo := todos.get(int(number[2]))):
            if self.among_done not in (None, todo.done):
                raise Refused(f"#{todo.number} is already {'done' if todo.done else 'open'}.")
            return Found(todo, {"todo": f"#{todo.number}"})
        found, total = todos.search(words=_words(self.todo), done=bool(self.among_done), limit=MOST_CHOICES)
        if not found and self.among_done is None:
            found, total = todos.search(words=_words(self.todo), done=True, limit=MOST_CHOICES)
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
        return Preview("Completion", _changes(target, target.completed(person.now)))

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        after = todos.save(target, target.completed(person.now))
        # Undoing goes back to the day that was due.
        undo = _shortcut("Undo", "propose_reopen", replace(after, rings_on=target.rings_on, rang_on=target.rang_on))
        return Receipt(_named(after) | ({} if after.done else {"Next": after.when}), target.id, [undo])


class ProposeReopen(AboutTodo):
    """Make a finished todo open again."""

    success = "Todo reopened"
    among_done = True

    def preview(self, person: Person, target: Todo) -> Preview:
        return Preview("Reopening", _changes(target, target.reopened(person.now)))

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        after = todos.save(target, target.reopened(person.now))
        return Receipt(_named(after) | {"Due": after.when}, target.id)


class ProposeChange(AboutTodo):
    """Change a saved todo's description, date or time. Give only what changes. A time makes it a reminder."""

    success = "Todo changed"

    description: Line | None = ask("What should it say?", default=None, max_length=500)
    date: DueDay | None = ask("For which date?", default=None)
    time: Clock | None = ask("At what time?", default=None)

    def preview(self, person: Person, target: Todo) -> Preview:
        after = self._changed(person, target)
        if self.time and "reminder" not in person.plugins:
            raise Refused("Reminders are not available to you, so a todo holds a date only.")
        if after.time and (self.date or self.time) and not after.rings_on:
            raise Unclear("That time has already passed.", field="date")
        if self.date and target.repeat and ("COUNT" in target.repeat or after.due != self.date):
            raise Refused("Its repeat cannot be moved to that day. Delete it, and set a new one.")
        if after == target:
            raise Refused("That changes nothing. Tell me its new words, date or time.")
        return Preview("Change", _changes(target, after))

    def execute(self, person: Person, target: Todo, todos: TodoEditor) -> Receipt:
        after = todos.save(target, self._changed(person, target))
        return Receipt(_named(after) | {"Due": after.when}, target.id)

    def _changed(self, person: Person, todo: Todo) -> Todo:
        after = replace(todo, description=self.description or todo.description)
        if not (self.date or self.time):
            return after
        after = replace(after, date=self.date or todo.date, time=self.time or todo.time, timezone=person.timezone)
        return replace(after, rings_on=None, rang_on=None).scheduled(
            person.now, self.date or min(todo.due, person.today)
        )


class ProposeDelete(AboutTodo):
    """Delete a todo for good, or stop a repeating reminder."""

    success = "Todo deleted"
    operation = "delete"
    among_done = None

    def preview(self, target: Todo) -> Preview:
        return Preview("Deletion", _named(target) | {"Due": target.when, "After": "Deleted for good"})

    def execute(self, target: Todo, todos: TodoEditor) -> Receipt:
        todos.delete(target)
        return Receipt(_named(target), target.id)


def _words(text: str) -> list[str]:
    words = text.split()
    return ([word for word in words if word.lower() not in FILLER] or words)[:12]


def _named(todo: Todo) -> dict[str, str]:
    return {"Task": f"#{todo.number} {todo.description}"}


def _changes(before: Todo, after: Todo) -> dict[str, str]:
    lines = _named(before)
    if after.description != before.description:
        lines["New task"] = after.description
    if after.done != before.done:
        return lines | {"Due": before.when, "Status": "Todo → Done" if after.done else "Done → Todo"}
    zone = f" ({after.timezone})" if after.time else ""
    if after.time and after.timezone != before.timezone:
        return lines | {"Due": f"{before.when} ({before.timezone})", "New due": after.when + zone}
    return lines | {"Due": before.when} | ({"New due": after.when + zone} if after.when != before.when else {})


def _shortcut(label: str, action: str, todo: Todo) -> Shortcut:
    return Shortcut(label, action, {"todo": f"#{todo.number}"}, todo)


def _listing(title: str, todos: list[Todo], person: Person, more: list[Shortcut]) -> Answer:
    lines: list[tuple[str, str]] = []
    for todo in todos:
        heading = "Overdue" if todo.due < person.today else "Today" if todo.due == person.today else "Later"
        if not todo.done and (heading, "") not in lines:
            lines.append((heading, ""))
        lines.append((f"#{todo.number} {_briefly(todo, person)}".strip(), shorten(todo.description, 200)))
    verb, action = ("Reopen", "propose_reopen") if todos[0].done else ("Done", "propose_complete")
    return Answer(title, lines, shortcuts=[*(_shortcut(f"{verb} #{t.number}", action, t) for t in todos), *more])


def _briefly(todo: Todo, person: Person) -> str:
    due: datetime.date = todo.due
    day = (
        "" if due == person.today else f"{due:%a} {due.day} {due:%b}" + f" {due.year}" * (due.year != person.today.year)
    )
    zone = f" {todo.timezone} time" * (todo.timezone != person.timezone)
    return " ".join(filter(None, [day, f"{todo.time:%H:%M}{zone}" if todo.time else "", todo.repeat and "(repeats)"]))


plugin = define_plugin(
    id="agenda",
    version="1.0.0",
    display_name="Agenda",
    summary="List, complete, reopen, change or delete saved todos and reminders.",
    activation_hints=["what's due", "done with", "move"],
    examples=["What's due this week?", "Move the dentist to Friday"],
    instructions="""
        todo: the todo's number, or a few distinctive words of it. Sayso finds it, and asks if several match.
        Dates are YYYY-MM-DD and times HH:MM. For what is due by a day, give only "to", so that overdue todos show.
        Example input: {"todo":"dentist","date":"2030-01-18"}
    """,
    actions=[List, ProposeComplete, ProposeReopen, ProposeChange, ProposeDelete, Digest],
)
