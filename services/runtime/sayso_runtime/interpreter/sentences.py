"""Reads one message as a todo: what to do, and when."""

import re
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from functools import lru_cache

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.due_dates import take_date
from sayso_runtime.interpreter.dates.leftovers import ask_about_unread
from sayso_runtime.interpreter.dates.other_zones import find_named_zone, on_own_clock
from sayso_runtime.interpreter.dates.reading import Reading
from sayso_runtime.interpreter.dates.repeat_phrases import take_repeat
from sayso_runtime.interpreter.dates.several_times import take_several_times
from sayso_runtime.interpreter.dates.times import (
    LENGTH,
    implied_part,
    part_of_day,
    read_times,
    shifted,
    spell_out,
    take_delay,
    take_time,
)
from sayso_runtime.interpreter.dates.words import CARDINAL, DURATION
from sayso_runtime.interpreter.descriptions import as_description, take_request
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.interpreter.words import cut, fold, hide_names, one_of

LONGEST = 600
"""The longest sentence that is read: a description's 500 characters, and the words around them."""
_FILLER = one_of(
    """let's lets say how what about maybe perhaps probably i think guess it it's its that is due do make works would
    will be fine good great ok okay then for me on the date day should try go with instead sounds better prefer
    repeat only just too"""
)
_ONLY_FILLER = re.compile(rf"(?:{_FILLER}\b[ ,]*)*")
_LEAD_IN = r"(?:(?:(?:how|what) about|let['\u2019]?s (?:say|go with)|maybe|to) )"
_HOUR = re.compile(
    rf"(?:(?!(?:on|the|date|day|only|just|repeat) )(?:{_FILLER}|that's|at|around|to) )*"
    rf"((?:half )?{CARDINAL}(?:[:.]?[0-9]{{2}}| {CARDINAL})?)(?:,? (?:please|actually|sorry|instead|then))?[.!?]?"
)
_BEFOREHAND = r"(?:before(?:hand)?|earlier|early|ahead|in advance)"
NOTICE = re.compile(rf"[,.]? (?:and )?remind me (?:{LENGTH}|{DURATION}) {_BEFOREHAND}(?: please)?[.!]?$")
_OFFSET = re.compile(rf"\b{LENGTH} (?:{_BEFOREHAND}|after)\b")
_DAWN, _NOON = time(6), time(12)


@dataclass(frozen=True)
class Sentence:
    """One message, or one part of a message, read as a todo."""

    words: str
    """What is left without the request, the date, the time and the repeat."""
    schedule: Schedule
    requested: bool
    """Whether it asks for a todo in so many words."""

    @property
    def description(self) -> str | None:
        return as_description(self.words)


def read_sentence(text: str, background: Background, *, is_whole: bool = False) -> Sentence:
    """Read a message. It `is_whole` if no draft, heading or saved todo can supply a day that it lacks."""
    if len(text := " ".join(text.split())) > LONGEST:
        words, requested = take_request(text)
        return Sentence(words, Schedule(), requested)
    rings, zone, part = background.has_reminders, background.timezone, background.part_of_day
    needed = Background(background.now, rings, timezone=zone, part_of_day=part, knows_word=background.knows_word)
    return _read(text, needed, is_whole=is_whole)


@lru_cache(32)  # Each meaning that is tried reads the same words again.
def _read(text: str, background: Background, *, is_whole: bool) -> Sentence:
    text = spell_out(text) if background.has_reminders else text
    part = part_of_day(text) or background.part_of_day
    notice = NOTICE.search(fold(text)) if background.has_reminders else None
    text = text[: notice.start()] if notice else text
    zone = find_named_zone(text, background)
    text = cut(text, zone.spans) if zone else text
    reading = _read_schedule(text, part or implied_part(text), background)
    schedule = reading.schedule
    if not (part or zone or schedule.repeat or schedule.later_times):
        schedule = _later_today(text, schedule, background, is_whole=is_whole)
    if background.has_reminders and (part == "night" or re.search("midnight|24:00", fold(text))):
        schedule = _after_midnight(schedule, background, is_night=part == "night")
    if notice and notice["duration"] and schedule.repeat:  # The rule would have to name other days.
        schedule = replace(schedule, date=Vague.DATE, repeat=Vague.REPEAT)
    elif notice:
        schedule |= shifted(schedule, notice, -1)
    elif schedule.time and _OFFSET.search(hide_names(text)):
        schedule = replace(schedule, time=Vague.TIME)
    words, requested = take_request(reading.text)
    if schedule and not re.search(r"\b(?:wh\w+|how|if|it)\b", fold(words)):  # "The party is on Friday".
        words = re.sub(" (?:is|are)$", "", words)
    if zone:
        schedule = on_own_clock(schedule, zone, background, is_whole=is_whole)
    return Sentence(words, schedule, requested or bool(notice))


def read_bare_schedule(text: str, background: Background) -> Schedule | None:
    """Read a message that says when and nothing else: "how about Friday?"."""
    sentence = read_sentence(re.sub(f"(?i)^{_LEAD_IN}", "", text), background)
    return sentence.schedule if sentence.schedule and _ONLY_FILLER.fullmatch(fold(sentence.words)) else None


def read_bare_hour(text: str, background: Background) -> Schedule | None:
    """Read a number where a time is expected: "9", "930", "nine thirty"."""
    hour = _HOUR.fullmatch(fold(text))
    return read_bare_schedule("at " + re.sub(r"(?<=[0-9]) ?(?=[0-9]{2}$)", ":", hour[1]), background) if hour else None


def _read_schedule(text: str, part: str | None, background: Background) -> Reading:
    """Take out the times, the repeat or delay, and the day, in that order, since each may have words of the next."""
    reading, rings = Reading(text, background), background.has_reminders
    take_several_times(reading, part)
    if not reading.schedule.time:
        take_time(reading, part)
    take_repeat(reading)
    if rings and not reading.schedule.repeat:
        take_delay(reading)
    if not reading.schedule.date:
        take_date(reading)
    if reading.schedule.repeat or (rings and (reading.schedule or take_request(reading.text)[1])):
        ask_about_unread(reading, text)
    return reading


def _later_today(text: str, schedule: Schedule, background: Background, *, is_whole: bool) -> Schedule:
    """Move an hour that has passed to the evening: "today at 8" said at noon, or "at 11" said in the afternoon."""
    now = background.now.time()
    if not isinstance(schedule.time, time) or schedule.time >= now:
        return schedule
    evening = next(iter(read_times(text, "evening").values()), None)
    is_next = is_whole and not schedule.date and isinstance(evening, time) and _NOON <= now < evening
    moves = schedule.date == background.today or (is_next and not implied_part(text))
    return replace(schedule, time=evening) if evening and moves else schedule


def _after_midnight(schedule: Schedule, background: Background, *, is_night: bool) -> Schedule:
    """Move the small hours of "Friday night" to Saturday, unless they are the ones under way."""
    day, hour = schedule.date, schedule.time
    if not isinstance(hour, time) or hour >= _DAWN or schedule.later_times:
        return schedule
    if is_night and ";BY" in str(schedule.repeat):  # The rule would have to name other days.
        return replace(schedule, repeat=Vague.REPEAT)
    if schedule.repeat or not isinstance(day, date) or day == date.max:
        return schedule
    is_under_way = day == background.today and background.now.time() < hour
    return schedule if is_under_way else replace(schedule, date=day + timedelta(1))
