"""What Sayso has done lately: its attempts' outcomes, its model calls, and the turns and messages that failed.

As in `status`, every query follows an index and stops at a limit, and nothing holds anybody's words.
"""

import datetime
import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, Text, func, literal_column, or_, select, text

from sayso_shared.admin.attempts import AUDITED_ATTEMPT
from sayso_shared.admin.status import IS_UNKNOWN, MOST_COUNTED, MOST_LISTED, count_rows
from sayso_shared.db.database import load_sql
from sayso_shared.db.tables import attempts, audit, chats, context_receipts, outbox, people

READ_MODEL_CALLS = load_sql(__file__, "read_model_calls")

OUTCOMES = ("succeeded", "failed_safe", "outcome_unknown", "manually_resolved")
QUANTILES = (0.5, 0.95, 1.0)
MOST_TURNS = 2_000  # Fewer than MOST_COUNTED, since each turn's JSON is parsed.

# Postgres uses the index `context_receipts_failed` only if this is spelt as it is there.
FAILURE = literal_column("calls -> -1 ->> 'failure'", Text)


@dataclass(frozen=True)
class Activity:
    """What Sayso has done in a period that ends now."""

    outcomes: dict[str, int]
    model_calls: int
    model_seconds: dict[float, float]
    """How long the model calls took, by quantile. It is empty if there was no call."""
    failed_turns: dict[str, int]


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
    return count_rows(connection, _dropped(period))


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
