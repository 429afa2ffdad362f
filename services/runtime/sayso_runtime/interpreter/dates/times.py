"""Reads the time of day from a sentence: "at half past six", "in 20 minutes"."""

import re
from dataclasses import dataclass
from datetime import time, timedelta
from itertools import islice

from dateutil.relativedelta import relativedelta

from sayso_runtime.drafts.clock_times import clock_times
from sayso_runtime.interpreter.dates.words import CARDINAL, DURATION, duration, number
from sayso_runtime.interpreter.wishes import Vague
from sayso_runtime.interpreter.words import DETERMINER, Span, fold, is_quoted

_MOST_TIMES = 12
_EARLIEST_HOUR = {"morning": 0, "waking": 4, "dining": 11, "afternoon": 12, "evening": 12, "night": 18}
"""For each part of the day, the first of the twelve hours that a bare hour can mean."""
_PART = r"(?:morning|afternoon|evening|night)"
_LEAD = re.compile(
    r"\b(?:(?P<range>(?:from |between |at )?[0-9]{1,2}(?::[0-9]{2})? ?(?:-|to|and|or) ?)"
    rf"|(?:from|between|until|till|before|after|around|for|in the {_PART}) )$"
)
_TAIL = re.compile(
    rf"(?: (?:sharp|in the {_PART}|at night)"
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
    rf"\b(?:(?:this|tomorrow|every|each|the|at|\w*days?) (?:early |late )?({_PART})s?(?!-)|to(night)|(night)ly)\b"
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
    rf"(?:(?(hours)(?: and | )?)(?P<minutes>{_AMOUNT}) ?(?:minutes?|mins?|(?<=[0-9])m)|(?(hours)|(?!))))"
)
_DELAY = re.compile(
    rf"\b(?:(?P<lead>in )(?:about |around )?)?(?:{DURATION},? (?:and )?)?{LENGTH}"
    r"(?:'?s? time| (?P<from_now>from now))?(?![\w'-])"
)


@dataclass(frozen=True)
class ClockTime:
    """A time of day that a sentence names."""

    span: Span
    """Where the time stands in the text, with its preposition."""
    time: time | Vague


def part_of_day(text: str) -> str | None:
    """Return the part of the day that the text names, as "tonight" does, if it names one."""
    parts = {found[found.lastindex or 0] for found in _PART_OF_DAY.finditer(fold(text))}
    return parts.pop() if len(parts) == 1 else None


def implied_part(text: str) -> str | None:
    """Return the half of the day that the errand itself is in: "dinner at 8", but not "book dinner at 8"."""
    folded = fold(text)
    found = _OCCASION.search(folded)
    return found.lastgroup if found and not _ONLY_MENTIONS.search(folded, 0, found.start()) else None


def read_times(text: str, part: str | None) -> list[ClockTime]:
    """Return the clock times in the text, except any that names a thing: "the 9:15 train"."""
    folded = fold(text)
    times: list[ClockTime] = []
    for found in islice(clock_times(text), _MOST_TIMES):
        start, end = found.span()
        if is_quoted(folded, start) or _LENGTH_AS_TIME.search(folded, max(0, start - 7), end):
            continue
        value = read_time(fold(found[0]), part)
        if tail := _TAIL.match(folded, end):
            end, value = tail.end(), Vague.TIME if tail["range"] else value
        window = max(0, start - 30)
        if times and (start < times[-1].span[1] or _RANGE.fullmatch(folded, times[-1].span[1], start)):
            times[-1] = ClockTime((times[-1].span[0], end), Vague.TIME)
        elif lead := _LEAD.search(folded, window, start):
            times.append(ClockTime((lead.start(), end), Vague.TIME if lead["range"] else value))
        elif not _DESCRIBES.search(folded, window, start):
            times.append(ClockTime((start, end), value))
    return times


def find_delay(text: str) -> tuple[Span, relativedelta | None] | None:
    """Return where the text says "in 20 minutes", and how long that is, unless it is one of several."""
    delays = [found for found in _DELAY.finditer(fold(text)) if found["lead"] or found["from_now"]]
    if not delays:
        return None
    first, *others = delays
    return first.span(), None if others else duration(first["duration"] or "") + length(first)


def length(found: re.Match[str]) -> timedelta:
    """Return the length of time that a match of LENGTH names."""
    half = found["half_hour"] or found["half_before"] or found["half_after"]
    minutes = number(found["minutes"] or "0") + (30 if half else 15 if found["quarter"] else 0)
    return timedelta(hours=number(found["hours"] or "0"), minutes=minutes)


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
