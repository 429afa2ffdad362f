"""Rings reminders. A ring that cannot reach its person is missed: its alarm keeps it until it can come, late."""

import datetime
from dataclasses import replace
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Row, select, update

from sayso.todos import Ring
from sayso_runtime.timers.alarms import ALARMS, Moved, left_as_it_is, move_on, store_moved
from sayso_runtime.timers.announcing import UNREADABLE, Announcer, with_recipient
from sayso_shared.db.tables import alarms, people, tasks
from sayso_shared.logs import log
from sayso_shared.todos.store import todo_of

BATCH = 100
LARGEST_BATCH = 1000
LATE = datetime.timedelta(minutes=1)
# A missed ring is looked at as soon as its person comes back. This is for what no trigger sees, such as settings.
LOOK_AGAIN = datetime.timedelta(minutes=1)
CANNOT_RING = "I could not ring reminder #{number}, since I cannot work out its time. Check /timezone, or set it anew."
WITH_RECIPIENTS = with_recipient(ALARMS.add_columns(alarms.c.missed)).order_by(tasks.c.number)


def ring_reminders(connection: Connection, announcer: Announcer, now: datetime.datetime) -> int:
    """Ring a batch of the alarms that are due, and return how many were looked at."""
    if ids := _lock_batch(connection, now):
        # Read after the lock, so that a change to the todo that has just committed is seen whole.
        rows = connection.execute(WITH_RECIPIENTS.where(tasks.c.id.in_(ids))).all()
        looks = [_look(announcer, row, now) for row in rows]
        store_moved(connection, [moved for moved, _ in looks])
        if changed := [row.task_id for row, (_, missed) in zip(rows, looks, strict=True) if missed != row.missed]:
            connection.execute(update(alarms).where(alarms.c.task_id.in_(changed)).values(missed=~alarms.c.missed))
    return len(ids)


def _lock_batch(connection: Connection, now: datetime.datetime) -> list[UUID]:
    """Lock the due and missed alarms of whole people, so that one person's late rings meet in one message."""
    next_up = select(people.c.id).join(alarms, alarms.c.person_id == people.c.id).where(alarms.c.due_at <= now)
    next_up = next_up.order_by(alarms.c.due_at).limit(BATCH)
    person_ids = connection.scalars(next_up.with_for_update(of=people, key_share=True, skip_locked=True)).all()
    theirs = (
        select(alarms.c.task_id, alarms.c.person_id)
        .where(alarms.c.person_id.in_(person_ids), (alarms.c.due_at <= now) | alarms.c.missed)
        .order_by(alarms.c.person_id, alarms.c.due_at)
        .limit(LARGEST_BATCH)
    )
    rows = connection.execute(theirs.with_for_update(skip_locked=True)).all()
    if len(rows) == LARGEST_BATCH:  # The last person may be cut short, and so waits for the next batch unless alone.
        rows = [row for row in rows if row.person_id != rows[-1].person_id] or rows
    return [row.task_id for row in rows]


def _look(announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime) -> tuple[Moved, bool]:
    """Ring this alarm if a ring has come. Return where the alarm now stands, and whether that ring was missed."""
    unmoved = left_as_it_is(row, now + LOOK_AGAIN)
    try:
        moved = _ring(announcer, row, now)
    except UNREADABLE as error:  # It must not hold up its batch.
        log.error("alarm_unreadable", task=row.task_id, error=error)
        if not row.missed:
            announcer.tell(row, CANNOT_RING.format(number=row.number))
        return replace(unmoved, due_at=now + datetime.timedelta(hours=1)), True
    return (moved, False) if moved else (unmoved, True)


def _ring(announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime) -> Moved | None:
    """Announce any ring that has come, and return the alarm moved on, or None if its person cannot be reached."""
    moved = move_on(row, now)
    # A missed ring is owed for as long as it has been neither done nor snoozed.
    is_owed = row.missed and row.rang_on and not row.snoozed_until
    if (moved.passed_at or is_owed) and not (todo := todo_of(row)).done:
        rung = moved.applied_to(todo)
        is_late = row.missed or now - (moved.passed_at or now) > LATE
        if not announcer.announce("todo_due", row, Ring(rung, is_late=is_late)):
            return None
    return moved
