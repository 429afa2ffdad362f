"""Finds todos, and shows them."""

import datetime
from dataclasses import replace

from pydantic import Field

from sayso import (
    Answer,
    Day,
    Line,
    Person,
    Read,
    Shortcut,
    Todo,
    TodoReader,
    ask,
    shorten,
)

# The words shown for each key of `Todo.group`.
HEADINGS = {"Overdue": "Overdue", "Today": "Today", "Later": "Later"}
PAGE = 10
FILLER = {"a", "an", "the", "my", "to", "todo", "task", "reminder", "one", "about"}


class List(Read):
    """List todos, optionally by words, or due between two days. done: finished ones instead."""

    permission = "todo:read:self"
    command = "list"

    text: Line | None = Field(default=None, max_length=100)
    start: Day | None = ask("For which day?", default=None, alias="from")
    to: Day | None = ask("Until which day?", default=None)
    done: bool | None = None
    page: int | None = Field(default=None, ge=1, le=100_000)

    def answer(self, person: Person, todos: TodoReader) -> Answer:
        skip = PAGE * ((self.page or 1) - 1)
        found, total = todos.search(
            words=search_words(self.text or ""),
            start=self.start,
            end=self.to,
            done=bool(self.done),
            skip=skip,
            limit=PAGE,
        )
        query = self.model_dump(mode="json", exclude_none=True)
        repeats = [] if self.done or skip else self._repeats(person, todos)
        if not found:
            return Answer("Your todos", repeats) if repeats else Answer("", text=self._nothing(person))
        more = [Shortcut("More", "list", query | {"page": (self.page or 1) + 1})] if skip + PAGE < total else []
        title = "Finished todos" if self.done else "Your todos"
        title += f" ({skip + 1}-{skip + len(found)} of {total})" if total > PAGE else ""
        listing = _listing(title, found, person, more)
        return replace(listing, lines=[*listing.lines, *repeats])

    def _repeats(self, person: Person, todos: TodoReader) -> list[tuple[str, str]]:
        """Return lines for the repeats that ring on the days asked for, but are due before them.

        They get no Done button, which would complete the earlier day.
        """
        if not self.start:
            return []
        words, eve = search_words(self.text or ""), self.start - datetime.timedelta(1)
        earlier, total = todos.search(words=words, end=eve, limit=100)
        if total > len(earlier):
            earlier, _ = todos.search(words=words, end=eve, limit=total)
        rings = [(next(todo.rings(person.now, self.start), None), todo) for todo in earlier if todo.repeat]
        due = [
            replace(todo, rang_on=day, repeat=None, snoozed_until=None)
            for day, todo in rings
            if day and day <= (self.to or day)
        ]
        lines = [_line(todo, person) for todo in sorted(due, key=lambda todo: (todo.due, todo.time))]
        more = [(f"and {len(lines) - PAGE} more", "")] if len(lines) > PAGE else []
        return [("Repeating", ""), *lines[:PAGE], *more] if lines else []

    def _nothing(self, person: Person) -> str:
        """Return the sentence that says that no todo was found."""
        if self.text or self.page or (self.done and (self.start or self.to)):
            return "No todos match that."
        if self.to and not self.start and self.to == person.today - datetime.timedelta(1):
            return "Nothing is overdue."
        if self.start or self.to:
            return "Nothing is due then."
        return f"You have no {'finished' if self.done else 'open'} todos."


class Digest(Read):
    """What is due today or overdue."""

    permission = "todo:read:self"
    hidden = True
    trigger = "daily"

    def answer(self, person: Person, todos: TodoReader) -> Answer | None:
        found, total = todos.search(end=person.today, limit=PAGE)
        more = [Shortcut("More", "list", {"to": person.today.isoformat(), "page": 2})] if total > PAGE else []
        return _listing(f"Your day: {total} to do", found, person, more) if found else None


def search_words(text: str) -> list[str]:
    """Return the words to search for, without fillers unless there is nothing else."""
    words = text.split()
    return ([word for word in words if word.lower() not in FILLER] or words)[:12]


def shortcut(label: str, action: str, todo: Todo) -> Shortcut:
    """Return a button that applies the action to this todo."""
    return Shortcut(label, action, {"todo": f"#{todo.number}"}, todo)


def _listing(title: str, todos: list[Todo], person: Person, more: list[Shortcut]) -> Answer:
    lines: list[tuple[str, str]] = []
    begun = set()
    for todo in todos:
        group = todo.seen_from(person.timezone).group(person.today)
        if not todo.done and group not in begun:
            begun.add(group)
            lines.append((HEADINGS[group], ""))
        lines.append(_line(todo, person))
    verb, action = ("Reopen", "propose_reopen") if todos[0].done else ("Done", "propose_complete")
    return Answer(title, lines, shortcuts=[*(shortcut(f"{verb} #{t.number}", action, t) for t in todos), *more])


def _line(todo: Todo, person: Person) -> tuple[str, str]:
    return f"#{todo.number} {_briefly(todo.seen_from(person.timezone), person)}".strip(), shorten(todo.description, 200)


def _briefly(todo: Todo, person: Person) -> str:
    """Return when the todo is due, with a note if it repeats or is snoozed."""
    notes = ["repeats"] if todo.repeat else []
    if todo.snoozed_until and not todo.done:
        until = todo.snoozed_until.astimezone(person.now.tzinfo)
        notes.append(f"snoozed until {_day_and_time(until.date(), until.time(), person.today)}")
    when = _day_and_time(todo.due, todo.time, person.today)
    return f"{when} ({', '.join(notes)})" if notes else when


def _day_and_time(day: datetime.date, time: datetime.time | None, today: datetime.date) -> str:
    """Return a short form such as "Mon 4 Jan 09:00", which leaves out today and the present year."""
    year = "" if day.year == today.year else f" {day.year}"
    named = "" if day == today else f"{day:%a} {day.day} {day:%b}{year}"
    return f"{named} {time:%H:%M}".strip() if time else named
