"""The numbers behind the charts: outcomes in each of the last hours, and tokens on each of the last days."""

import datetime
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from sayso_shared.admin.status import MOST_COUNTED

HOURS = 24
DAYS = 30
UNITS = (("B", 10**9), ("M", 10**6), ("k", 10**3))


@dataclass(frozen=True)
class Chart:
    """The outcomes of attempts, counted for each hour and in all."""

    bars: list[tuple[datetime.datetime, Counter[str]]]
    totals: Counter[str]
    top: int
    """The number at the top of the scale. It is even, so that the middle line is at a whole number."""
    is_cut: bool
    """Whether there were more outcomes than are counted, so that the earliest bars may be too short."""


def chart_of(outcomes: Mapping[datetime.datetime, Counter[str]], now: datetime.datetime) -> Chart:
    # Counted back in UTC, where no hour is skipped or repeated.
    latest = now.replace(minute=0, second=0, microsecond=0).astimezone(datetime.UTC)
    starts = [latest - datetime.timedelta(hours=back) for back in reversed(range(HOURS))]
    bars = [(start.astimezone(now.tzinfo), outcomes.get(start, Counter())) for start in starts]
    tallest = max(1, *(counts.total() for _, counts in bars))
    return Chart(
        bars=bars,
        totals=sum((counts for _, counts in bars), Counter()),
        top=tallest + tallest % 2,
        is_cut=sum(counts.total() for counts in outcomes.values()) >= MOST_COUNTED,
    )


def round_up(count: int) -> int:
    """Return a round, even number for the top of a scale that must hold this count."""
    step: int = 2 * 10 ** max(0, len(str(count // 3)) - 1)
    return -(-count // step) * step


def in_short(count: int) -> str:
    """Return a count to three figures, such as "1.25M"."""
    rounded = float(f"{count:.3g}")
    unit, size = next(((unit, size) for unit, size in UNITS if rounded >= size), ("", 1))
    return f"{rounded / size:g}{unit}"
