"""Todos as an iCalendar file, and the tokens of people's calendar feeds.

A todo becomes an event, since calendar apps ignore VTODO. icalendar is slow to import, so that waits until it is used.
"""

import datetime
import functools
import secrets
from collections.abc import Iterable, Iterator
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from sayso.digests import hash_text
from sayso.todos import Todo
from shared.people import record
from shared.tables import calendars, people

HEAD = (
    "BEGIN:VCALENDAR",
    "VERSION:2.0",
    "PRODID:-//Sayso//Todos//EN",
    "X-WR-CALNAME:Sayso",
    "REFRESH-INTERVAL;VALUE=DURATION:PT1H",
    "X-PUBLISHED-TTL:PT1H",
)
# A zone's clock changes are listed for this many years on either side of the present one.
ZONE_YEARS = 15
LAST_DAY = datetime.date(9998, 12, 31)  # Any later, and its end might not exist in UTC.


def issue_calendar(connection: Connection, person_id: int) -> str:
    """A new token, which ends the one before. Only its hash is kept."""
    token = secrets.token_urlsafe(32)
    adding = insert(calendars).values(person_id=person_id, hash=hash_text(token))
    connection.execute(adding.on_conflict_do_update(index_elements=["person_id"], set_={"hash": adding.excluded.hash}))
    record(connection, "calendar.issued", [person_id])
    return token


def find_calendar(connection: Connection, token: str) -> int | None:
    """Whose feed this is, if they may read their todos right now."""
    allowed = people.c.active, ~people.c.revoked.contains(["todo:read:self"])
    query = select(people.c.id).join(calendars).where(calendars.c.hash == hash_text(token), *allowed)
    person_id: int | None = connection.scalar(query)
    return person_id


def write_calendar(todos: Iterable[Todo]) -> Iterator[bytes]:
    """The file, an event at a time."""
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
    """As plain lines, which are many times quicker to write than icalendar's components."""
    yield "BEGIN:VEVENT"
    yield f"UID:{todo.id}"
    yield f"SEQUENCE:{todo.revision - 1}"
    yield f"DTSTAMP:{stamp}"
    yield f"SUMMARY:{_escape(todo.description)}"
    if todo.time:
        yield f"DTSTART;TZID={todo.timezone}:{_day(todo.date)}T{todo.time:%H%M%S}"
    else:
        yield f"DTSTART;VALUE=DATE:{_day(todo.date)}"
        yield f"DTEND;VALUE=DATE:{_day(todo.date + datetime.timedelta(1))}"
    if todo.repeat:
        yield f"RRULE:{_rule(todo.repeat, todo.timezone)}"
    if todo.done:
        yield "CATEGORIES:Done"
    yield "TRANSP:TRANSPARENT"  # A todo makes nobody busy.
    yield "END:VEVENT"


def _rule(repeat: str, timezone: str) -> str:
    """Our UNTIL is a local day, and comes last. Beside a start with a zone, it must be a moment in UTC."""
    rule, _, until = repeat.partition(";UNTIL=")
    if not until:
        return rule
    day = min(datetime.date.fromisoformat(until), LAST_DAY)
    return f"{rule};UNTIL={_in_utc(datetime.datetime.combine(day, datetime.time.max, ZoneInfo(timezone)))}"


@functools.lru_cache(maxsize=1000)
def _zone(name: str, year: int) -> bytes:
    from icalendar import Timezone

    first, last = datetime.date(year - ZONE_YEARS, 1, 1), datetime.date(year + ZONE_YEARS, 1, 1)
    return bytes(Timezone.from_tzinfo(ZoneInfo(name), name, first, last).to_ical())


def _escape(text: str) -> str:
    """Not icalendar's `vText`, which turns a backslash and an N into a line break."""
    return "\\n".join(text.replace("\\", "\\\\").replace(";", "\\;").replace(",", "\\,").splitlines())


def _encode(lines: Iterable[str]) -> bytes:
    return b"".join(_fold(line.encode()) for line in lines)


def _fold(line: bytes) -> bytes:
    """At most 75 bytes a line, and never within a character."""
    folded = b""
    while len(line) > 75:
        head = line[:75].decode(errors="ignore").encode()
        folded, line = folded + head + b"\r\n", b" " + line[len(head) :]
    return folded + line + b"\r\n"


def _day(day: datetime.date) -> str:
    return day.isoformat().replace("-", "")


def _in_utc(moment: datetime.datetime) -> str:
    return f"{moment.astimezone(datetime.UTC):%Y%m%dT%H%M%SZ}"
