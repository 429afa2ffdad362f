"""Reads the time of day from a sentence: "at half past six", "in 20 minutes"."""

import contextlib
import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice

from sayso_runtime.drafts.clock_times import clock_times
from sayso_runtime.interpreter.dates.due_dates import choose_date
from sayso_runtime.interpreter.dates.reading import Reading
from sayso_runtime.interpreter.dates.words import ANY_DAY, CARDINAL, DAY_PART, DURATION, TOMORROW, duration, number
from sayso_runtime.interpreter.descriptions import REQUEST_BEFORE, take_request
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.interpreter.words import DETERMINER, Span, cut, fold, hide_names

_MOST_TIMES = 12
_EARLIEST_HOUR = {"morning": 0, "waking": 4, "early": 6, "dining": 11, "afternoon": 12, "evening": 12, "night": 18}
"""For each part of the day, the first of the twelve hours that a bare hour can mean."""
_LEAD = re.compile(
    r"\b(?:(?P<range>(?:from |between |at )?[0-9]{1,2}(?::[0-9]{2})? ?(?:-|to|and|or) ?)"
    rf"|(?:from|between|until|till|before|after|around|for|in the {DAY_PART}) )$"
)
_TAIL = re.compile(
    rf"(?: (?:sharp|in the {DAY_PART}|at night)"
    rf"|(?P<range>(?:,? (?:and|or|to|until|till) |-){CARDINAL})"
    r"(?=$|[,;!?]|\.$| (?:to|on|every|each|daily|tomorrow)\b))?\b"
)
# "In 1:30" is a length, of hours or of minutes, but "check in 1:30" is a time.
_LENGTH_AS_TIME = re.compile(r"(?<!check )(?<!clock )(?<!log )(?<!sign )(?<!dial )\b(?:with)?in [0-9]+:[0-9:]+$")
_OCCASION = re.compile(
    r"\b(?:(?P<waking>wake|get up|(?:^|set (?:\w+ )?)alarm|breakfast|sunrise)"
    r"|(?P<dining>dinner|supper|drinks|pub|party|movie|film|cinema|concert)|(?P<night>to (?:bed|sleep)|bedtime))\b"
)
_ONLY_MENTIONS = re.compile(
    r"\b(?:book|buy|order|plan|prep|prepare|reserve|defrost|cancel|confirm|call|ring|email|text|for(?! d)|about)\b"
    r"|(?<!\bto )(?<!\bat )\bthe $"
)
_RANGE = re.compile(r" ?(?:-|to|and|or|until|till|,) ?")
_DESCRIBES = re.compile(rf"\b(?:{DETERMINER}|to) $")
_PART_OF_DAY = re.compile(
    rf"\b(?:(?:this|tomorrow|every|each|the|at|\w*days?) (?:early |late )?({DAY_PART})s?(?!-)|to(night)|(night)ly)\b"
)
_READING = re.compile(
    rf"(?:(?:at|by|um|à|@) ?(?:about |around )?)?"
    rf"(?:(?:a )?(?P<offset>half|quarter|{CARDINAL})(?: minutes)? (?:(?P<way>past|after|to) |(?<=half )))?"
    r"(?P<hour>[0-9]{1,2}|[a-z]+)"
    r"(?:[:.h ]?(?P<minute>[0-9]{2})(?::[0-9]{2})?|[ -](?P<spoken>fifteen|thirty|forty.five))?"
    r" ?(?:(?P<half>[ap])\.?m\.?|(?P<whole_day>uhr|hours|hrs|h)|o.?clock|in the \w+|at night|-?ish)?"
)
_AMOUNT = rf"(?:{CARDINAL}|an?)"
_AND_A_HALF = r"[.,]5| ?½| 1/2| and a half"
LENGTH = (
    rf"(?:(?P<half_hour>(?:half|½|1/2) an hour|(?:a half|½|1/2) hour)|(?P<quarter>(?:a )?quarter of an hour)"
    rf"|(?:(?P<hours>{_AMOUNT})(?P<half_before>{_AND_A_HALF})? ?(?:hours?|hrs?|h)(?P<half_after> and a half)?)?"
    rf"(?:(?(hours)(?: and | )?)(?P<minutes>{_AMOUNT}) ?(?:more )?(?:minutes?|mins?|(?<=[0-9])m)|(?(hours)|(?!))))"
)
_DELAY = re.compile(
    rf"\b(?:(?P<lead>in )(?:about |around )?)?(?:{DURATION},? (?:and )?)?{LENGTH}"
    r"(?:'?s? time| (?P<from_now>from now))?(?![\w'-])"
)
_TIMER = re.compile(
    rf"(?:(?:set|start) )?(?:an? )??(?P<named>timer (?:for )?)?(?P<length>{LENGTH})(?(named)| timer)(?= for | to |$)"
)
_HOUR_AFTER_DAY = re.compile(
    rf"(?P<asked>remind me )?\b(?:today|tonight|{TOMORROW}) "
    r"(?=(?:2[0-3]|1?[0-9])(?:[.!]?$| with | please|(?(asked) (?:to|about) [a-z]|(?!))))"
)


def spell_out(text: str) -> str:
    """Return the text with the preposition that shorthand leaves out: "timer in 10 minutes", "tomorrow at 11"."""
    words = take_request(text)[0]
    if timer := _TIMER.match(fold(words)):
        return f"timer{words[timer.end() :]} in {timer['length']}"
    day = _HOUR_AFTER_DAY.search(hide_names(text))
    return f"{text[: day.end()]}at {text[day.end() :]}" if day and not any(clock_times(text)) else text


