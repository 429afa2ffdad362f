"""Moves a reminder's alarm on to the present."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Row

from sayso.todos import Todo
from sayso_shared.db.database import as_parameter, load_sql
from sayso_shared.db.tables import alarms
from sayso_shared.todos.store import select_todos, todo_of

MOVE_ALARMS = load_sql(__file__, "move_alarms")
ALARMS = select_todos().add_columns(alarms.c.task_id)


@dataclass(frozen=True)
class Moved:
    """Where an alarm stands once it has been moved on."""

    task_id: UUID
    day: datetime.date | None
    rang_on: datetime.date | None
    snoozed_until: datetime.datetime | None
    due_at: datetime.datetime | None
    passed_at: datetime.datetime | None = None
    """The first ring that has come, if any. All those missed during downtime become this one."""
    ring_time: datetime.time | None = None
    rang_time: datetime.time | None = None

    def applied_to(self, todo: Todo) -> Todo:
        """Return the alarm's todo with its rings as they now stand."""
        return replace(
            todo, rings_on=self.day, ring_time=self.ring_time, rang_on=self.rang_on, rang_time=self.rang_time
        )


def left_as_it_is(row: Row[*tuple[Any, ...]], due_at: datetime.datetime) -> Moved:
    """Return an alarm, given as a row of ALARMS, as it stands, to be looked at again at `due_at`."""
    return Moved(row.task_id, row.day, row.rang_on, row.snoozed_until, due_at, None, row.ring_time, row.rang_time)


def move_on(row: Row[*tuple[Any, ...]], now: datetime.datetime) -> Moved:
    """Return where an alarm, given as a row of ALARMS, stands at `now`."""
    todo, snoozed_until = todo_of(row), row.snoozed_until
    rings_at = todo.rings_at
    passed = [time for time in (rings_at, snoozed_until) if time and time <= now]
    if rings_at in passed:
        todo = todo.with_rings(next(todo.coming(now), None), todo.next_ring)
    if snoozed_until in passed:
        snoozed_until = None
    due_at, passed_at = min(filter(None, (todo.rings_at, snoozed_until)), default=None), min(passed, default=None)
    return Moved(
        row.task_id, todo.rings_on, todo.rang_on, snoozed_until, due_at, passed_at, todo.ring_time, todo.rang_time
    )


def store_moved(connection: Connection, moved: Sequence[Moved]) -> None:
    connection.execute(MOVE_ALARMS, {"alarms": as_parameter(list(moved))})
