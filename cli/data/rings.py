"""Moves reminders past the rings that they may already have had somewhere else."""

from sqlalchemy import ColumnElement, Connection, func, select

from shared.alarms import ALARMS, move_on, store_moved
from shared.tables import alarms


def skip_past_rings(connection: Connection, *where: ColumnElement[bool]) -> int:
    """Returns how many reminders were moved."""
    moved = 0
    now = connection.execute(select(func.clock_timestamp())).scalar_one()
    due = ALARMS.where(alarms.c.due_at <= now, *where).execution_options(yield_per=5000)
    for rows in connection.execute(due).partitions():
        store_moved(connection, [move_on(row, now) for row in rows])
        moved += len(rows)
    return moved
