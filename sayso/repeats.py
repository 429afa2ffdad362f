"""Repeats: the RRULEs that Sayso takes, their days and times, and their wording."""

import calendar
import datetime
import heapq
import itertools
import re
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

from sayso.horizon import LAST_DAY

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
CODES = {name[:2].upper(): name for name in WEEKDAYS}
WORKDAYS = "MO,TU,WE,TH,FR"
PLACES = {1: "first", 2: "second", 3: "third", 4: "fourth", -1: "last"}
SHORTEST_MONTH = 28
MOST_TIMES = 48
"""The most times at which one reminder rings in a day."""

_DAY = f"(?:{'|'.join(CODES)})"
_MONTH_DAY = "(?:-1|[1-9]|[12][0-9]|3[01])"
_IN_MONTH = (
    f"(?:;BYMONTHDAY={_MONTH_DAY}(?:,{_MONTH_DAY}){{0,9}}|;BYDAY=(?:-1|[1-4]){_DAY}"
    f"|;BYMONTHDAY={_MONTH_DAY}(?:,{_MONTH_DAY}){{1,10}};BYSETPOS=[-0-9,]{{2,20}}"
    f"|;BYDAY=(?:{WORKDAYS}|{_DAY});BYSETPOS=(?:-1|[1-4]))"
)
_INTERVAL = "(?:;INTERVAL=[1-9][0-9]{0,2})?"
# Only rules that `describe` can put into words in full.
SUPPORTED = re.compile(
    f"FREQ=(?:DAILY{_INTERVAL}|WEEKLY{_INTERVAL}(?:;BYDAY={_DAY}(?:,{_DAY}){{0,6}})?|MONTHLY{_INTERVAL}{_IN_MONTH}?"
    f"|YEARLY{_INTERVAL}(?:;BYMONTH=(?:[1-9]|1[0-2]){_IN_MONTH}?)?)(?:;COUNT=[1-9][0-9]{{0,2}}|;UNTIL=[0-9]{{8}})?"
)
ORDER = ("FREQ", "INTERVAL", "BYMONTH", "BYMONTHDAY", "BYDAY", "BYSETPOS", "COUNT", "UNTIL")


def normalize(rule: str) -> str:
    """Return the rule in its one spelling. Raise ValueError if it is not supported."""
    parts = _parts(rule.upper().replace("+", "").strip("; ").removeprefix("RRULE:"))
    parts = {name: value for name, value in parts.items() if f"{name}={value}" not in ("INTERVAL=1", "WKST=MO")}
    if parts.get("FREQ") == "DAILY" and "BYDAY" in parts and "INTERVAL" not in parts:
        parts["FREQ"] = "WEEKLY"
    if "UNTIL" in parts:
        parts["UNTIL"] = datetime.date.fromisoformat(parts["UNTIL"].partition("T")[0]).strftime("%Y%m%d")
    normal = _joined_parts(parts)
    if not SUPPORTED.fullmatch(normal):
        raise ValueError
    # BYSETPOS with days of the month is taken only in the form that `in_short_months` writes.
    if _takes_last_day(parts) and parts != parts | _or_last_day(_month_days(parts, LAST_DAY)):
        raise ValueError
    return normal


def in_short_months(rule: str, start: datetime.date) -> str:
    """Return the rule such that a month which lacks one of its days takes its last day instead.

    A plain RRULE leaves such a month out. A yearly rule changes only if it is for 29 February.
    """
    parts = _parts(rule)
    if parts["FREQ"] not in ("MONTHLY", "YEARLY") or "BYDAY" in parts or _takes_last_day(parts):
        return rule
    named = sorted(set(_month_days(parts, start)))
    if -1 in named or named[-1] <= SHORTEST_MONTH:
        return rule
    if parts["FREQ"] == "YEARLY" and (parts.setdefault("BYMONTH", str(start.month)), named[-1]) != ("2", 29):
        return rule
    return _joined_parts(parts | _or_last_day(named))


