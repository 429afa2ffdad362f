"""Reads several times on one day: "at 8am and 8:30pm", "every 2 hours from 9 to 5", "twice a day"."""

import re
from dataclasses import dataclass
from datetime import time, timedelta

from sayso.repeats import MOST_TIMES
from sayso_runtime.interpreter.dates.times import LENGTH, length, read_time
from sayso_runtime.interpreter.dates.words import CARDINAL, CARRIES_ON, DURATION, WEEKDAY, number
from sayso_runtime.interpreter.words import Span, is_quoted, one_of

_MINUTES_IN_A_DAY = 24 * 60
_DIAL = one_of("one two three four five six seven eight nine ten eleven twelve")
_TIME = (
    rf"(?:noon|midday|midnight|(?:(?:half|quarter) past )?(?:2[0-3]|[01]?[0-9]|{_DIAL})(?:[:.][0-5][0-9])?"
    r"(?: ?[ap](?:\.m\.|m)| o'?clock)?(?: in the (?:morning|afternoon|evening)| at night)?)(?![\w%/]|[:.][0-9])"
)
_WHEN = one_of("every each daily today tonight tomorrow this next twice weekdays")
# A bare number before other words counts things: "at 9 and 5 apples".
_ENDS = rf"(?:(?<=[ap]m)|(?<=:[0-9]{{2}})|(?=$|[,;.!?)]| (?:{CARRIES_ON}|{_WHEN}|{WEEKDAY}s?)\b))"
_LIST = re.compile(
    rf"(?<![\w:.])(?<!between )(?:at |(?=[0-9:.]{{1,5}} ?[ap]\.?m|[0-9]{{1,2}}:[0-9]{{2}},))"
    rf"{_TIME}(?:, (?:at )?{_TIME}){{0,{MOST_TIMES}}},? (?:and|&) (?:(?:again |then )?at )?{_TIME}{_ENDS}"
)
_STEP = re.compile(
    rf"\b(?:(?:every|each) (?:(?P<other>other hour)|hour|(?P<half>half[ -]hour)|{LENGTH})|hourly|once an hour)"
    r"(?![\w'-])"
)
_HOURS = re.compile(
    rf"(?<![\w:.])(?:(?:from |between )?(?P<first>{_TIME})(?: ?- ?| (?:to|and|until|till) )(?P<last>{_TIME})"
    rf"|(?:from|starting(?: at| from)?) (?P<only>{_TIME})){_ENDS}"
)
_A_DAY = re.compile(rf"\b(?:twice|(?P<count>{CARDINAL})(?: times|x)) (?:(?:a|per|every|each) day|daily)\b")
_FOR_DAYS = re.compile(rf",? for (?:the next )?{DURATION}(?!\w)")


@dataclass(frozen=True)
class SeveralTimes:
    """The times of one day that a sentence names."""

    spans: list[Span]
    times: list[time]
    """The times in order, or none if they are not certain."""
    is_daily: bool = False
    """Whether the words also mean every day, unless the sentence names other days."""


def find_several_times(folded: str, part: str | None) -> SeveralTimes | None:
    """Return the times, if the text names several for one errand. `part` is the part of the day that it names."""

    def find(pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.search(folded)
        return None if found and is_quoted(folded, found.start()) else found

    if (step := find(_STEP)) and (hours := find(_HOURS)):
        return SeveralTimes([step.span(), hours.span()], _in_steps(step, hours, part), is_daily=True)
    listed, a_day = find(_LIST), find(_A_DAY)
    times = _in_order(re.findall(_TIME, listed[0]), part) if listed else []
    if a_day and len(times) != number(a_day["count"] or "2"):
        times = []
    spans = [found.span() for found in (a_day, listed) if found]
    is_daily = bool(a_day or (listed and _FOR_DAYS.match(folded, listed.end())))
    return SeveralTimes(spans, sorted(times), is_daily) if spans else None


def _in_steps(step: re.Match[str], hours: re.Match[str], part: str | None) -> list[time]:
    """Return the times from the first hour to the last, or round the clock if no last one is named."""
    usual = timedelta(hours=2 if step["other"] else 0.5 if step["half"] else 1)
    gap = (length(step) if re.search(LENGTH, step[0]) else usual) // timedelta(minutes=1)
    named = [hours["only"]] if hours["only"] else [hours["first"], hours["last"]]
    ends = [60 * each.hour + each.minute for each in _in_order(named, part)]
    if not gap or not ends or (hours["only"] and _MINUTES_IN_A_DAY % gap):
        return []
    minutes = range(0, (ends[-1] - ends[0] or -1) % _MINUTES_IN_A_DAY + 1, gap)
    times = sorted(time(*divmod((ends[0] + each) % _MINUTES_IN_A_DAY, 60)) for each in minutes)
    return times if len(times) <= MOST_TIMES else []


def _in_order(named: list[str], part: str | None) -> list[time]:
    """Return the times as they are named. One that lacks its half of the day is the next after the one before."""
    for first_part in (part, "morning"):  # "At 6 and 6" cannot start in the evening.
        first = read_time(named[0], first_part)
        times = [first] if isinstance(first, time) else []
        for words in named[1:] if times else ():
            readings = {each for half in ("morning", "evening") if isinstance(each := read_time(words, half), time)}
            fitting = readings if len(readings) == 1 else {each for each in readings if each > times[-1]}
            times += sorted(fitting)[:1]
        if len(set(times)) == len(named):
            return times
    return []
