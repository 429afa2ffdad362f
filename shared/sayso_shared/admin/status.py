"""The numbers behind the console, `sayso status`, the metrics and the troubles. None comes from anybody's words.

Every query follows an index and stops at a limit, so that looking at a Sayso in trouble does not add to the trouble.
"""

import datetime
import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, Text, func, literal_column, or_, select, text

from sayso_shared.admin.attempts import AUDITED_ATTEMPT, list_attempts
from sayso_shared.admin.pauses import list_switches
from sayso_shared.db.database import load_sql
from sayso_shared.db.tables import attempts, audit, chats, context_receipts, outbox, people
from sayso_shared.workers.doorbells import KINDS

READ_WAITING = load_sql(__file__, "read_waiting")
READ_MODEL_CALLS = load_sql(__file__, "read_model_calls")

STEPS = ("chats", "attempts", "outbox", "timers")
OUTCOMES = ("succeeded", "failed_safe", "outcome_unknown", "manually_resolved")
QUANTILES = (0.5, 0.95, 1.0)
STUCK_AFTER = datetime.timedelta(minutes=5)
MOST_COUNTED = 10_000
MOST_TURNS = 2_000  # Fewer, since each one's JSON is parsed.
MOST_LISTED = 20

# Postgres uses the index `context_receipts_failed` only if this is spelt as it is there.
FAILURE = literal_column("calls -> -1 ->> 'failure'", Text)
IS_UNKNOWN = attempts.c.state == "outcome_unknown"


@dataclass(frozen=True)
class Step:
    """The work that waits at one step: how much there is, and the age of the oldest."""

    waiting: int = 0
    oldest_seconds: float = 0


@dataclass(frozen=True)
class Status:
    """The present state of Sayso's waiting work, workers, switches and attempts."""

    steps: dict[str, Step]
    workers: dict[str, int]
    paused: dict[str, bool]
    unknown_attempts: int
    stuck_attempts: int


@dataclass(frozen=True)
class Activity:
    """What Sayso has done in a period that ends now."""

    outcomes: dict[str, int]
    model_calls: int
    model_seconds: dict[float, float]
    """How long the model calls took, by quantile. It is empty if there was no call."""
    failed_turns: dict[str, int]


def read_status(connection: Connection) -> Status:
    rows = connection.execute(READ_WAITING, {"most": MOST_COUNTED})
    steps = {row.step: Step(row.waiting, row.oldest_seconds) for row in rows}
    return Status(
        steps={step: steps.get(step, Step()) for step in STEPS},
        workers=count_workers(connection),
        paused=list_switches(connection),
        unknown_attempts=count_unknown_attempts(connection),
        stuck_attempts=_count(connection, _stuck()),
    )


def count_workers(connection: Connection) -> dict[str, int]:
    """Return how many workers of each kind are alive."""
    alive = Counter(connection.scalars(text("SELECT kind FROM live_workers")))
    return {kind: alive[kind] for kind in KINDS}


def count_unknown_attempts(connection: Connection) -> int:
    return _count(connection, select(attempts.c.created_at).where(IS_UNKNOWN))


def read_activity(connection: Connection, period: datetime.timedelta) -> Activity:
    by_hour = count_outcomes(connection, period).values()
    bounds = {"period": period, "most": MOST_TURNS, "quantiles": list(QUANTILES)}
    calls, seconds = connection.execute(READ_MODEL_CALLS, bounds).one()
    codes = connection.scalars(_failed_turns(period).with_only_columns(FAILURE).limit(MOST_TURNS))
    return Activity(
        outcomes={state: sum(hour[state] for hour in by_hour) for state in OUTCOMES},
        model_calls=calls,
        model_seconds=dict(zip(QUANTILES, seconds, strict=True)) if seconds else {},
        failed_turns=dict(Counter(codes)),
    )


