"""Reads one message as a todo: what to do, and when."""

import contextlib
import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.due_dates import choose_date, read_mentions
from sayso_runtime.interpreter.dates.leftovers import find_leftover, find_unknown_day, is_foreign
from sayso_runtime.interpreter.dates.other_zones import find_named_zone, on_own_clock
from sayso_runtime.interpreter.dates.repeat_limits import read_limits
from sayso_runtime.interpreter.dates.repeat_phrases import find_repeat
from sayso_runtime.interpreter.dates.several_times import SeveralTimes, find_several_times
from sayso_runtime.interpreter.dates.times import LENGTH, find_delay, implied_part, length, part_of_day, read_times
from sayso_runtime.interpreter.dates.words import CARDINAL, DURATION, duration
from sayso_runtime.interpreter.descriptions import REQUEST_BEFORE, as_description, take_request
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.interpreter.words import cut, fold, one_of

LONGEST = 600
"""The longest sentence that is read: a description's 500 characters, and the words around them."""
_FILLER = one_of(
    """let's lets say how what about maybe perhaps probably i think guess it it's its that is due do make works would
    will be fine good great ok okay then for me on the date day should try go with instead sounds better prefer
    repeat only just"""
)
_ONLY_FILLER = re.compile(rf"(?:{_FILLER}\b[ ,]*)*")
_LEAD_IN = r"(?:(?:(?:how|what) about|let['\u2019]?s (?:say|go with)|maybe|to) )"
_HOUR = re.compile(
    rf"{_LEAD_IN}?(?:at |around |about )?((?:half )?{CARDINAL}(?:[:.]?[0-9]{{2}}| {CARDINAL})?)(?:,? please)?[.!?]?"
)
_BEFOREHAND = r"(?:before(?:hand)?|earlier|early|ahead|in advance)"
NOTICE = re.compile(rf"[,.]? (?:and )?remind me (?:{LENGTH}|{DURATION}) {_BEFOREHAND}(?: please)?[.!]?$")
_OFFSET = re.compile(rf"\b{LENGTH} (?:{_BEFOREHAND}|after)\b")
_PART_OF_REPEAT = re.compile(r"(?:on )?the (?:second|third)$|(?<=and ).|(?<= or ).")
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
    text = " ".join(text.split())
    if len(text) > LONGEST:  # No description is this long, so the reading only has to be quick.
        background = replace(background, has_reminders=False)
    part = part_of_day(text) or background.part_of_day
    runs_overnight = part == "night" or re.search("midnight|24:00", fold(text))
    notice = NOTICE.search(fold(text)) if background.has_reminders else None
    text = text[: notice.start()] if notice else text
    zone = find_named_zone(text, background) if len(text) <= LONGEST else None
    text = cut(text, zone.spans) if zone else text
    untimed, (text, schedule) = text, _take_time(text, part or implied_part(text), background)
    if background.has_reminders:
        text, repeat = _take_repeat(text, background.today)
        schedule |= repeat
        if not repeat:
            text, schedule = _take_delay(text, schedule, background)
    if not schedule.date:
        text, schedule = _take_date(text, schedule, background)
    if background.has_reminders and (schedule or take_request(text)[1]):
        text, schedule = _ask_about_unread(untimed, text, schedule, background)
    if not (part or zone or schedule.repeat or schedule.later_times):
        schedule = _later_today(untimed, schedule, background, is_whole=is_whole)
    if background.has_reminders and runs_overnight and not schedule.later_times:
        schedule = _after_midnight(schedule, background)
    if notice:
        schedule = _ahead(schedule, notice, background)
    elif schedule.time and _OFFSET.search(fold(untimed[:LONGEST])):
        schedule = replace(schedule, time=Vague.TIME)
    words, requested = take_request(text)
    if zone:
        schedule = on_own_clock(schedule, zone, background, is_whole=is_whole)
    return Sentence(words, schedule, requested or bool(notice))


