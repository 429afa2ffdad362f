"""A stored todo, and what it becomes when it is changed. Nothing here reads or writes."""

import datetime
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sayso import repeats
from sayso.errors import Refused
from sayso.horizon import LAST_DAY
from sayso.series import MOST_EXCEPTIONS, Series, midnight

LONGEST_DESCRIPTION, LONGEST_NOTE, LONGEST_LIST_NAME = 500, 4000, 60
NO_DATE = "No date"
"""The group of the todos that have no date. It comes after those of `group_spans`."""


def group_spans(today: datetime.date) -> dict[str, tuple[datetime.date, datetime.date]]:
    """Return the groups of the dated todos, in order, each with the first and last due day that it holds."""
    day = datetime.timedelta(1)
    return {
        "Overdue": (datetime.date.min, today - day),
        "Today": (today, today),
        "Later": (today + day, datetime.date.max),
    }


@dataclass(frozen=True)
class Todo:
    """One of a person's todos. One that has a time is a reminder."""

    description: str
    date: datetime.date | None
    """The day that it was set for, or the first day of a repeat. Without one it has no time and no repeat."""
    timezone: str
    time: datetime.time | None = None
    repeat: str | None = None
    """The RRULE by which it repeats, if it does."""
    rings_on: datetime.date | None = None
    """The day of its next ring, if it has one. A repeat with no time never rings, and is due on this day."""
    done: bool = False
    id: str = ""
    number: int = 0
    """The short number by which its person names it. No other todo of theirs ever gets the same."""
    revision: int = 0
    """The count that each change raises. A ring, or a repeat's progress, is no change."""
    rang_on: datetime.date | None = None
    """The day of its last ring, until that is done."""
    snoozed_until: datetime.datetime | None = field(default=None, compare=False)
    """When it rings once more. A snooze is no change to the todo, so comparisons leave it out."""
    list: str | None = None
    """The name of the list that it is on. To name a list that does not exist makes it."""
    note: str | None = None
    """Further text, which may have several lines."""
    important: bool = False
    finished_at: datetime.datetime | None = field(default=None, compare=False)
    """When it was marked as done. Sayso sets this as it stores the todo."""
    later_times: tuple[datetime.time, ...] = ()
    """The times after `time` at which it also rings on each of its days, in order."""
    skipped: tuple[datetime.datetime, ...] = ()
    """The occurrences that it leaves out. Each is a local day and time, which is midnight if it has no time."""
    moved: tuple[datetime.datetime, ...] = ()
    """The occurrences that it has besides the usual ones, because one was moved there."""
    ring_time: datetime.time | None = None
    """The time of its next ring, unless that is `time`."""
    rang_time: datetime.time | None = None
    """The time of its last ring, unless that is `time`."""
    added_by: str | None = field(default=None, compare=False)
    """The name of whoever added it to a shared list, if that was somebody else. It rings only for them."""
    adders_timezone: str | None = field(default=None, compare=False)
    """The zone in which such an item would ring if it were made to recur."""

    @property
    def due(self) -> datetime.date | None:
        """The day on which it is due, in its own `timezone`, or None if it has no date."""
        return self.rang_on or self.rings_on or self.date

    @property
    def due_time(self) -> datetime.time | None:
        """The time at which it is due on that day, if it has a time."""
        if self.time is None:
            return None
        if self.rang_on:
            return self.rang_time or self.time
        return self.ring_time if self.rings_on and self.ring_time else self.time

    @property
    def due_at(self) -> datetime.datetime | None:
        """The occurrence that is due."""
        return self._occurrence(self.due, self.due_time)

    @property
    def next_ring(self) -> datetime.datetime | None:
        """The occurrence that `rings_on` stands for."""
        return self._occurrence(self.rings_on, self.ring_time)

    @property
    def last_ring(self) -> datetime.datetime | None:
        """The occurrence that `rang_on` stands for."""
        return self._occurrence(self.rang_on, self.rang_time)

    @property
    def rings_at(self) -> datetime.datetime | None:
        """The moment of its next ring, if it has one."""
        return self.moment_of(self.next_ring) if self.time and self.next_ring else None

    @property
    def recurs(self) -> bool:
        """Whether it has a repeat or later times, and so more than one occurrence."""
        return bool(self.repeat or self.later_times)

    @property
    def series(self) -> Series:
        """All of its occurrences. It must have a date."""
        if self.date is None:
            raise ValueError("A todo with no date does not occur.")
        times = (self.time, *self.later_times) if self.time else ()
        return Series(self.date, self.repeat, times, self.skipped, self.moved)

    @property
    def when(self) -> str:
        """Its day, times and repeat in words, such as "Monday 2027-01-04 at 09:00, every Monday"."""
        if (due := self.due_at) is None:
            return NO_DATE
        return self.series.describe(due) if self.recurs else self.series.name([due])

    @property
    def how_often(self) -> str:
        """How it recurs, in words such as "every day, at 08:00 and 20:30". They are empty if it does not."""
        return self.series.how_often(self.due_at) if self.recurs and self.due_at else ""

    def moment_of(self, occurrence: datetime.datetime) -> datetime.datetime:
        """Return the moment, in UTC, at which one of its occurrences comes."""
        return repeats.moment(occurrence.date(), occurrence.time(), self.timezone)

    def seen_from(self, timezone: str) -> Self:
        """Return the todo with the day and time that a person in this zone reads on their own clock.

        Only a single reminder can differ: it keeps its moment when its person moves, whereas one that recurs
        follows them.
        """
        if self.due is None or self.time is None or self.recurs or self.timezone == timezone:
            return self
        try:
            local = repeats.moment(self.due, self.time, self.timezone).astimezone(ZoneInfo(timezone))
        except OverflowError:  # The calendar's first and last day have no neighbour to move to.
            return self
        except ZoneInfoNotFoundError:  # An update has dropped the zone, which must not hide a whole list.
            return self
        day = local.date()
        rings_on, rang_on = self.rings_on and day, self.rang_on and day
        return replace(self, date=day, time=local.time(), timezone=timezone, rings_on=rings_on, rang_on=rang_on)

    def other_clock(self, timezone: str) -> str | None:
        """Return the zone of its times, if that is not this one. Another member's repeat stays on their clock."""
        return self.timezone if self.added_by and self.time and self.recurs and self.timezone != timezone else None

    def when_for(self, timezone: str) -> str:
        """Return `when` as a person in this zone should read it."""
        when, clock = self.seen_from(timezone).when, self.other_clock(timezone)
        return f"{when} ({clock})" if clock else when

    def group(self, today: datetime.date) -> str:
        """Return the key of its group in a list: "Overdue", "Today", "Later", "No date" or "Done"."""
        if self.done:
            return "Done"
        if self.due is None:
            return NO_DATE
        return next(name for name, (first, last) in group_spans(today).items() if first <= self.due <= last)

    def coming(self, now: datetime.datetime, since: datetime.date = datetime.date.min) -> Iterator[datetime.datetime]:
        """Yield the occurrences from the day `since` on that would ring later than `now`.

        Those of a repeat with no time come from today on. Any other todo with no time has none.
        """
        return self._coming(now, midnight(since))

    def pending(self, since: datetime.date = datetime.date.min) -> Iterator[datetime.datetime]:
        """Yield the occurrences from the day `since` on that are not yet done, starting with the one that is due."""
        if self.due_at and self.due_at >= midnight(since):
            yield self.due_at
        if self.recurs and self.next_ring:
            later = self.series.occurrences(max(self.next_ring, midnight(since)))
            yield from (each for each in later if each != self.due_at)

    def rings(self, after: datetime.datetime, since: datetime.date = datetime.date.min) -> Iterator[datetime.date]:
        """Yield the days from `since` on which the reminder would ring later than `after`."""
        rings = self.coming(after, since) if self.time else ()
        return (day for day, _ in itertools.groupby(rings, key=datetime.datetime.date))

    def at(self, times: Iterable[datetime.time]) -> Self:
        """Return the todo at these times of day, given in any order. With none, it has no time."""
        ordered = sorted(set(times))
        return replace(self, time=ordered[0] if ordered else None, later_times=tuple(ordered[1:]))

    def with_rings(self, next_ring: datetime.datetime | None, last_ring: datetime.datetime | None) -> Self:
        """Return the todo with these occurrences as its next and its last ring."""
        (rings_on, ring_time), (rang_on, rang_time) = self._day_and_time(next_ring), self._day_and_time(last_ring)
        return replace(self, rings_on=rings_on, ring_time=ring_time, rang_on=rang_on, rang_time=rang_time)

    def scheduled(self, now: datetime.datetime, since: datetime.date = datetime.date.min) -> Self:
        """Return the todo with its next ring worked out afresh."""
        return self.with_rings(None if self.done else next(self.coming(now, since), None), self.last_ring)

    def unscheduled(self) -> Self:
        """Return the todo with no next or last ring, and with nothing skipped or moved, ready for a new schedule."""
        return replace(self.with_rings(None, None), skipped=(), moved=())

    def begun(self, now: datetime.datetime) -> Self:
        """Return the todo with a new series, which starts at its first occurrence from `date` on.

        "Every other Tuesday" and "3 times" count from there. A month that lacks the repeat's day takes its last one.
        """
        counting = ("COUNT", "INTERVAL") if "BY" in (self.repeat or "") else ("COUNT",)
        repeat = repeats.in_short_months(self.repeat, self.date) if self.repeat and self.date else self.repeat
        rule = ";".join(part for part in (repeat or "").split(";") if not part.startswith(counting))
        first = replace(self.unscheduled(), repeat=rule or None).scheduled(now)
        return replace(first, date=first.due, repeat=repeat)

    def completed(self, now: datetime.datetime) -> Self:
        """Return the todo as done. If it recurs, only the occurrence that is due is done, unless it is the last."""
        if self.recurs and (later := self._after_due(now)):
            return self.with_rings(later, None)
        return replace(self.with_rings(None if self.time else self.next_ring, self.last_ring), done=True)

    def reopened(self, now: datetime.datetime) -> Self:
        """Return the todo open again at the occurrence that was due, which stays due even if it has since passed."""
        todo = replace(self, done=False)
        if self.time is None or self.due_at is None:
            return todo
        ring = self._after_due(now) if self.rang_on else next(self._coming(now, self.due_at), None)
        return todo.with_rings(ring, self.due_at if self.rings_on and ring != self.next_ring else self.last_ring)

    def skipping(self, occurrences: Iterable[datetime.datetime], now: datetime.datetime) -> Self:
        """Return the todo, which recurs, without these occurrences. Raise Refused if it would have none left."""
        return self._rearranged(set(occurrences), None, now)

    def moving(self, occurrence: datetime.datetime, to: datetime.datetime, now: datetime.datetime) -> Self:
        """Return the todo, which recurs, with one occurrence moved. One that moves into the past is due, unrung."""
        return self._rearranged({occurrence}, to, now)

    def _rearranged(self, gone: set[datetime.datetime], to: datetime.datetime | None, now: datetime.datetime) -> Self:
        series, today = self.series.without(gone), midnight(self._local(now).date())
        last = None if self.last_ring in gone else self.last_ring
        # All that lies before `first` is over, or was done ahead of time.
        first = self.next_ring if self.time else self.due_at
        if first in gone and not self.time:
            first = max(first, today)
        if to and self.time and self.moment_of(to) <= now:
            last = to
        elif to and (first is None or to < first):
            end = first or to
            over = itertools.takewhile(lambda each: each < end, series.occurrences(to))
            series, first = series.without(over), to
        series = series.including(to) if to else series
        ring = first and next(series.occurrences(first), None)
        if (due := last or ring) is None:
            raise Refused("That is the last time that it is due, so finish it or delete it instead.")
        series = series.forgetting(min(due, today))
        if len(series.skipped) + len(series.moved) > MOST_EXCEPTIONS:
            raise Refused("Too much of it is skipped or moved already. Give it a new date or repeat instead.")
        return replace(self, skipped=series.skipped, moved=series.moved).with_rings(ring, last)

    def _coming(self, now: datetime.datetime, since: datetime.datetime) -> Iterator[datetime.datetime]:
        if self.time:
            for occurrence in self.series.occurrences(max(since, self._local(now))):
                if (moment := self.moment_of(occurrence)) > now:
                    now = moment  # Times that the clocks skip all come at one moment, and ring once.
                    yield occurrence
        elif self.repeat:
            yield from self.series.occurrences(max(since, midnight(self._local(now).date())))

    def _after_due(self, now: datetime.datetime) -> datetime.datetime | None:
        """Return the first occurrence that is still to come once the one that is due is over."""
        if self.due_at is None or self.due_at.date() > LAST_DAY:  # Nothing comes beyond the horizon.
            return None
        after = max(now, self.moment_of(self.due_at)) if self.time and self.due_at > self._local(now) else now
        return next(self._coming(after, self.due_at + datetime.timedelta.resolution), None)

    def _local(self, now: datetime.datetime) -> datetime.datetime:
        return now.astimezone(ZoneInfo(self.timezone)).replace(tzinfo=None)

    def _occurrence(self, day: datetime.date | None, time: datetime.time | None) -> datetime.datetime | None:
        at = (time or self.time) if self.time else datetime.time.min
        return datetime.datetime.combine(day, at) if day else None

    def _day_and_time(self, ring: datetime.datetime | None) -> tuple[datetime.date | None, datetime.time | None]:
        """Return an occurrence as it is stored: without its time if that is the usual one."""
        if ring is None:
            return None, None
        return ring.date(), ring.time() if self.time and ring.time() != self.time else None


