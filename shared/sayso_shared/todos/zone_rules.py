"""Describes a time zone for an iCalendar file, with yearly rules wherever its clock changes follow one.

Outlook reads only rules, and zoneinfo gives none. So the changes are found by asking it, and the rules from those.
"""

import calendar
import datetime
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sayso.repeats import CODES

YEARS_BACK = 15
# The time zone database lists irregular changes, such as Morocco's, until 2087. The rule that follows must show too.
YEARS_AHEAD = 80
STEP_SECONDS = 6 * 86400  # No two changes are closer together.


class Clocks(NamedTuple):
    """How a zone's clocks are set."""

    offset: datetime.timedelta
    is_seasonal: bool
    name: str


class ClockChange(NamedTuple):
    """A change of a zone's clocks."""

    before: Clocks
    after: Clocks
    at: datetime.datetime
    """The moment of the change, on the clock as it was before."""


@dataclass
class Run:
    """The same change in successive years."""

    first: ClockChange
    last: ClockChange
    rules: list[str]
    """The yearly rules that give each of its days, the most widely understood first."""


def describe_zone(name: str, year: int) -> Iterator[str]:
    """Yield the lines of a VTIMEZONE that holds from some years before this one on."""
    zone, last_year = ZoneInfo(name), year + YEARS_AHEAD
    start, end = (calendar.timegm((each, 1, 1, 0, 0, 0)) for each in (year - YEARS_BACK, last_year + 1))
    opening = _change(_clocks(zone, start), _clocks(zone, start), start)
    yield from ("BEGIN:VTIMEZONE", f"TZID:{name}")
    for run in [Run(opening, opening, []), *_runs(_changes(zone, start, end))]:
        yield from _observance(run, last_year)
    yield "END:VTIMEZONE"


def _clocks(zone: ZoneInfo, timestamp: int) -> Clocks:
    local = datetime.datetime.fromtimestamp(timestamp, zone)
    return Clocks(local.utcoffset() or datetime.timedelta(), bool(local.dst()), local.tzname() or "")


def _change(before: Clocks, after: Clocks, timestamp: int) -> ClockChange:
    return ClockChange(before, after, datetime.datetime.fromtimestamp(timestamp, datetime.timezone(before.offset)))


def _changes(zone: ZoneInfo, start: int, end: int) -> Iterator[ClockChange]:
    """Yield each change of the zone's clocks between two timestamps, found to the second by bisection."""
    times = range(start, end, STEP_SECONDS)
    for (low, before), (high, after) in itertools.pairwise((time, _clocks(zone, time)) for time in times):
        if before != after:
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if _clocks(zone, middle) == before else (low, middle)
            yield _change(before, after, high)


def _runs(changes: Iterator[ClockChange]) -> list[Run]:
    """Return the changes gathered into runs that one yearly rule can describe, the earliest first."""
    by_kind = defaultdict[object, list[Run]](list)
    for change in changes:
        runs, rules = by_kind[change.before, change.after, change.at.time()], _rules_for(change.at.date())
        follows = runs and runs[-1].last.at.year == change.at.year - 1
        if follows and (shared := [rule for rule in runs[-1].rules if rule in rules]):
            runs[-1].last, runs[-1].rules = change, shared
        else:
            runs.append(Run(change, change, rules))
    return sorted(itertools.chain(*by_kind.values()), key=lambda run: run.first.at)


def _rules_for(day: datetime.date) -> list[str]:
    """Return the yearly rules that give this day in its year."""
    month, weekday = f"BYMONTH={day.month}", list(CODES)[day.weekday()]
    length, from_end = calendar.monthrange(day.year, day.month)[1], (day - datetime.date(day.year + 1, 1, 1)).days
    rules = [f"{month};BYDAY=-1{weekday}"] if day.day > length - 7 else []
    rules += [f"{month};BYDAY={(day.day + 6) // 7}{weekday}", f"{month};BYMONTHDAY={day.day}"]
    # "The Friday on or after the 23rd". Egypt's week reaches into the next month, so it is counted from the year's end.
    rules += [f"{month};BYDAY={weekday};BYMONTHDAY={week}" for week in _weeks_with(day.day, range(1, length + 1))]
    return rules + [f"BYDAY={weekday};BYYEARDAY={week}" for week in _weeks_with(from_end, range(-365, 0))]


def _weeks_with(number: int, allowed: range) -> list[str]:
    """Return each list of seven successive numbers that has this one."""
    weeks = (range(first, first + 7) for first in range(number - 6, number + 1))
    return [",".join(map(str, week)) for week in weeks if week[0] in allowed and week[-1] in allowed]


def _observance(run: Run, last_year: int) -> Iterator[str]:
    """Yield the lines of a run's STANDARD or DAYLIGHT component."""
    before, after, at = run.first
    # Ireland's seasonal time is its winter, but to a calendar app DAYLIGHT is the clock that is ahead.
    is_summer = after.offset > before.offset and (before.is_seasonal or after.is_seasonal)
    kind = "DAYLIGHT" if is_summer else "STANDARD"
    yield from (f"BEGIN:{kind}", f"DTSTART:{at:%Y%m%dT%H%M%S}", f"TZNAME:{after.name}")
    yield from (f"TZOFFSETFROM:{_offset(before)}", f"TZOFFSETTO:{_offset(after)}")
    if run.last != run.first:
        # Two days later, since some readers take UNTIL for a local time.
        until = f";UNTIL={run.last.at + datetime.timedelta(2):%Y%m%d}T000000Z" if run.last.at.year < last_year else ""
        yield f"RRULE:FREQ=YEARLY;{run.rules[0]}{until}"
    yield f"END:{kind}"


def _offset(clocks: Clocks) -> str:
    return f"{datetime.time(tzinfo=datetime.timezone(clocks.offset)):%z}"
