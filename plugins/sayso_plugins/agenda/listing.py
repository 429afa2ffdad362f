"""Shows todos: those that were asked for, and the digest."""

import datetime
from dataclasses import replace
from typing import Any

from pydantic import Field

from sayso import (
    Answer,
    Day,
    Line,
    ListName,
    Person,
    Read,
    Shortcut,
    Todo,
    TodoReader,
    ask,
    match_list,
    shorten,
    similar_lists,
)
from sayso_plugins.agenda.changing import TODAY
from sayso_plugins.agenda.finding import search_all, search_words
from sayso_plugins.agenda.numbers import read_numbers
from sayso_plugins.agenda.targets import shortcut

PAGE = 10


class List(Read):
    """List todos, optionally due between two days. done: those finished then. text: words, or one's number."""

    permission = "todo:read:self"
    command = "list"

    text: Line | None = Field(default=None, max_length=100)
    start: Day | None = ask("For which day?", default=None, alias="from")
    to: Day | None = ask("Until which day?", default=None)
    done: bool | None = None
    list: ListName | None = ask("Which list?", default=None)
    important: bool | None = None
    undated: bool | None = None
    page: int | None = Field(default=None, ge=1, le=100_000)

    def answer(self, person: Person, todos: TodoReader) -> Answer:
        if todo := self._by_number(todos):
            return _in_full(todo, person)
        query = self.model_dump(mode="json", exclude_none=True)
        filters: dict[str, Any] = {"words": search_words(self.text or ""), "notes": True}
        filters["important"] = self.important or None  # As with the other filters, false asks for nothing.
        if self.list:
            names = [each.name for each in todos.lists()]
            filters["list"] = match_list(self.list, names)
            if not filters["list"]:
                others = [Shortcut(name, "list", query | {"list": name}) for name in similar_lists(self.list, names)]
                return Answer("", text="You have no such list. /lists shows those that you have.", shortcuts=others)
        first, last = ("finished_from", "finished_to") if self.done else ("start", "end")
        days: dict[str, Any] = {first: self.start, last: self.to}
        skip = PAGE * ((self.page or 1) - 1)
        found, total = todos.search(
            **filters,
            **days,
            done=bool(self.done),
            undated="only" if self.undated else True,
            skip=skip,
            limit=PAGE,
        )
        repeats = (
            _repeats(person, todos, filters, self.start, self.to) if self.start and not (self.done or skip) else []
        )
        if not found:
            return Answer("Your todos", repeats) if repeats else Answer("", text=self._explain_none(person))
        if self.text and total == 1 and (found[0].note or found[0].recurs) and not repeats:
            return _in_full(found[0], person)
        more = [Shortcut("More", "list", query | {"page": (self.page or 1) + 1})] if skip + PAGE < total else []
        title = "Finished todos" if self.done else "Your todos"
        title += f" ({skip + 1}-{skip + len(found)} of {total})" if total > PAGE else ""
        listing = _listing(title, found, person, more)
        return replace(listing, lines=[*listing.lines, *repeats])

    def _by_number(self, todos: TodoReader) -> Todo | None:
        """Return the todo whose number the text is, if there is one."""
        spans = read_numbers(self.text or "")
        return todos.get(spans[0][0], undated=True) if sum(map(len, spans)) == 1 else None

    def _explain_none(self, person: Person) -> str:
        """Return the sentence that says that no todo was found."""
        if self.text or self.page or self.list or self.important or self.undated:
            return "No todos match that."
        if self.done and (self.start or self.to):
            return "You finished nothing then."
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
        if any(todo.seen_from(person.timezone).group(person.today) == "Overdue" for todo in found):
            more.append(Shortcut("Move overdue to today", "propose_change", {"overdue": True, "date": TODAY}))
        return _listing(f"Your day: {total} to do", found, person, more) if found else None


def _repeats(
    person: Person, todos: TodoReader, filters: dict[str, Any], start: datetime.date, end: datetime.date | None
) -> list[tuple[str, str]]:
    """Return lines for the repeats that come on the days asked for, but are due before them.

    They get no Done button, which would complete the earlier day.
    """
    earlier = search_all(todos, **filters, end=start - datetime.timedelta(1))
    coming = [(next(todo.coming(person.now, start), None), todo) for todo in earlier if todo.recurs]
    within = sorted(((at, todo) for at, todo in coming if at and at.date() <= (end or at.date())), key=lambda it: it[0])
    lines = [_repeat_line(todo, at, end, person) for at, todo in within[:PAGE]]
    more = [(f"and {len(within) - PAGE} more", "")] if len(within) > PAGE else []
    return [("Repeating", ""), *lines, *more] if lines else []


