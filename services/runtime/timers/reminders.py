"""Rings reminders."""

import datetime
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, select

from sayso.todos import Ring
from services.runtime.timers.announcing import Announcer, with_listener
from shared.alarms import ALARMS, Moved, move_on, store_moved
from shared.logs import log
from shared.tables import alarms, tasks
from shared.todos import todo_of

BATCH = 100
LATE = datetime.timedelta(minutes=1)
WITH_LISTENERS = with_listener(ALARMS)


def ring_reminders(connection: Connection, announcer: Announcer, now: datetime.datetime) -> int:
    """Returns how many it looked at."""
    due = select(alarms.c.task_id).where(alarms.c.due_at <= now).order_by(alarms.c.due_at).limit(BATCH)
    if ids := connection.scalars(due.with_for_update(skip_locked=True)).all():
        # Read after the lock, so that a change to the todo that has just committed is seen whole.
        rows = connection.execute(WITH_LISTENERS.where(tasks.c.id.in_(ids)))
        store_moved(connection, [_look(announcer, row, now) for row in rows])
    return len(ids)


def _look(announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime) -> Moved:
    try:
        moved = move_on(row, now)
    except (ValueError, KeyError, OverflowError) as error:  # It must not hold up its batch.
        log.error("alarm_unreadable", task=row.task_id, error=error)
        return Moved(row.task_id, row.day, row.rang_on, row.snoozed_until, now + datetime.timedelta(hours=1))
    if moved.passed_at and not (todo := todo_of(row)).done:
        rung = replace(todo, rings_on=moved.day, rang_on=moved.rang_on)
        announcer.announce("todo_due", row, Ring(rung, is_late=now - moved.passed_at > LATE))
    return moved
