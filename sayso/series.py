"""The occurrences of a todo: each of its times on each of its days, but for those that were skipped or moved.

An occurrence is a day and a time on its person's clock, so it has no zone. That of a todo with no time is at midnight.
"""

import datetime
import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from sayso import repeats
from sayso.fields import show_day

MOST_EXCEPTIONS = 500
"""The most occurrences of one todo that may be skipped or moved at a time."""
MOST_DAYS_NAMED = 3


def midnight(day: datetime.date) -> datetime.datetime:
    return datetime.datetime.combine(day, datetime.time.min)


@dataclass(frozen=True)
class Series:
    """When a dated todo occurs."""

    start: datetime.date
    rule: str | None
    times: Sequence[datetime.time]
    """The times of each day, in order. A todo with no time has none."""
    skipped: tuple[datetime.datetime, ...] = ()
    """The occurrences that the rule and the times give, but that are left out."""
    moved: tuple[datetime.datetime, ...] = ()
    """The occurrences that they do not give, in order."""

    def occurrences(self, since: datetime.datetime) -> Iterator[datetime.datetime]:
        """Yield the occurrences from `since` on, in order."""
        skipped = set(self.skipped)
        usual = (each for each in self._usual(since.date()) if each not in skipped)
        return (each for each in heapq.merge(usual, self.moved) if each >= since)

    def without(self, occurrences: Iterable[datetime.datetime]) -> Self:
        gone = set(occurrences)
        skipped = {*self.skipped, *gone.difference(self.moved)}
        return replace(self, skipped=tuple(sorted(skipped)), moved=tuple(sorted(set(self.moved) - gone)))

    def including(self, occurrence: datetime.datetime) -> Self:
        if occurrence in itertools.takewhile(lambda each: each <= occurrence, self._usual(occurrence.date())):
            return replace(self, skipped=tuple(each for each in self.skipped if each != occurrence))
        return replace(self, moved=tuple(sorted({*self.moved, occurrence})))

    def forgetting(self, before: datetime.datetime) -> Self:
        """Return the series without the exceptions that are over."""
        skipped, moved = (tuple(each for each in kind if each >= before) for kind in (self.skipped, self.moved))
        return replace(self, skipped=skipped, moved=moved)

    def describe(self, due: datetime.datetime) -> str:
        """Return the occurrence that is due and those that follow in words."""
        if not self.rule:
            return self.name(sorted({due, *self.occurrences(due)}))
        return f"{self.name([due])}{' (moved)' if due in self.moved else ''}, {self.how_often(due)}"

    def how_often(self, due: datetime.datetime) -> str:
        """Return the rule, the times and the exceptions after `due` in words. A time that `due` has is left out."""
        words = [repeats.describe(self.rule, self.start)] if self.rule else []
        if len(self.times) > 1 or (self.times and self.times[0] != due.time()):
            words.append(repeats.describe_times(self.times))
        for lead, kind in ("but not", self.skipped), ("and also", self.moved):
            if ahead := [each for each in kind if each > due]:
                words.append(f"{lead} {self.name(ahead)}")
        return ", ".join(words)

    def name(self, occurrences: Sequence[datetime.datetime]) -> str:
        """Return these occurrences in words, such as "Monday 2027-01-04 at 08:00 and 20:30"."""
        days = [
            show_day(day) + (f" {repeats.describe_times([each.time() for each in on_day])}" if self.times else "")
            for day, on_day in itertools.groupby(occurrences, key=datetime.datetime.date)
        ]
        if len(days) > MOST_DAYS_NAMED + 1:
            days[MOST_DAYS_NAMED:] = [f"{len(days) - MOST_DAYS_NAMED} more days"]
        return " and ".join(days)

    def _usual(self, since: datetime.date) -> Iterator[datetime.datetime]:
        days, times = repeats.days(self.rule, self.start, since), self.times or [datetime.time.min]
        return (datetime.datetime.combine(day, time) for day in days for time in times)
