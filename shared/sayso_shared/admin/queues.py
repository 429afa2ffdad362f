"""The work that waits in Postgres for each kind of worker, counted as `sayso status` counts it."""

from dataclasses import dataclass

from sqlalchemy import Connection

from sayso_shared.admin.status import MOST_COUNTED, READ_WAITING, count_workers

STEP_OF_KIND = {"runtime": "chats", "executor": "attempts", "notifier": "outbox"}


@dataclass(frozen=True)
class Queue:
    """The unfinished work of one kind of worker."""

    kind: str
    waiting: int
    leased: int
    """How much of the waiting work is in flight."""
    workers: int


def read_queues(connection: Connection) -> list[Queue]:
    """Return a queue for every kind, whether or not it has work or a worker."""
    rows = connection.execute(READ_WAITING, {"most": MOST_COUNTED})
    counts = {row.step: (row.waiting, row.leased) for row in rows}
    workers = count_workers(connection)
    return [Queue(kind, *counts.get(step, (0, 0)), workers[kind]) for kind, step in STEP_OF_KIND.items()]
