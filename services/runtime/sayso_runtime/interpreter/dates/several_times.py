"""Reads several times on one day: "at 8am and 8:30pm", "every 2 hours from 9 to 5", "twice a day"."""

import re
from datetime import date, time, timedelta

from sayso.repeats import MOST_TIMES
from sayso_runtime.interpreter.dates.due_dates import choose_date
from sayso_runtime.interpreter.dates.reading import Reading
from sayso_runtime.interpreter.dates.repeat_phrases import find_repeats
from sayso_runtime.interpreter.dates.times import LENGTH, length, read_time, read_times
from sayso_runtime.interpreter.dates.words import CARDINAL, CARRIES_ON, DURATION, WEEKDAY, number
from sayso_runtime.interpreter.wishes import Vague
from sayso_runtime.interpreter.words import cut, one_of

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


def find_several_times(folded: str) -> dict[re.Pattern[str], re.Match[str]]:
    """Return the words that name several times: a step with its hours, or else a count, a list or both."""
    if (step := _STEP.search(folded)) and (hours := _HOURS.search(folded)):
        return {_STEP: step, _HOURS: hours}
    return {pattern: found for pattern in (_A_DAY, _LIST) if (found := pattern.search(folded))}


def take_several_times(reading: Reading, part: str | None) -> None:
    """Take out the times, if the text names several for one errand. `part` is the part of the day that is meant."""
    if not (found := find_several_times(reading.folded)):
        return
    step, a_day, listed = found.get(_STEP), found.get(_A_DAY), found.get(_LIST)
    times = sorted(_in_order(re.findall(_TIME, listed[0]), part)) if listed else []
    times = _in_steps(step, found[_HOURS], part) if step else times
    text, spans = reading.text, [each.span() for each in found.values()]
    is_daily = step or a_day or (listed and _FOR_DAYS.match(reading.folded, listed.end()))
    reading.take(spans, time=Vague.TIME)
    day, _ = choose_date(reading.text, reading.background.today)
    if is_daily and not find_repeats(reading.folded) and not isinstance(day, date):
        end = max(end for _, end in spans)  # The words that they imply take their place, beside any "for 3 days".
        reading.text = f"{cut(text[:end], spans)} every day{text[end:]}".strip()
    if times and not (a_day and len(times) != number(a_day["count"] or "2")):
        reading.take(time=times[0], later_times=tuple(times[1:]) or None)
    else:  # "Twice a day at 8" names too few.
        reading.take(read_times(reading.text, None))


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
    for first_part in (part, part or "morning"):  # "At 6 and 6" cannot start in the evening.
        first = read_time(named[0], first_part)
        times = [first] if isinstance(first, time) else []
        for words in named[1:] if times else ():
            readings = {each for half in ("morning", "evening") if isinstance(each := read_time(words, half), time)}
            fitting = readings if len(readings) == 1 else {each for each in readings if each > times[-1]}
            times += sorted(fitting)[:1]
        if len(set(times)) == len(named):
            return times
    return []