def read_bare_schedule(text: str, background: Background) -> Schedule | None:
    """Read a message that says when and nothing else: "how about Friday?"."""
    if len(text) > LONGEST:
        return None
    sentence = read_sentence(re.sub(f"(?i)^{_LEAD_IN}", "", text), background)
    return sentence.schedule if sentence.schedule and _ONLY_FILLER.fullmatch(fold(sentence.words)) else None


def read_bare_hour(text: str, background: Background) -> Schedule | None:
    """Read a number where a time is expected: "9", "930", "nine thirty"."""
    hour = _HOUR.fullmatch(fold(text))
    return read_bare_schedule("at " + re.sub(r"(?<=[0-9]) ?(?=[0-9]{2}$)", ":", hour[1]), background) if hour else None


def _ask_about_unread(text: str, rest: str, schedule: Schedule, background: Background) -> tuple[str, Schedule]:
    """Make vague whatever the words that were not read may change, and say which they are."""
    is_in_figures = re.sub(r"(?i)[^a-z]", "", text) == re.sub(r"(?i)[^a-z]", "", rest)
    is_bare_time = isinstance(schedule.time, time) and not (schedule.date or schedule.repeat)
    words = take_request(rest)[0]
    if (is_bare_time or (is_in_figures and schedule)) and is_foreign(text, words, background.knows_word):
        halves = {_take_time(text, half, background)[1].time for half in ("morning", "evening")}
        hour = schedule.time if len(halves) == 1 else Vague.TIME
        remark = f"I read only English, so I can't tell whether “{words}” says when."
        return rest, replace(schedule, date=schedule.date or Vague.DATE, time=hour, remark=remark)
    left = find_leftover(text, rest, repeats=bool(schedule.repeat))
    if not left and is_bare_time and (day := find_unknown_day(rest)):
        return rest, replace(schedule, date=Vague.DATE, remark=f"I couldn't work out “{day}”.")
    asks_for_day = schedule in (Schedule(), Schedule(Vague.DATE, schedule.time))
    if not left or (left.about is Vague.DATE and asks_for_day):
        return rest, schedule
    if left.about is Vague.TIME:
        is_delay = fold(left.words).startswith(("in ", "within ", "after ")) and not (schedule.date or schedule.repeat)
        schedule = Schedule(background.today if is_delay else schedule.date, Vague.TIME, schedule.repeat)
    elif left.about is Vague.REPEAT or schedule.repeat:
        schedule = replace(schedule, date=None, repeat=Vague.REPEAT)
    else:
        schedule = replace(schedule, date=Vague.DATE)
    return left.rest, replace(schedule, remark=f"I couldn't work out “{left.words}”.")


def _take_time(text: str, part: str | None, background: Background) -> tuple[str, Schedule]:
    if background.has_reminders and (several := find_several_times(fold(text), part)):
        return _take_several_times(text, several, background)
    times = read_times(text, part)
    spans, values = [each.span for each in times], {each.time for each in times}
    if len(values) <= 1:
        return cut(text, spans), Schedule(time=next(iter(values), None))
    if background.has_reminders and REQUEST_BEFORE.search(fold(text), max(0, spans[0][0] - 80), spans[0][0]):
        spans = spans[:1]  # The other is part of the description: "remind me at 2 about the call at 3".
    return cut(text, spans), Schedule(time=Vague.TIME)


def _take_several_times(text: str, several: SeveralTimes, background: Background) -> tuple[str, Schedule]:
    spans, times = several.spans, several.times
    rest = cut(text, spans)
    if several.is_daily and not find_repeat(fold(rest)):
        day, _ = choose_date(read_mentions(rest, background.today))
        if not isinstance(day, date):  # The words that they imply take their place, beside any "for 3 days".
            end = max(end for _, end in spans)
            rest = f"{cut(text[:end], spans)} every day{text[end:]}".strip()
    if not times:  # "Twice a day at 8" names too few.
        return cut(rest, [each.span for each in read_times(rest, None)]), Schedule(time=Vague.TIME)
    return rest, Schedule(time=times[0], later_times=tuple(times[1:]) or None)


