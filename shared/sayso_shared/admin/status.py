"""How Sayso stands now, for the console, `sayso status`, the metrics and the troubles. It holds nobody's words.

Every query follows an index and stops at a limit, so that looking at a Sayso in trouble does not add to the trouble.
"""

import datetime
from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, func, select, text

from sayso_shared.admin.attempts import list_attempts
from sayso_shared.admin.pauses import list_switches
from sayso_shared.db.database import load_sql
from sayso_shared.db.tables import attempts, chats, outbox, people
from sayso_shared.workers.doorbells import KINDS

READ_WAITING = load_sql(__file__, "read_waiting")

STEPS = ("chats", "attempts", "outbox", "timers")
STUCK_AFTER = datetime.timedelta(minutes=5)
MOST_COUNTED = 10_000
MOST_LISTED = 20

IS_UNKNOWN = attempts.c.state == "outcome_unknown"


@dataclass(frozen=True)
class Backlog:
    """The work that waits at one step: how much there is, and the age of the oldest."""

    waiting: int = 0
    oldest_seconds: float = 0


@dataclass(frozen=True)
class Status:
    """The present state of Sayso's waiting work, workers, switches and attempts."""

    steps: dict[str, Backlog]
    workers: dict[str, int]
    paused: dict[str, bool]
    unknown_attempts: int
    stuck_attempts: int


def read_status(connection: Connection) -> Status:
    rows = connection.execute(READ_WAITING, {"most": MOST_COUNTED})
    steps = {row.step: Backlog(row.waiting, row.oldest_seconds) for row in rows}
    return Status(
        steps={step: steps.get(step, Backlog()) for step in STEPS},
        workers=count_workers(connection),
        paused=list_switches(connection),
        unknown_attempts=count_unknown_attempts(connection),
        stuck_attempts=count_rows(connection, _stuck()),
    )


def count_workers(connection: Connection) -> dict[str, int]:
    """Return how many workers of each kind are alive."""
    alive = Counter(connection.scalars(text("SELECT kind FROM live_workers")))
    return {kind: alive[kind] for kind in KINDS}


def count_unknown_attempts(connection: Connection) -> int:
    return count_rows(connection, select(attempts.c.created_at).where(IS_UNKNOWN))


def list_troubled_attempts(connection: Connection) -> list[dict[str, Any]]:
    """Return the latest attempts whose outcome is unknown, and then some that are stuck."""
    stuck = connection.scalars(_stuck().limit(MOST_LISTED)).all()
    unknown = list_attempts(connection, IS_UNKNOWN, limit=MOST_LISTED)
    return unknown + list_attempts(connection, attempts.c.id.in_(stuck))


def count_stalled_messages(connection: Connection) -> int:
    """Return how many waiting messages met an outage at their last try."""
    return count_rows(connection, select(outbox.c.due_at).where(outbox.c.stalled, outbox.c.due_at.is_not(None)))


def count_unreachable_people(connection: Connection) -> int:
    """Return how many active people have blocked the bot, or have never started it."""
    blocked = select(chats.c.id).join(people).where(chats.c.blocked, chats.c.address.is_not(None), people.c.active)
    return count_rows(connection, blocked)


def in_words(seconds: float) -> str:
    """Return a duration as a person reads it, such as "5 min"."""
    for unit, length in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{int(seconds // length)} {unit}"
    return f"{int(seconds)} s"


def _stuck() -> Select[Any]:
    """Return the query for attempts that have been unfinished for too long.

    It is limited before the age is looked at, or Postgres might go through every old attempt.
    """
    due = select(*attempts.c["id", "state", "created_at"]).where(attempts.c.due_at.is_not(None))
    first = due.order_by(attempts.c.due_at).limit(MOST_COUNTED).subquery()
    is_unfinished = first.c.state.in_(["queued", "executing"])
    return select(first.c.id).where(is_unfinished, first.c.created_at < func.now() - STUCK_AFTER)


def count_rows(connection: Connection, query: Select[*tuple[Any, ...]]) -> int:
    """Return how many rows a query has, up to MOST_COUNTED."""
    return connection.execute(select(func.count()).select_from(query.limit(MOST_COUNTED).subquery())).scalar_one()
