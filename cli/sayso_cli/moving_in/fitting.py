"""Turns a todo that was found in a file into one that Sayso can hold. What has no place goes into its note."""

import datetime
import re
from dataclasses import dataclass, replace

from sayso import repeats
from sayso.horizon import is_within_horizon
from sayso.series import MOST_EXCEPTIONS, midnight
from sayso.text import NEEDED, hidden_character, shorten, tidy
from sayso.todos import LONGEST_DESCRIPTION, LONGEST_LIST_NAME, LONGEST_NOTE, Todo
from sayso_cli.moving_in.dates import read_moment
from sayso_cli.moving_in.found import UNREAD_DATE, UNREAD_REPEAT, FoundTodo

LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
UNUSUAL = re.compile("[^\n -~]")
NEEDED_OR_UNUSUAL = re.compile(f"(?P<needed>{NEEDED.pattern})|{UNUSUAL.pattern}")
GOES_ON = "\n\nThis note goes on in the next todo."
ROOM = LONGEST_NOTE - len(GOES_ON)
# As much as a note holds: all that is left, or up to a line's end, or a word's, or else any character.
PART = re.compile(rf".{{1,{ROOM}}}\Z|.{{{ROOM // 2},{ROOM}}}(?=\n)|.{{{ROOM // 2},{ROOM}}}(?= )|.{{{ROOM}}}", re.DOTALL)
WEEK_START = re.compile(";?WKST=[A-Z]{2}")
UNTIL_IN_UTC = re.compile("(?<=UNTIL=)[0-9]{8}T[0-9]{6}Z")
SEVERAL_WEEKS = re.compile("INTERVAL=(?!1(;|$))")


@dataclass(frozen=True)
class Fitted:
    """A todo that is ready to be stored, beside the one that was found."""

    todo: Todo
    found: FoundTodo
    is_continuation: bool = False
    """Whether it only holds a further part of another todo's long note."""


def fit(found: FoundTodo, now: datetime.datetime) -> list[Fitted]:
    """Return the todo for a person whose clock shows `now`, and any that its note goes on in.

    A todo that has no words gives an empty list. Whatever does not fit is added to `found.extras`.
    """
    note = without_hidden(found.note)
    title = one_line(found.title) or one_line(note.partition("\n")[0])
    if not title:
        return []
    found.keep("Subtask of", shorten(found.parent, LONGEST_DESCRIPTION))
    found.keep("Section", shorten(found.section, LONGEST_DESCRIPTION))
    found.keep("Full title", title if len(title) > LONGEST_DESCRIPTION else "")
    found.keep("Full name of the list", found.list_name if len(one_line(found.list_name)) > LONGEST_LIST_NAME else "")
    scheduled = _schedule(found, now)
    extras = without_hidden("\n".join(f"{label}: {value}" for label, value in found.extras))
    whole, further = f"{note}\n\n{extras}".strip(), list[str]()
    if len(whole) > LONGEST_NOTE:  # The extras come first then, since they say what the todo itself lacks.
        whole, *further = filter(None, map(without_hidden, PART.findall(f"{extras}\n\n{note}".strip())))
        if further:
            whole += GOES_ON
    todo = replace(
        scheduled,
        description=_at_most(title, LONGEST_DESCRIPTION),
        list=list_name(found.list_name),
        note=whole or None,
        important=found.important,
        finished_at=with_zone(found.finished_at, now) if found.done else None,
    )
    return [Fitted(todo, found), *(_continuation(todo, found, part, number) for number, part in enumerate(further, 2))]


def _continuation(first: Todo, found: FoundTodo, part: str, number: int) -> Fitted:
    """Return an undated todo that holds this part of the note of `first`."""
    ending = f" (note, part {number})"
    title = _at_most(first.description, LONGEST_DESCRIPTION - len(ending)) + ending
    todo = Todo(title, None, first.timezone, done=first.done, list=first.list, note=part, finished_at=first.finished_at)
    key = f"{found.key}{ending}" if found.key else None
    return Fitted(todo, FoundTodo(title, key, part, created_at=found.created_at), is_continuation=True)


def has_invisible(found: FoundTodo) -> bool:
    return bool(hidden_character(" ".join(f"{found.title} {found.note}".split())))


def list_name(name: str) -> str | None:
    return _at_most(one_line(name), LONGEST_LIST_NAME) or None