def _repeat_line(todo: Todo, at: datetime.datetime, end: datetime.date | None, person: Person) -> tuple[str, str]:
    """Return the line for a repeat's first time on the days asked for. It says so if there are more on those days."""
    label, words = _line(replace(todo.with_rings(None, at), repeat=None, later_times=(), snoozed_until=None), person)
    again = next((each for each in todo.coming(person.now, at.date()) if each > at), None)
    return f"{label} and later" if again and again.date() <= (end or again.date()) else label, words


def _listing(title: str, todos: list[Todo], person: Person, more: list[Shortcut]) -> Answer:
    lines: list[tuple[str, str]] = []
    begun = set()
    for todo in todos:
        group = todo.seen_from(person.timezone).group(person.today)
        if not todo.done and group not in begun:
            begun.add(group)
            lines.append((group, ""))
        lines.append(_line(todo, person))
    return Answer(title, lines, shortcuts=[*map(_button, todos), *more])


def _in_full(todo: Todo, person: Person) -> Answer:
    """Return the answer that shows all of one todo."""
    lines = {
        f"#{todo.number}": todo.description,
        "Due": todo.when_for(person.timezone),
        "Snoozed until": _snoozed_until(todo, person),
        "Finished": todo.finished_at and f"{todo.finished_at.astimezone(person.now.tzinfo):%Y-%m-%d %H:%M}",
        "List": todo.list,
        "Added by": todo.added_by,
        "Important": "Yes" if todo.important else None,
        "Note": todo.note,
    }
    shown = [(label, value) for label, value in lines.items() if value]
    return Answer("Finished todo" if todo.done else "Your todo", shown, shortcuts=[_button(todo)])


def _button(todo: Todo) -> Shortcut:
    verb, action = ("Reopen", "propose_reopen") if todo.done else ("Done", "propose_complete")
    return shortcut(f"{verb} #{todo.number}", action, [todo])


def _line(todo: Todo, person: Person) -> tuple[str, str]:
    """Return a todo's line in a list. Its list's name is the person's own words, so that goes into the value."""
    label = " ".join(filter(None, [f"#{todo.number}", *_briefly(todo.seen_from(person.timezone), person)]))
    added = f", added by {todo.added_by}" if todo.added_by else ""
    return label, shorten(todo.description, 200) + (f" [{todo.list}{added}]" if todo.list else "")


def _briefly(todo: Todo, person: Person) -> tuple[str, str]:
    """Return when the todo is due or was finished, and in brackets what else there is to know of it."""
    until = _snoozed_until(todo, person)
    remarks = {"important": todo.important, "repeats": todo.recurs, "moved": todo.due_at in todo.moved}
    remarks |= {f"snoozed until {until}": bool(until), "note": bool(todo.note)}
    if clock := todo.other_clock(person.timezone):
        remarks[f"{clock} time"] = True
    said = ", ".join(remark for remark, holds in remarks.items() if holds)
    if todo.done and todo.finished_at:
        finished = todo.finished_at.astimezone(person.now.tzinfo).date()
        when = f"done {_day_and_time(finished, None, person.today) or 'today'}"
    else:
        when = _day_and_time(todo.due, todo.due_time, person.today) if todo.due else ""
    return when, f"({said})" if said else ""


def _snoozed_until(todo: Todo, person: Person) -> str | None:
    if todo.done or not todo.snoozed_until:
        return None
    until = todo.snoozed_until.astimezone(person.now.tzinfo)
    return _day_and_time(until.date(), until.time(), person.today)


def _day_and_time(day: datetime.date, time: datetime.time | None, today: datetime.date) -> str:
    """Return a short form such as "Mon 4 Jan 09:00", which leaves out today and the present year."""
    year = "" if day.year == today.year else f" {day.year}"
    named = "" if day == today else f"{day:%a} {day.day} {day:%b}{year}"
    return f"{named} {time:%H:%M}".strip() if time else named
