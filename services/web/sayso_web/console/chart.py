"""The numbers behind the chart of outcomes: a bar for each of the last hours."""

import datetime
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from sayso_shared.admin.status import MOST_COUNTED

HOURS = 24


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
