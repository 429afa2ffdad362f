"""Rings reminders, and works out when each rings next."""

import datetime
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, select

from sayso.repeats import moment
from sayso.todos import Ring
from services.runtime.timers.announcing import Announcer, with_listener
from shared.database import as_parameter, load_sql
from shared.logs import log
from shared.tables import alarms, tasks
from shared.todos import select_todos, todo_of

MOVE_ALARMS = load_sql(__file__, "move_alarms")
BATCH = 100
LATE = datetime.timedelta(minutes=1)
ALARMS = with_listener(select_todos().add_columns(alarms.c.task_id, alarms.c.snoozed_until))


def ring_reminders(connection: Connection, announcer: Announcer, now: datetime.datetime) -> int:
    """Returns how many it looked at."""
    due = select(alarms.c.task_id).where(alarms.c.due_at <= now).order_by(alarms.c.due_at).limit(BATCH)
    ids = connection.scalars(due.with_for_update(skip_locked=True)).all()
    if ids:
        # Read after the lock, so that a change to the todo that has just committed is seen whole.
        moved = [_look_or_park(announcer, row, now) for row in connection.execute(ALARMS.where(tasks.c.id.in_(ids)))]
        connection.execute(MOVE_ALARMS, {"alarms": as_parameter(moved)})
    return len(ids)


def _look_or_park(announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime) -> dict[str, Any]:
    """One that cannot be worked out must not hold up its batch."""
    try:
        return _look(announcer, row, now)
    except (ValueError, KeyError, OverflowError) as error:
        log.error("alarm_unreadable", task=row.task_id, error=error)
        return {
            "task_id": row.task_id,
            "day": row.day,
            "rang_on": row.rang_on,
            "due_at": now + datetime.timedelta(hours=1),
        }


def _look(announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime) -> dict[str, Any]:
    todo, rang_on, snoozed_until = todo_of(row), row.rang_on, row.snoozed_until

    def time_on(day: datetime.date | None) -> datetime.datetime | None:
        return moment(day, todo.time, todo.timezone) if day and todo.time else None

    day, rings_at = todo.rings_on, time_on(todo.rings_on)
    passed = [time for time in (rings_at, snoozed_until) if time and time <= now]
    if day and rings_at in passed:  # All rings missed during downtime become this one.
        rang_on, day = day, next(todo.rings(now, day + datetime.timedelta(1)), None)
    if snoozed_until in passed:
        snoozed_until = None
    if passed and not todo.done:
        announcer.announce(
            "todo_due", row, Ring(replace(todo, rings_on=day, rang_on=rang_on), now - min(passed) > LATE)
        )
    due_at = min(filter(None, (time_on(day), snoozed_until)), default=None)
    return {"task_id": row.task_id, "day": day, "rang_on": rang_on, "snoozed_until": snoozed_until, "due_at": due_at}
