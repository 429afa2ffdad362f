"""Moves a reminder's alarm on to the present."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import Connection, Row

from sayso.repeats import moment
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


def move_on(row: Row[*tuple[Any, ...]], now: datetime.datetime) -> Moved:
    """Return where an alarm, given as a row of ALARMS, stands at `now`."""
    todo, snoozed_until = todo_of(row), row.snoozed_until

    def time_on(day: datetime.date | None) -> datetime.datetime | None:
        return moment(day, todo.time, todo.timezone) if day and todo.time else None

    day, rang_on, rings_at = todo.rings_on, todo.rang_on, time_on(todo.rings_on)
    passed = [time for time in (rings_at, snoozed_until) if time and time <= now]
    if day and rings_at in passed:
        rang_on, day = day, next(todo.rings(now, day + datetime.timedelta(1)), None)
    if snoozed_until in passed:
        snoozed_until = None
    due_at = min(filter(None, (time_on(day), snoozed_until)), default=None)
    return Moved(row.task_id, day, rang_on, snoozed_until, due_at, min(passed, default=None))


def store_moved(connection: Connection, moved: Sequence[Moved]) -> None:
    connection.execute(MOVE_ALARMS, {"alarms": as_parameter(list(moved))})
