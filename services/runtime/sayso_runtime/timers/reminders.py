"""Rings reminders. A ring that cannot reach its person is missed: its alarm keeps it until it can come, late."""

import datetime
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection, Row, bindparam, select, update

from sayso.todos import Ring
from sayso_runtime.timers.alarms import ALARMS, Moved, left_as_it_is, move_on, store_moved
from sayso_runtime.timers.announcing import UNREADABLE, Announcer, with_recipient
from sayso_runtime.timers.ringing_again import Again
from sayso_shared.db.tables import alarms, people, tasks
from sayso_shared.logs import log
from sayso_shared.todos.store import todo_of

BATCH = 100
LARGEST_BATCH = 1000
LATE = datetime.timedelta(minutes=1)
# A database trigger makes a missed ring due when its person comes back. This catches the rest, such as a new setting.
LOOK_AGAIN = datetime.timedelta(minutes=1)
CANNOT_RING = "I could not ring reminder #{number}, since I cannot work out its time. Check /timezone, or set it anew."
WITH_RECIPIENTS = with_recipient(ALARMS.add_columns(*alarms.c["missed", *Again._fields])).order_by(tasks.c.number)


class Looked(NamedTuple):
    """Where an alarm stands after a look at it."""

    moved: Moved
    again: Again
    missed: bool


def ring_reminders(connection: Connection, announcer: Announcer, now: datetime.datetime) -> int:
    """Ring a batch of the alarms that are due, and return how many were looked at."""
    if ids := _lock_batch(connection, now):
        # Read after the lock, so that a change to the todo that has just committed is seen whole.
        rows = connection.execute(WITH_RECIPIENTS.where(tasks.c.id.in_(ids))).all()
        looks = [_look(announcer, row, now) for row in rows]
        store_moved(connection, [look.moved for look in looks])
        changes = [
            {"id": row.task_id, "missed": look.missed, **look.again._asdict()}
            for row, look in zip(rows, looks, strict=True)
            if (look.missed, look.again) != (row.missed, _again(row))
        ]
        if changes:
            connection.execute(update(alarms).where(alarms.c.task_id == bindparam("id")), changes)
    return len(ids)


def _lock_batch(connection: Connection, now: datetime.datetime) -> list[UUID]:
    """Lock the due and missed alarms of whole people, so that one person's rings meet in one message."""
    next_up = select(people.c.id).join(alarms, alarms.c.person_id == people.c.id).where(alarms.c.due_at <= now)
    next_up = next_up.order_by(alarms.c.due_at).limit(BATCH)
    person_ids = connection.scalars(next_up.with_for_update(of=people, key_share=True, skip_locked=True)).all()
    theirs = (
        select(alarms.c.task_id, alarms.c.person_id)
        .where(alarms.c.person_id.in_(person_ids), (alarms.c.due_at <= now) | alarms.c.missed)
        .order_by(alarms.c.person_id, alarms.c.due_at)
        .with_for_update(skip_locked=True)
    )
    rows = connection.execute(theirs.limit(LARGEST_BATCH)).all()
    if len(rows) == LARGEST_BATCH:
        # The limit may have cut the last person's alarms short. They wait for the next batch, unless alone here.
        last = rows[-1].person_id
        others = [row for row in rows if row.person_id != last]
        rows = others or connection.execute(theirs.where(alarms.c.person_id == last)).all()
    return [row.task_id for row in rows]


def _look(announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime) -> Looked:
    """Ring this alarm if a ring has come, and return where it now stands."""
    unmoved = left_as_it_is(row, now + LOOK_AGAIN)
    try:
        return _ring(announcer, row, now) or Looked(unmoved, _again(row), missed=True)
    except UNREADABLE as error:  # It must not hold up its batch.
        log.error("alarm_unreadable", task=row.task_id, error=error)
        if not row.missed:
            announcer.tell(row, CANNOT_RING.format(number=row.number))
        return Looked(replace(unmoved, due_at=now + datetime.timedelta(hours=1)), _again(row), missed=True)


def _ring(announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime) -> Looked | None:
    """Announce any ring that has come, and return the alarm moved on, or None if its person cannot be reached."""
    moved, todo = move_on(row, now), todo_of(row)
    again = _again(row).unless_answered(todo)
    # A missed ring is owed for as long as it has been neither done nor snoozed.
    is_new = moved.passed_at or (row.missed and row.rang_on and not row.snoozed_until)
    # What somebody left on a shared list rings for nobody, and only moves on.
    if (is_new or again.is_due(now)) and not todo.done and not todo.added_by:
        is_late = row.missed or now - (moved.passed_at or now) > LATE
        if not announcer.announce("todo_due", row, Ring(moved.applied_to(todo), is_late, is_again=not is_new)):
            return None
        again = Again.after_first_ring(todo, now) if is_new else again.after_ring(now)
    due_at = min(filter(None, (moved.due_at, again.again_at)), default=None)
    return Looked(replace(moved, due_at=due_at), again, missed=False)


def _again(row: Row[*tuple[Any, ...]]) -> Again:
    return Again(row.again_at, row.agains_left, row.rang_revision)
