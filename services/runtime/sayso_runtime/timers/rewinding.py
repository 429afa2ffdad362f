"""Winds back the timers that a fast clock moved on, once that clock has been corrected."""

import datetime
import itertools
import time
from typing import Any

import gevent
from sqlalchemy import Connection, Row, bindparam, case, func, text, update

from sayso.todos import Todo
from sayso_runtime.timers.alarms import ALARMS
from sayso_runtime.timers.announcing import UNREADABLE
from sayso_shared.db.database import Database
from sayso_shared.db.tables import alarms, digests, tasks
from sayso_shared.logs import log
from sayso_shared.todos.store import todo_of

EVERY_SECONDS = 2
DAY = datetime.timedelta(1)
# A smaller step back does not matter, and a timer may rightly move on between a reading of the clock and its use.
TOLERANCE = datetime.timedelta(seconds=30)
# A move to another time zone shifts a day by less than this.
ZONE_SLACK = 2 * DAY
# Done may be tapped ahead of time. A gap that is both this long and of this many rings is put down to the clock.
MOST_DONE_AHEAD = 365 * DAY
MOST_RINGS_DONE_AHEAD = 12
# No digest is ever three days away. One that is shows that the clock was fast, even if nobody saw it being set.
READ_CLOCK = text("SELECT now(), (SELECT max(due_at) FROM digests) > now() + interval '3 days' AS was_fast")
TAKE_LOCK = text("SELECT pg_try_advisory_xact_lock(hashtext('sayso rewinding'))")
REWIND = (
    update(alarms)
    .where(
        alarms.c.task_id == bindparam("id"),
        alarms.c.day.is_not_distinct_from(bindparam("old_day")),
        alarms.c.ring_time.is_not_distinct_from(bindparam("old_ring_time")),
        alarms.c.rang_on.is_not_distinct_from(bindparam("old_rang_on")),
    )
    .values(snoozed_until=None, due_at=func.now())
)


class ClockWatch:
    """A comparison of the database's clock with the monotonic one, from one reading to the next."""

    def __init__(self) -> None:
        self._origin: datetime.datetime | None = None

    def jump(self, now: datetime.datetime) -> datetime.timedelta:
        """Return how far the clock has been set since the last reading. It is negative if the clock went back."""
        origin = now - datetime.timedelta(seconds=time.monotonic())
        previous, self._origin = self._origin or origin, origin
        return origin - previous


def run_forever(db: Database) -> None:
    watch, is_needed = ClockWatch(), True  # The clock may have been corrected while Sayso was down.
    while True:
        [clock] = db.run(READ_CLOCK)
        is_needed |= watch.jump(clock["now"]) < -TOLERANCE or bool(clock["was_fast"])
        if is_needed and rewind(db, clock["now"]):
            is_needed = False
        gevent.sleep(EVERY_SECONDS)


def rewind(db: Database, now: datetime.datetime) -> bool:
    """Wind back every timer that is further on than it can be. Return False if another worker is at it."""
    with db.begin() as connection:
        if not connection.scalar(TAKE_LOCK):
            return False
        _rewind_snoozes(connection, now)
        _rewind_alarms(connection, now)
        _rewind_digests(connection, now)
    return True


def _latest_day(now: datetime.datetime) -> datetime.date:
    """Return the latest date that it is anywhere on Earth."""
    return now.astimezone(datetime.timezone(datetime.timedelta(hours=14))).date()


def _rewind_digests(connection: Connection, now: datetime.datetime) -> None:
    sent_on = case((digests.c.sent_on <= _latest_day(now), digests.c.sent_on))
    is_far = (digests.c.due_at > now + DAY) | (digests.c.sent_on > _latest_day(now))
    connection.execute(update(digests).where(is_far).values(day=None, sent_on=sent_on, due_at=func.now()))


def _rewind_snoozes(connection: Connection, now: datetime.datetime) -> None:
    """Start each snooze that is dated in the future afresh, for as long as it was meant to last."""
    ahead = alarms.c.snoozed_at - now
    ends = {column: column - ahead for column in (alarms.c.snoozed_until, alarms.c.shelved_snooze)}
    connection.execute(update(alarms).where(ahead > TOLERANCE).values(ends).values(snoozed_at=now, due_at=now))


def _rewind_alarms(connection: Connection, now: datetime.datetime) -> None:
    is_ahead = alarms.c.day.is_(None) | (alarms.c.day > (now + DAY).date())
    may_be_wrong = (alarms.c.rang_on >= (now - DAY).date()) | (tasks.c.repeat.is_not(None) & is_ahead)
    suspects = ALARMS.add_columns(tasks.c.updated_at).where(tasks.c.status == "todo", may_be_wrong)
    rows = connection.execute(suspects.execution_options(yield_per=500))
    if changes := [change for row in rows if (change := _change(row, now))]:
        connection.execute(REWIND, changes)
        log.warning("alarms_rewound", count=len(changes))
    # An alarm whose only fault is a late `due_at` is made due, and the timer then works that out afresh.
    latest = func.coalesce(alarms.c.day, alarms.c.rang_on) + ZONE_SLACK
    is_too_late = alarms.c.due_at > func.greatest(latest, alarms.c.snoozed_until, now + DAY)
    connection.execute(update(alarms).where(is_too_late).values(due_at=func.now()))


def _change(row: Row[*tuple[Any, ...]], now: datetime.datetime) -> dict[str, Any] | None:
    """Return the parameters of REWIND for this alarm, or None if it is right as it is."""
    try:
        todo = todo_of(row)
        right = rewound(todo, now, is_changed_ahead=row.updated_at > now + TOLERANCE)
    except UNREADABLE:  # Ringing logs the alarms that cannot be read.
        return None
    old = {"id": row.task_id, "old_day": todo.rings_on, "old_ring_time": todo.ring_time, "old_rang_on": todo.rang_on}
    new = {"day": right.rings_on, "ring_time": right.ring_time, "rang_on": right.rang_on, "rang_time": right.rang_time}
    return None if right == todo else old | new


def rewound(todo: Todo, now: datetime.datetime, *, is_changed_ahead: bool = False) -> Todo:
    """Return the reminder without the rings that it cannot have had yet, or as it is if nothing shows a wrong clock.

    `is_changed_ahead` says that its last change, such as a Done, is dated in the future.
    """
    rang_early = todo.last_ring and todo.moment_of(todo.last_ring) > now + TOLERANCE
    right = todo.with_rings(None, None if rang_early else todo.last_ring).scheduled(now)
    if not todo.repeat:
        return right if rang_early else todo
    if not right.rings_on:
        return todo
    if todo.rang_on and todo.rang_on > _latest_day(now):
        return right
    if todo.rang_on or is_changed_ahead:  # Then no Done ahead of time explains a gap.
        return right if _skips(todo, now, ZONE_SLACK, 1) else todo
    return right if _skips(todo, now, MOST_DONE_AHEAD, MOST_RINGS_DONE_AHEAD) else todo


def _skips(todo: Todo, now: datetime.datetime, span: datetime.timedelta, rings: int) -> bool:
    """Return whether the next ring is more than `span` away, and skips at least this many that are still to come."""
    next_day = todo.rings_on or datetime.date.max
    days = (day for day, _ in itertools.groupby(todo.coming(now), key=datetime.datetime.date))
    coming = (day for day in days if day != todo.rang_on)
    skipped = [day for day in itertools.islice(coming, rings) if day < next_day]
    return len(skipped) == rings and next_day > now.date() + span