def days(rule: str | None, start: datetime.date, since: datetime.date = datetime.date.min) -> Iterator[datetime.date]:
    """Yield the days of the series from `since` on, or its one day if there is no rule. None is beyond the horizon.

    This is not dateutil's `rrule`, which walks from the start to reach a far day, and to the year 9999 to find none.
    """
    parts = _parts(rule or "FREQ=DAILY;COUNT=1")
    last = min(datetime.date.fromisoformat(parts["UNTIL"]), LAST_DAY) if "UNTIL" in parts else LAST_DAY
    count = int(parts["COUNT"]) if "COUNT" in parts else None
    walk = _by_months if parts["FREQ"] in ("MONTHLY", "YEARLY") else _by_days
    # Only a count needs the days before `since`, and it has at most three digits.
    found = walk(parts, start, start if count else max(start, since), last)
    first = since.toordinal()
    return (datetime.date.fromordinal(day) for day in itertools.islice(found, count) if day >= first)


def moment(day: datetime.date, time: datetime.time, timezone: str) -> datetime.datetime:
    """Return the moment, in UTC, at which the zone's clocks show this day and time.

    A time that comes twice is the first of the two. One that the clocks skip is the next that exists.
    """
    zone, local = ZoneInfo(timezone), datetime.datetime.combine(day, time)
    while (found := local.replace(tzinfo=zone).astimezone(datetime.UTC)).astimezone(zone).replace(tzinfo=None) != local:
        local += datetime.timedelta(minutes=1)
    return found


def describe(rule: str, start: datetime.date) -> str:
    """Return the rule in words, such as "every Monday", for a series that begins on `start`."""
    parts = _parts(rule)
    unit, interval = UNITS[parts["FREQ"]], int(parts.get("INTERVAL", 1))
    every = f"every {unit}" if interval == 1 else f"every {interval} {unit}s"
    if unit == "week":
        names = _weekdays(parts["BYDAY"]) if "BYDAY" in parts else WEEKDAYS[start.weekday()]
        every = f"every {names}" if interval == 1 else f"{every} on {names.replace('weekday', 'weekdays')}"
    elif unit != "day":
        every += f" on the {_day_in_month(parts, start)}"
        every += f" of {MONTHS[int(parts.get('BYMONTH', start.month)) - 1]}" if unit == "year" else ""
        if _takes_last_day(parts):
            every += " (or the 28th in other years)" if unit == "year" else " (or the last day of a shorter month)"
    if "COUNT" in parts:
        every += ", once" if parts["COUNT"] == "1" else f", {parts['COUNT']} times"
    return every + (f", until {datetime.date.fromisoformat(parts['UNTIL'])}" if "UNTIL" in parts else "")


def describe_times(times: Sequence[datetime.time]) -> str:
    """Return a day's times in words, such as "at 08:00 and 20:30" or "every 2 hours from 09:00 to 17:00"."""
    gaps = {later - earlier for earlier, later in itertools.pairwise(60 * time.hour + time.minute for time in times)}
    if len(times) <= 3 or len(gaps) > 1:
        return f"at {_joined([f'{time:%H:%M}' for time in times])}"
    gap = gaps.pop()
    step = f"{gap} minutes" if gap % 60 else f"{gap // 60} hours"
    step = {1: "minute", 60: "hour"}.get(gap, step)
    return f"every {step} from {times[0]:%H:%M} to {times[-1]:%H:%M}"


def _parts(rule: str) -> dict[str, str]:
    pairs = [part.partition("=")[::2] for part in rule.split(";")]
    if len(parts := dict(pairs)) < len(pairs):
        raise ValueError
    return parts


def _joined_parts(parts: dict[str, str]) -> str:
    return ";".join(f"{name}={parts[name]}" for name in sorted(parts, key=ORDER.index))


