"""A stored todo, and what it becomes when it is changed. Nothing here reads or writes."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sayso import repeats
from sayso.fields import show_day
from sayso.horizon import LAST_DAY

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
    """The RRULE by which the reminder repeats, if it does."""
    rings_on: datetime.date | None = None
    """The day of its next ring, if it has one."""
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

    @property
    def due(self) -> datetime.date | None:
        """The day on which it is due, in its own `timezone`, or None if it has no date."""
        return self.rang_on or self.rings_on or self.date

    @property
    def when(self) -> str:
        """Its day, time and repeat in words, such as "Monday 2027-01-04 at 09:00, every Monday"."""
        if self.date is None or self.due is None:
            return NO_DATE
        when = show_day(self.due) + (f" at {self.time:%H:%M}" if self.time else "")
        return when + (f", {repeats.describe(self.repeat, self.date)}" if self.repeat else "")

    def seen_from(self, timezone: str) -> Self:
        """Return the todo with the day and time that a person in this zone reads on their own clock.

        Only a single reminder can differ: it keeps its moment when its person moves, whereas a repeat follows them.
        """
        if self.due is None or self.time is None or self.repeat or self.timezone == timezone:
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

    def group(self, today: datetime.date) -> str:
        """Return the key of its group in a list: "Overdue", "Today", "Later", "No date" or "Done"."""
        if self.done:
            return "Done"
        if self.due is None:
            return NO_DATE
        return next(name for name, (first, last) in group_spans(today).items() if first <= self.due <= last)

    def rings(self, after: datetime.datetime, since: datetime.date = datetime.date.min) -> Iterator[datetime.date]:
        """Yield the days from `since` on which the reminder would ring later than `after`."""
        if self.date is None or self.time is None:
            return
        earliest = max(since, after.date() - datetime.timedelta(2))  # Two zones can be this many days apart.
        for day in repeats.days(self.repeat, self.date, earliest):
            if repeats.moment(day, self.time, self.timezone) > after:
                yield day

    def scheduled(self, now: datetime.datetime, since: datetime.date = datetime.date.min) -> Self:
        """Return the todo with its next ring worked out afresh."""
        return replace(self, rings_on=None if self.done else next(self.rings(now, since), None))

    def begun(self, now: datetime.datetime) -> Self:
        """Return the todo with its series starting at its first ring from `date` on.

        "Every other Tuesday" and "3 times" count from there.
        """
        parts = (self.repeat or "").split(";")
        counting = ("COUNT", "INTERVAL") if any(part.startswith("BY") for part in parts) else ("COUNT",)
        rule = ";".join(part for part in parts if not part.startswith(counting))
        first = replace(self, repeat=rule or None, rings_on=None, rang_on=None).scheduled(now)
        return replace(first, date=first.due, repeat=self.repeat)

    def completed(self, now: datetime.datetime) -> Self:
        """Return the todo as done. Of a repeat, only the day that is due is done, unless it is the last."""
        if self.repeat and self.due and (later := self.scheduled(now, _day_after(self.due))).rings_on:
            return replace(later, rang_on=None)
        return replace(self, done=True, rings_on=None)

    def reopened(self, now: datetime.datetime) -> Self:
        """Return the todo open again on the day that was due, which stays due even if its ring has since passed."""
        if self.due is None:
            return replace(self, done=False)
        todo = replace(self, done=False).scheduled(now, _day_after(self.due) if self.rang_on else self.due)
        return replace(todo, rang_on=self.due) if self.rings_on and todo.rings_on != self.rings_on else todo


def _day_after(day: datetime.date) -> datetime.date:
    """Return the next day. Nothing rings beyond the horizon, so the count stops there, short of an overflow."""
    return min(day, LAST_DAY) + datetime.timedelta(1)


@dataclass(frozen=True)
class TodoList:
    """One of a person's lists. It stays when its last todo has gone."""

    id: str
    name: str
    open_count: int = 0


@dataclass(frozen=True)
class Ring:
    """The ringing of a reminder, which is passed to an action whose trigger is "todo_due"."""

    todo: Todo
    """The reminder. Its `due` is the day that rings."""
    is_late: bool
    """Whether the ring comes late, as when Sayso was not running."""