def with_zone(moment: datetime.datetime | None, now: datetime.datetime) -> datetime.datetime | None:
    """Return the moment, taking one that has no zone to be on the person's clock."""
    return moment and moment.replace(tzinfo=moment.tzinfo or now.tzinfo).astimezone(datetime.UTC)


def one_line(text: str) -> str:
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    return tidy(without_hidden(tidy(LINE_BREAK.sub(" ", text))))


def without_hidden(text: str) -> str:
    """Return the text with plain line breaks, and without the characters that no preview could show."""
    text = LINE_BREAK.sub("\n", text).replace("\t", " ").strip()
    # The second pass is for a joiner that was needed only beside a character that the first has removed.
    for pattern in (NEEDED_OR_UNUSUAL, UNUSUAL):
        if not hidden_character(text.replace("\n", " ")):
            break
        text = pattern.sub(lambda each: "" if not each.lastgroup and hidden_character(each[0]) else each[0], text)
    return text.strip()


def _at_most(text: str, length: int) -> str:
    return text if len(text) <= length else without_hidden(text[: length - 1]) + "…"


def _schedule(found: FoundTodo, now: datetime.datetime) -> Todo:
    """Return a todo that has only the date, times and repeat of this one, and no ring that lies before `now`."""
    repeat = _supported_repeat(found, now)
    day, time = found.date or (now.date() if repeat else None), found.time
    if day and not is_within_horizon(day):
        found.keep(UNREAD_DATE, f"{day} {time or ''}".strip())
        found.keep(UNREAD_REPEAT, repeat or "")
        day = None
    if not day:
        return Todo("", None, str(now.tzinfo), done=found.done)
    if time:
        local = _on_own_clock(datetime.datetime.combine(day, time), found, now)
        day, time = local.date(), local.time()
    todo = Todo("", day, str(now.tzinfo), time, repeat, done=found.done)
    if time and found.later_times:
        todo = todo.at([time, *found.later_times][: repeats.MOST_TIMES])
    if not todo.recurs:
        return todo.scheduled(now) if todo.time else todo
    if repeat and (found.phrase or not found.date):  # "Every Monday" does not say which one is the first.
        return todo.begun(now)
    if 0 < len(found.skipped) + len(found.moved) <= MOST_EXCEPTIONS:
        skipped, moved = (
            [each for each in some if is_within_horizon(each.date())] for some in (found.skipped, found.moved)
        )
        todo = replace(todo, skipped=tuple(sorted(skipped)), moved=tuple(sorted(moved)))
    if next(repeats.days(repeat, todo.series.start), None) != todo.date:
        found.keep("Date that its repeat does not fall on", str(todo.date))
    if todo.time:
        return todo.scheduled(now, found.open_from)
    # With no time it never rings, so it stays due on a day that has passed.
    return todo.with_rings(next(todo.series.occurrences(midnight(found.open_from)), None), None)


def _supported_repeat(found: FoundTodo, now: datetime.datetime) -> str | None:
    """Return the repeat as Sayso stores it. One that Sayso cannot follow is kept for the note instead."""
    if not found.repeat:
        return None
    rule = found.repeat.upper()
    if not (SEVERAL_WEEKS.search(rule) and "WEEKLY" in rule and "," in rule):  # Only then does a week's start matter.
        rule = WEEK_START.sub("", rule)
    if found.time and (until := UNTIL_IN_UTC.search(rule)) and (end := read_moment(until[0])):
        local = end.astimezone(found.zone or now.tzinfo)
        last_day = local - datetime.timedelta(days=1) if local.time() < found.time else local
        rule = rule.replace(until[0], f"{last_day:%Y%m%d}")
    try:
        return repeats.normalize(rule)
    except ValueError:
        found.keep(UNREAD_REPEAT, found.repeat)
        return None


def _on_own_clock(due: datetime.datetime, found: FoundTodo, now: datetime.datetime) -> datetime.datetime:
    """Return a day and time as the person's clock shows them, unless that would put a repeat on the wrong days."""
    local = due.replace(tzinfo=found.zone).astimezone(now.tzinfo).replace(tzinfo=None) if found.zone else due
    if local != due and (found.later_times or (local.date() != due.date() and "BY" in (found.repeat or ""))):
        found.keep("Time zone that its time was set in", str(found.zone))
        return due
    return local
