"""Todos as an iCalendar file.

A todo becomes an event, since calendar apps ignore VTODO.
"""

import datetime
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from sayso import repeats
from sayso.horizon import LAST_DAY
from sayso.series import midnight
from sayso.todos import Todo
from sayso_shared.todos.zone_rules import describe_zone

HEAD = (
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    "PRODID:-//Sayso//Todos//EN",
    "X-WR-CALNAME:Sayso",
    "REFRESH-INTERVAL;VALUE=DURATION:PT1H",
    "X-PUBLISHED-TTL:PT1H",
)


def write_calendar(todos: Iterable[Todo]) -> Iterator[bytes]:
    """Yield the iCalendar file of a feed, a todo at a time."""
    return _write((todo, ()) for todo in todos if todo.date)


def export_calendar(todos: Iterable[tuple[Todo, str]]) -> Iterator[bytes]:
    """Yield the iCalendar file of these todos, each given with its person's name. Unlike a feed, it has all of each."""
    return _write((todo, list(_details(todo, name))) for todo, name in todos)


def _write(todos: Iterable[tuple[Todo, Sequence[str]]]) -> Iterator[bytes]:
    now = datetime.datetime.now(datetime.UTC)
    stamp, zones = _in_utc(now), set()
    yield _encode(HEAD)
    for todo, details in todos:
        if todo.time and todo.timezone not in zones:
            zones.add(todo.timezone)
            yield _zone(todo.timezone, now.year)
        yield _encode(
            line for suffix, when in _timings(todo) for line in _event(todo, suffix, [*when, *details], stamp)
        )
    yield _encode(["END:VCALENDAR"])


def _details(todo: Todo, name: str) -> Iterator[str]:
    finished_at = _in_utc(todo.finished_at) if todo.finished_at else None
    details = {"DESCRIPTION": todo.note, "PRIORITY": "1" if todo.important else None, "X-SAYSO-LIST": todo.list}
    details |= {"X-SAYSO-FINISHED": finished_at, "X-SAYSO-ASSIGNEE": name}
    return (f"{key}:{_escape(text)}" for key, text in details.items() if text)


def _event(todo: Todo, suffix: str, lines: Iterable[str], stamp: str) -> Iterator[str]:
    kind = "VEVENT" if todo.date else "VTODO"  # An event needs a day.
    yield f"BEGIN:{kind}"
    yield f"UID:{todo.id}{suffix}"
    yield f"SEQUENCE:{todo.revision - 1}"
    yield f"DTSTAMP:{stamp}"
    yield f"SUMMARY:{_escape(todo.description)}"
    yield from lines
    if todo.done:
        yield "CATEGORIES:Done"
    if todo.date:
        yield "TRANSP:TRANSPARENT"  # A todo makes nobody busy.
    elif todo.done:
        yield "STATUS:COMPLETED"
    yield f"END:{kind}"


def _timings(todo: Todo) -> Iterator[tuple[str, Iterable[str]]]:
    """Yield each of a todo's events, as what its UID adds to the todo's id and the lines that say when it is.

    Each time of day and each moved occurrence is an event of its own, since few calendar apps read BYHOUR or RDATE.
    An open repeat starts with the occurrence that is due, since those before are over.
    """
    if todo.date is None or todo.due_at is None:
        yield "", ()
        return
    if not todo.recurs:
        yield "", _start(todo, todo.due_at)
        return
    since, series = midnight(todo.date) if todo.done else todo.due_at, todo.series
    for time in series.times or [datetime.time.min]:
        if first := next(replace(series, times=[time], moved=()).occurrences(since), None):
            lines = [
                *_start(todo, first),
                *([f"RRULE:{_rule(todo.repeat, todo, first.date())}"] if todo.repeat else []),
            ]
            lines += [f"EXDATE{_local(todo, each)}" for each in todo.skipped if each > first and each.time() == time]
            yield f"-{time:%H%M}" if time in todo.later_times else "", lines
    yield from ((f"-{each:%Y%m%dT%H%M}", _start(todo, each)) for each in todo.moved if each >= since)


def _start(todo: Todo, occurrence: datetime.datetime) -> Iterator[str]:
    yield f"DTSTART{_local(todo, occurrence)}"
    if not todo.time and occurrence.date() < datetime.date.max:  # Without an end, it lasts one day all the same.
        yield f"DTEND{_local(todo, occurrence + datetime.timedelta(1))}"


def _local(todo: Todo, occurrence: datetime.datetime) -> str:
    """Return what follows the name of a property whose value is this occurrence."""
    day = _day(occurrence.date())
    return f";TZID={todo.timezone}:{day}T{occurrence:%H%M%S}" if todo.time else f";VALUE=DATE:{day}"


def _rule(repeat: str, todo: Todo, start: datetime.date) -> str:
    """Return the rule for what is left of a repeat from `start` on. Its COUNT or UNTIL, if any, comes last."""
    rule, _, count = repeat.partition(";COUNT=")
    if count:
        over = sum(1 for _ in itertools.takewhile(lambda day: day < start, repeats.days(repeat, todo.series.start)))
        return f"{rule};COUNT={max(int(count) - over, 1)}"
    rule, _, until = repeat.partition(";UNTIL=")
    if not until or not todo.time:
        return repeat
    # Ours is a local day. Beside a start with a zone, it must be a moment in UTC.
    day = min(datetime.date.fromisoformat(until), LAST_DAY)
    return f"{rule};UNTIL={_in_utc(datetime.datetime.combine(day, datetime.time.max, ZoneInfo(todo.timezone)))}"


@functools.lru_cache(maxsize=1000)
def _zone(name: str, year: int) -> bytes:
    return _encode(describe_zone(name, year))


def _escape(text: str) -> str:
    return "\\n".join(text.replace("\\", "\\\\").replace(";", "\\;").replace(",", "\\,").splitlines())


def _encode(lines: Iterable[str]) -> bytes:
    return b"".join(_fold(line.encode()) for line in lines)


def _fold(line: bytes) -> bytes:
    """Return a line folded to at most 75 bytes a row, and never within a character."""
    folded = b""
    while len(line) > 75:
        head = line[:75].decode(errors="ignore").encode()
        folded, line = folded + head + b"\r\n", b" " + line[len(head) :]
    return folded + line + b"\r\n"


def _day(day: datetime.date) -> str:
    return day.isoformat().replace("-", "")


def _in_utc(moment: datetime.datetime) -> str:
    return f"{moment.astimezone(datetime.UTC):%Y%m%dT%H%M%SZ}"