def _take_date(text: str, schedule: Schedule, background: Background) -> tuple[str, Schedule]:
    readings = read_mentions(text, background.today)
    day, spans = choose_date(readings)
    folded = fold(text)
    named = " ".join(folded[start:end] for start, end in spans)
    is_no_start = day is Vague.DATE or any(_PART_OF_REPEAT.match(folded, *span) for span in spans)
    if (schedule.repeat and is_no_start) or (background.has_reminders and named.startswith(("every ", "each "))):
        # "Every Monday in March" names no first day. The words stay, for the question to name them.
        return text, schedule if named.startswith(("last ", "the ")) else replace(schedule, repeat=Vague.REPEAT)
    # A time with no day means the next such moment, which "Thursday yoga at 6" does not.
    if day is None and schedule.time and not schedule.repeat and background.has_reminders:
        days = {reading.when for reading in readings if isinstance(reading.when, date)}
        day = Vague.DATE if days - {background.today} else None
    return cut(text, spans), replace(schedule, date=day)


def _later_today(text: str, schedule: Schedule, background: Background, *, is_whole: bool) -> Schedule:
    """Move an hour that has passed to the evening: "today at 8" said at noon, or "at 11" said in the afternoon."""
    now = background.now.time()
    if not isinstance(schedule.time, time) or schedule.time >= now:
        return schedule
    evening = _take_time(text, "evening", background)[1]
    is_next = is_whole and not schedule.date and isinstance(evening.time, time) and _NOON <= now < evening.time
    return schedule | evening if schedule.date == background.today or (is_next and not implied_part(text)) else schedule


def _ahead(schedule: Schedule, notice: re.Match[str], background: Background) -> Schedule:
    """Apply "remind me the day before", or "30 minutes before", which is asked about if it crosses midnight."""
    day, hour = schedule.date, schedule.time
    if notice["duration"]:
        with contextlib.suppress(ValueError, OverflowError):
            if isinstance(day, date) and not schedule.repeat:
                return replace(schedule, date=day - duration(notice["duration"]))
        return replace(schedule, date=Vague.DATE, repeat=schedule.repeat and Vague.REPEAT)
    if schedule.later_times:
        return replace(schedule, time=Vague.TIME, later_times=None)
    moment = datetime.combine(background.today, hour) - length(notice) if isinstance(hour, time) else None
    return replace(schedule, time=moment.time() if moment and moment.date() == background.today else Vague.TIME)


def _take_repeat(text: str, today: date) -> tuple[str, Schedule]:
    if not (found := find_repeat(folded := fold(text))):
        return text, Schedule()
    spans, rule = found
    start = today + timedelta(1) if "COUNT" in str(rule) else None  # Today is not one of "the next 4 Saturdays".
    schedule, limits = read_limits(folded, Schedule(start, repeat=rule), spans[-1][1], today)
    return cut(text, spans + limits), schedule


def _take_delay(text: str, schedule: Schedule, background: Background) -> tuple[str, Schedule]:
    if not (found := find_delay(text)):
        return text, schedule
    span, delay = found
    rest = cut(text, [span])
    day, spans = choose_date(read_mentions(rest, background.today))
    if day not in (None, background.today):  # "Run 5 km in 30 minutes on Friday".
        return text, schedule
    if delay is None or schedule.time:
        return cut(rest, spans), Schedule(background.today, Vague.TIME)
    moment = background.now + delay + timedelta(seconds=59)  # Rounded up, so that it never rings early.
    return cut(rest, spans), Schedule(moment.date(), time(moment.hour, moment.minute))


def _after_midnight(schedule: Schedule, background: Background) -> Schedule:
    """Move the small hours of "Friday night" to Saturday, unless they are the ones under way."""
    day, hour = schedule.date, schedule.time
    if not (isinstance(day, date) and isinstance(hour, time)) or hour >= _DAWN or schedule.repeat or day == date.max:
        return schedule
    is_under_way = day == background.today and background.now.time() < hour
    return schedule if is_under_way else replace(schedule, date=day + timedelta(1))
