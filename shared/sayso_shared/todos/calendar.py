"""Todos as an iCalendar file, and the tokens of people's calendar feeds.

A todo becomes an event, since calendar apps ignore VTODO.
"""

import datetime
import functools
import itertools
import secrets
from collections.abc import Iterable, Iterator
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from sayso import repeats
from sayso.hashes import hash_text
from sayso.horizon import LAST_DAY
from sayso.todos import Todo
from sayso_shared.db.tables import calendars, people
from sayso_shared.people.people import record
from sayso_shared.todos.zone_rules import describe_zone

HEAD = (
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    "PRODID:-//Sayso//Todos//EN",
    "X-WR-CALNAME:Sayso",
    "REFRESH-INTERVAL;VALUE=DURATION:PT1H",
    "X-PUBLISHED-TTL:PT1H",
)


def issue_calendar(connection: Connection, person_id: int) -> str:
    """Return a new token for the person's feed, which ends the one before. Only its hash is kept."""
    token = secrets.token_urlsafe(32)
    adding = insert(calendars).values(person_id=person_id, hash=hash_text(token))
    connection.execute(adding.on_conflict_do_update(index_elements=["person_id"], set_={"hash": adding.excluded.hash}))
    record(connection, "calendar.issued", [person_id])
    return token


def find_calendar(connection: Connection, token: str) -> int | None:
    """Return the id of the person whose feed this is, or None unless they may read their todos right now."""
    allowed = people.c.active, ~people.c.revoked.contains(["todo:read:self"])
    query = select(people.c.id).join(calendars).where(calendars.c.hash == hash_text(token), *allowed)
    person_id: int | None = connection.scalar(query)
    return person_id


def write_calendar(todos: Iterable[Todo]) -> Iterator[bytes]:
    """Yield the iCalendar file of these todos, an event at a time."""
    now = datetime.datetime.now(datetime.UTC)
    stamp, zones = _in_utc(now), set()
    yield _encode(HEAD)
    for todo in todos:
        if todo.time and todo.timezone not in zones:
            zones.add(todo.timezone)
            yield _zone(todo.timezone, now.year)
        yield _encode(_event(todo, stamp))
    yield _encode(["END:VCALENDAR"])


def _event(todo: Todo, stamp: str) -> Iterator[str]:
    """Yield the lines of a todo's event. An open repeat starts on the day that is due, since those before are over."""
    start = todo.date if todo.done else todo.due
    if start is None:  # A calendar has no place for a todo that has no date.
        return
    yield "BEGIN:VEVENT"
    yield f"UID:{todo.id}"
    yield f"SEQUENCE:{todo.revision - 1}"
    yield f"DTSTAMP:{stamp}"
    yield f"SUMMARY:{_escape(todo.description)}"
    if todo.time:
        yield f"DTSTART;TZID={todo.timezone}:{_day(start)}T{todo.time:%H%M%S}"
    else:
        yield f"DTSTART;VALUE=DATE:{_day(start)}"
        if start < datetime.date.max:  # Without an end, it lasts one day all the same.
            yield f"DTEND;VALUE=DATE:{_day(start + datetime.timedelta(1))}"
    if todo.repeat:
        yield f"RRULE:{_rule(todo.repeat, todo, start)}"
    if todo.done:
        yield "CATEGORIES:Done"
    yield "TRANSP:TRANSPARENT"  # A todo makes nobody busy.
    yield "END:VEVENT"


def _rule(repeat: str, todo: Todo, start: datetime.date) -> str:
    """Return the rule for what is left of a repeat from `start` on. Its COUNT or UNTIL, if any, comes last."""
    rule, _, count = repeat.partition(";COUNT=")
    if count:
        over = sum(1 for _ in itertools.takewhile(lambda day: day < start, repeats.days(repeat, todo.date)))
        return f"{rule};COUNT={max(int(count) - over, 1)}"
    rule, _, until = repeat.partition(";UNTIL=")
    if not until:
        return rule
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