def _or_last_day(named: list[int]) -> dict[str, str]:
    """Return the parts of a rule for these days of the month, or for the last day of a month that lacks one."""
    if named != sorted(set(named)) or named[0] < 1 or named[-1] <= SHORTEST_MONTH:
        raise ValueError
    if len(named) == 1:  # The latest of the days up to it, which is how calendar apps spell this.
        days, places = [*range(SHORTEST_MONTH, named[0] + 1)], [-1]
    else:  # The month's last day is among the first so many only if it stands in for another.
        days, places = [*named, -1], [*range(1, len(named) + 1)]
    return {"BYMONTHDAY": ",".join(map(str, days)), "BYSETPOS": ",".join(map(str, places))}


def _takes_last_day(parts: dict[str, str]) -> bool:
    return "BYMONTHDAY" in parts and "BYSETPOS" in parts


def _month_days(parts: dict[str, str], start: datetime.date) -> list[int]:
    """Return the days of the month that the rule names, without those that `_or_last_day` has added."""
    listed = [int(day) for day in parts.get("BYMONTHDAY", str(start.day)).split(",")]
    if not _takes_last_day(parts):
        return listed
    return listed[-1:] if parts["BYSETPOS"] == "-1" else listed[:-1]


def _by_days(parts: dict[str, str], start: datetime.date, first: datetime.date, last: datetime.date) -> Iterator[int]:
    """Yield the ordinals of a daily or weekly rule's days, from `first` to `last`."""
    step, origins = int(parts.get("INTERVAL", 1)) * (7 if parts["FREQ"] == "WEEKLY" else 1), {start.toordinal()}
    if "BYDAY" in parts:
        origins = {start.toordinal() - start.weekday() + weekday for weekday in _weekday_numbers(parts["BYDAY"])}
    begin, end = first.toordinal(), last.toordinal() + 1
    return iter(heapq.merge(*(range(begin + (origin - begin) % step, end, step) for origin in origins)))


def _by_months(parts: dict[str, str], start: datetime.date, first: datetime.date, last: datetime.date) -> Iterator[int]:
    """Yield the ordinals of a monthly or yearly rule's days, from `first` to `last`."""
    step = int(parts.get("INTERVAL", 1)) * (12 if parts["FREQ"] == "YEARLY" else 1)
    origin = 12 * start.year + int(parts.get("BYMONTH", start.month)) - 1
    begin, end = 12 * first.year + first.month - 1, 12 * last.year + last.month
    for months in range(begin + (origin - begin) % step, end, step):
        year, month = months // 12, months % 12 + 1
        found = (datetime.date(year, month, day) for day in _days_of_month(parts, start, year, month))
        yield from (day.toordinal() for day in found if first <= day <= last)


def _days_of_month(parts: dict[str, str], start: datetime.date, year: int, month: int) -> list[int]:
    opens_on, length = calendar.monthrange(year, month)
    if _takes_last_day(parts):
        return sorted({min(day, length) for day in _month_days(parts, start)})
    if "BYDAY" not in parts:
        return sorted({length if day == -1 else day for day in _month_days(parts, start) if day <= length})
    place, weekdays = int(parts.get("BYSETPOS") or parts["BYDAY"][:-2]), _weekday_numbers(parts["BYDAY"])
    matching = [day for day in range(1, length + 1) if (opens_on + day - 1) % 7 in weekdays]
    return [matching[place - 1 if place > 0 else place]]


def _weekday_numbers(codes: str) -> set[int]:
    return {number for number, code in enumerate(CODES) if code in codes}


def _day_in_month(parts: dict[str, str], start: datetime.date) -> str:
    if "BYDAY" in parts and "BYSETPOS" in parts:
        return f"{PLACES[int(parts['BYSETPOS'])]} {_weekdays(parts['BYDAY'])}"
    if "BYDAY" in parts:
        return f"{PLACES[int(parts['BYDAY'][:-2])]} {CODES[parts['BYDAY'][-2:]]}"
    return _joined(["last day" if day == -1 else _ordinal(day) for day in _month_days(parts, start)])


def _weekdays(codes: str) -> str:
    return "weekday" if codes == WORKDAYS else _joined([CODES[code] for code in codes.split(",")])


def _ordinal(number: int) -> str:
    suffix = "th" if 4 <= number <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _joined(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]