def part_of_day(text: str) -> str | None:
    """Return the part of the day that the text names, as "tonight" does, if it names one."""
    parts = {found[found.lastindex or 0] for found in _PART_OF_DAY.finditer(hide_names(text))}
    return parts.pop() if len(parts) == 1 else None


def implied_part(text: str) -> str | None:
    """Return the half of the day that the errand itself is in: "dinner at 8", but not "book dinner at 8"."""
    folded = fold(text)
    found = _OCCASION.search(folded)
    return found.lastgroup if found and not _ONLY_MENTIONS.search(folded, 0, found.start()) else None


def read_times(text: str, part: str | None) -> dict[Span, time | Vague]:
    """Return the clock times by where they stand with their prepositions, except one such as "the 9:15 train"."""
    folded, times = hide_names(text), dict[Span, time | Vague]()
    for found in islice(clock_times(text), _MOST_TIMES):
        start, end = found.span()
        if folded[start:end] != fold(found[0]) or _LENGTH_AS_TIME.search(folded, max(0, start - 7), end):
            continue
        value = read_time(folded[start:end], part)
        if tail := _TAIL.match(folded, end):
            end, value = tail.end(), Vague.TIME if tail["range"] else value
        window = max(0, start - 30)
        if times and (start < max(times)[1] or _RANGE.fullmatch(folded, max(times)[1], start)):
            (start, _), _ = times.popitem()
            times[start, end] = Vague.TIME
        elif lead := _LEAD.search(folded, window, start):
            times[lead.start(), end] = Vague.TIME if lead["range"] else value
        elif not _DESCRIBES.search(folded, window, start):
            times[start, end] = value
    return times


def take_time(reading: Reading, part: str | None) -> None:
    """Take out the clock time, which is vague if there are several. `part` is the part of the day that is meant."""
    times = read_times(reading.text, part)
    spans, values = list(times), set(times.values())
    if len(values) > 1 and REQUEST_BEFORE.search(reading.folded, 0, spans[0][0]):
        spans = spans[:1]  # The other is part of the description: "remind me at 2 about the call at 3".
    reading.take(spans, time=Vague.TIME if len(values) > 1 else next(iter(values), None))


def take_delay(reading: Reading) -> None:
    """Take out "in 20 minutes". Beside another delay or a time, the time is vague."""
    if not (delays := [found for found in _DELAY.finditer(reading.folded) if found["lead"] or found["from_now"]]):
        return
    now, delay = reading.background.now, delays[0]
    day, spans = choose_date(rest := cut(reading.text, [delay.span()]), now.date())
    if day in (None, now.date()):  # Not so in "run 5 km in 30 minutes on Friday".
        # It is rounded up, so that it never rings early.
        moment = now + duration(delay["duration"] or "") + length(delay) + timedelta(seconds=59)
        is_vague = len(delays) > 1 or reading.schedule.time
        when = (
            Schedule(now.date(), Vague.TIME) if is_vague else Schedule(moment.date(), time(moment.hour, moment.minute))
        )
        reading.text, reading.schedule = cut(rest, spans), replace(when, relative=True)


def length(found: re.Match[str]) -> timedelta:
    """Return the length of time that a match of LENGTH names."""
    half = found["half_hour"] or found["half_before"] or found["half_after"]
    minutes = number(found["minutes"] or "0") + (30 if half else 15 if found["quarter"] else 0)
    return timedelta(hours=number(found["hours"] or "0"), minutes=minutes)


def shifted(schedule: Schedule, by: re.Match[str], sign: int) -> Schedule:
    """Return the new day or time after a shift by a DURATION or a LENGTH. `sign` is 1 for later, or 0 if unknown.

    A time crosses midnight only if it has one day to take along.
    """
    day, hour = schedule.date, schedule.time
    with contextlib.suppress(ValueError, OverflowError):
        if sign and by["duration"] and isinstance(day, date):
            return Schedule(day + duration(by["duration"]) * sign)
        if sign and not by["duration"] and isinstance(hour, time) and not schedule.later_times:
            moment = datetime.combine(ANY_DAY, hour) + length(by) * sign
            if moment.date() == ANY_DAY:
                return Schedule(time=moment.time())
            if isinstance(day, date) and not schedule.repeat:
                return Schedule(day + (moment.date() - ANY_DAY), moment.time())
    return Schedule(Vague.DATE) if by["duration"] else Schedule(time=Vague.TIME)


def in_part_of_day(hour: int, part: str | None) -> int:
    """Return the hour out of 24 for one out of 12. With no part of the day named, 7 to 11 are in the morning."""
    earliest = _EARLIEST_HOUR.get(part or "", 7)
    return (earliest + (hour - earliest) % 12) % 24


def read_time(words: str, part: str | None) -> time | Vague:
    """Return the time that these folded words name, with nothing around them."""
    if words.endswith(("noon", "midday", "midnight")) and not words.endswith("afternoon"):
        return time(0 if words.endswith("midnight") else 12)
    if not (found := _READING.fullmatch(words)):
        return Vague.TIME
    if found["way"] == "to" and found["offset"].isdigit():  # "At 5 to 6" may be a range.
        return Vague.TIME
    hour = number(found["hour"])
    counts_to_24 = hour > 12 or found["hour"].startswith("0") or found["whole_day"] or re.search("[0-9]h", words)
    if found["half"] and hour <= 12:
        hour = in_part_of_day(hour, "morning" if found["half"] == "a" else "evening")
    elif not counts_to_24:
        hour = in_part_of_day(hour, part_of_day(words) or part)
    offset = {"half": 30, "quarter": 15}.get(found["offset"]) or number(found["offset"] or "0")
    minutes = 60 * hour + number(found["minute"] or found["spoken"] or "0")
    return time(*divmod((minutes + (-offset if found["way"] == "to" else offset)) % (24 * 60), 60))
