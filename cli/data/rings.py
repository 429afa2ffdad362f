"""Moves reminders past the rings that they may already have had somewhere else."""

import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from sayso.repeats import moment
from shared.database import as_parameter, load_sql
from shared.tables import alarms
from shared.todos import select_todos, todo_of

MOVE_ALARMS = load_sql(__file__, "move_alarms")


def skip_past_rings(connection: Connection, *where: ColumnElement[bool]) -> None:
    now = connection.execute(select(func.clock_timestamp())).scalar_one()
    query = select_todos().add_columns(*alarms.c["task_id", "rang_on", "snoozed_until"])
    due = query.where(alarms.c.due_at <= now, *where).execution_options(yield_per=5000)
    for rows in connection.execute(due).partitions():
        connection.execute(MOVE_ALARMS, {"alarms": as_parameter([_moved(row, now) for row in rows])})


def _moved(row: Row[*tuple[Any, ...]], now: datetime.datetime) -> dict[str, Any]:
    todo, rang_on = todo_of(row), row.rang_on
    day = todo.rings_on
    if day and todo.time and moment(day, todo.time, todo.timezone) <= now:
        rang_on, day = day, next(todo.rings(now, day + datetime.timedelta(1)), None)
    snoozed_until = row.snoozed_until if row.snoozed_until and row.snoozed_until > now else None
    rings_at = moment(day, todo.time, todo.timezone) if day and todo.time else None
    due_at = min(filter(None, (rings_at, snoozed_until)), default=None)
    return {"task_id": row.task_id, "day": day, "rang_on": rang_on, "snoozed_until": snoozed_until, "due_at": due_at}