@dataclass(frozen=True)
class Member:
    """Somebody who is on a shared list."""

    id: int
    name: str


@dataclass(frozen=True)
class TodoList:
    """One of a person's lists. It stays when its last todo has gone."""

    id: str
    name: str
    open_count: int = 0
    creator: str | None = None
    """The name of whoever made it, if that was somebody else. Only they rename, empty, delete or share it."""
    members: tuple[Member, ...] = ()
    """Everybody else who is on it, by name. Its creator is among them."""
    invited: tuple[str, ...] = ()
    """The names of those who have been asked to join it, and have not yet answered."""

    @property
    def shared_with(self) -> str:
        """The names of its other members, which are empty unless it is shared."""
        return ", ".join(member.name for member in self.members)

    @property
    def readers(self) -> str:
        """Who else would see something that is put on it now, such as "Ben, Cleo once they accept"."""
        return ", ".join(
            [*(each.name for each in self.members), *(f"{name} once they accept" for name in self.invited)]
        )

    @property
    def label(self) -> str:
        """Its name and who else sees it, such as "Shopping (shared with Ben)"."""
        if not self.readers:
            return self.name
        if self.name.endswith("(shared)"):  # A member's name for it, beside a namesake.
            return f"{self.name}, with {self.readers}"
        return f"{self.name} (shared with {self.readers})"


@dataclass(frozen=True)
class Ring:
    """The ringing of a reminder, which is passed to an action whose trigger is "todo_due"."""

    todo: Todo
    """The reminder. Its `due` and `due_time` are the day and time that ring."""
    is_late: bool
    """Whether the ring comes late, as when Sayso was not running."""
    is_again: bool = False
    """Whether it repeats an important reminder's ring, which has not been answered."""