def count_outcomes(
    connection: Connection, period: datetime.timedelta, timezone: str = "UTC"
) -> dict[datetime.datetime, Counter[str]]:
    """Return how many attempts reached each outcome, by the start of the hour in which they did.

    Each counts once, under its latest outcome. They are counted in the audit trail, which has an index for that time.
    """
    states = {f"attempt.{state}": state for state in OUTCOMES}
    # An unknown outcome that is settled has a second record, which is the one that counts.
    is_still_unknown = select(attempts.c.id).where(attempts.c.id == AUDITED_ATTEMPT, IS_UNKNOWN).exists()
    latest = (
        select(func.date_trunc("hour", audit.c.created_at, timezone).label("hour"), audit.c.action)
        .where(audit.c.created_at > func.now() - period, audit.c.action.in_(states))
        .where(or_(audit.c.action != "attempt.outcome_unknown", is_still_unknown))
        .order_by(audit.c.created_at.desc())
        .limit(MOST_COUNTED)
        .subquery()
    )
    hours: dict[datetime.datetime, Counter[str]] = {}
    counted = select(latest.c.hour, latest.c.action, func.count()).group_by(*latest.c)
    for hour, action, count in connection.execute(counted):
        hours.setdefault(hour, Counter())[states[action]] = count
    return hours


def list_troubled_attempts(connection: Connection) -> list[dict[str, Any]]:
    """Return the latest attempts whose outcome is unknown, and then some that are stuck."""
    stuck = connection.scalars(_stuck().limit(MOST_LISTED)).all()
    unknown = list_attempts(connection, IS_UNKNOWN, limit=MOST_LISTED)
    return unknown + list_attempts(connection, attempts.c.id.in_(stuck))


def list_failed_turns(connection: Connection, period: datetime.timedelta) -> list[dict[str, Any]]:
    """Return the latest turns whose last model call failed, each with its failure's code and its duration."""
    milliseconds = context_receipts.c.calls[-1]["milliseconds"].label("milliseconds")
    return _latest(connection, _failed_turns(period).add_columns(FAILURE.label("code"), milliseconds))


def list_latest_failures(connection: Connection) -> list[str]:
    """Return the codes of the turns that have failed since the model last served one, the latest first."""
    latest = text("SELECT failure FROM model_turns ORDER BY created_at DESC LIMIT :most")
    return list(itertools.takewhile(bool, connection.scalars(latest, {"most": MOST_LISTED}).all()))


def list_dropped_messages(connection: Connection, period: datetime.timedelta) -> list[dict[str, Any]]:
    """Return the latest outgoing messages that were dropped for good."""
    return _latest(connection, _dropped(period).add_columns(*outbox.c["chat_id", "revision", "tries"]))


def count_dropped_messages(connection: Connection, period: datetime.timedelta) -> int:
    """Return how many messages were dropped for good in this period."""
    return _count(connection, _dropped(period))


def count_stalled_messages(connection: Connection) -> int:
    """Return how many waiting messages met an outage at their last try."""
    return _count(connection, select(outbox.c.due_at).where(outbox.c.stalled, outbox.c.due_at.is_not(None)))


def count_unreachable_people(connection: Connection) -> int:
    """Return how many active people have blocked the bot, or have never started it."""
    blocked = select(chats.c.id).join(people).where(chats.c.blocked, chats.c.address.is_not(None), people.c.active)
    return _count(connection, blocked)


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


def _failed_turns(period: datetime.timedelta) -> Select[*tuple[Any, ...]]:
    at = context_receipts.c.created_at
    found = select(at.label("at"), context_receipts.c.chat_id).where(FAILURE.is_not(None), at > func.now() - period)
    return found.order_by(at.desc())


def _dropped(period: datetime.timedelta) -> Select[*tuple[Any, ...]]:
    at = outbox.c.lost_at
    return select(at.label("at")).where(at > func.now() - period).order_by(at.desc())


def _latest(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
    """Return the first rows of a query that has a `chat_id` and a time `at`, each with its person's name."""
    rows = query.limit(MOST_LISTED).subquery()
    named = select(rows, people.c.name.label("person")).join(chats, chats.c.id == rows.c.chat_id).join(people)
    return [row._asdict() for row in connection.execute(named.order_by(rows.c.at.desc()))]


def _count(connection: Connection, query: Select[*tuple[Any, ...]]) -> int:
    return connection.execute(select(func.count()).select_from(query.limit(MOST_COUNTED).subquery())).scalar_one()
