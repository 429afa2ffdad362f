"""Reads a time zone that a sentence names for its time, and puts that time on the person's own clock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.times import read_times
from sayso_runtime.interpreter.dates.words import WEEKDAY
from sayso_runtime.interpreter.replies import ON_YOUR_CLOCK
from sayso_runtime.interpreter.wishes import Schedule, Vague
from sayso_runtime.interpreter.words import Span, hide_names
from sayso_shared.people.zones import list_meanings

_OFFSET = re.compile(r"(?:utc|gmt)? ?(?P<sign>[+\u2212-]) ?(?P<hours>0?[0-9]|1[0-4])(?::?(?P<minutes>[0-5][0-9]))?")
_BARE_HOUR = re.compile(r"\bat (?:[01]?[0-9]|2[0-3])(?= )")  # "At 9 SGT".
_AFTER_TIME = re.compile(
    rf"(?: (?:on )?(?:today|tomorrow|{WEEKDAY}))?(?P<gap>,? \(?)(?P<place>in )?"
    r"(?P<name>(?:utc|gmt) ?[+\u2212-] ?[0-9]+(?:[:.][0-9]+)?|[+-][0-9]{2}:?[0-9]{2}"
    r"|[^\W\d][\w/']*(?: [^\W\d]+){0,2})"
)
_NAMED_TIME = re.compile(r"(?:\b(?P<first>[\w']+) )?\b(?P<last>[\w']+)(?: standard| daylight)? time(?: ?zone)?\b\)?")
_ENDS = re.compile(rf"\)|$|[,;.!?]| (?:on|to|every|each|daily|today|tomorrow|next|this|about|for|with|{WEEKDAY})\b")
_ABBREVIATION = re.compile(r"[A-Z]{1,3}[SD]T|(?!SAT)[A-Z]{2}T")
_SHORT = {"et": "eastern", "ct": "central", "mt": "mountain", "pt": "pacific"}
_OWN, _THEIRS = ("my", "our", "local"), ("their", "his", "her")


@dataclass(frozen=True)
class NamedZone:
    """The words that say whose clock a time is on."""

    spans: list[Span]
    """What the description does not need."""
    words: str
    meanings: Sequence[tzinfo]
    """The zones that they can mean. There are none if they are unknown."""


def find_named_zone(text: str, background: Background) -> NamedZone | None:
    """Return the zone of "3pm EST", "9:00 UTC+2" or "London time"."""
    folded = hide_names(text)
    ends = [end for _, end in read_times(text, None)] + [found.end() for found in _BARE_HOUR.finditer(folded)]
    if not ends:
        return None
    for found in _NAMED_TIME.finditer(folded):
        for start in (found.start(), found.start("last")):
            name, is_beside = folded[start : found.end("last")], len(folded[:start].rstrip(" ,(")) in ends
            meanings = [ZoneInfo(background.timezone)] if is_beside and name in _OWN else _meanings(name)
            if meanings or (is_beside and (name in _THEIRS or name.endswith("'s") or text[start].isupper())):
                span = (start - folded.endswith("(", 0, start), found.end())
                return NamedZone([span], text[start : found.end()].rstrip(")"), meanings)
    for after in filter(None, (_AFTER_TIME.match(folded, end) for end in ends)):
        start, words = after.start("name"), after["name"].split(" ")
        for end in (start + len(" ".join(words[:count])) for count in range(len(words), 0, -1)):
            name, meanings = text[start:end], _meanings(folded[start:end])
            is_code = bool(meanings) and (len(name) in (3, 4) or "/" in name) and not name.istitle()
            if not (is_code or ((meanings or _ABBREVIATION.fullmatch(name)) and _ENDS.match(folded, end))):
                continue
            if after["place"] and not is_code:
                # "At 9 in Tokyo" may say only where, which matters if its clocks differ.
                here = background.now.replace(tzinfo=ZoneInfo(background.timezone))
                differs = any(here.astimezone(zone).utcoffset() != here.utcoffset() for zone in meanings)
                return NamedZone([], f"in {name}", []) if differs else None
            span = (after.start("gap"), end + folded.startswith(")", end))
            return NamedZone([span] if meanings else [], name, meanings)
    return None


def on_own_clock(schedule: Schedule, zone: NamedZone, background: Background, *, is_whole: bool) -> Schedule:
    """Return the schedule in the person's zone, with a remark that shows both times or says why it must ask.

    Unless it `is_whole`, a day that it lacks comes from elsewhere, and so the offset is not known.
    """

    def ask(reason: str) -> Schedule:
        return replace(schedule, time=Vague.TIME, later_times=None, remark=f"{reason} {ON_YOUR_CLOCK}")

    own, day, hour = ZoneInfo(background.timezone), schedule.date, schedule.time
    if own in zone.meanings:
        return replace(schedule, relative=True)
    if not zone.meanings:
        return ask(f"I can't tell whose clock “{zone.words}” means.")
    has_day = isinstance(day, date) and date.min.year < day.year < date.max.year
    if not isinstance(hour, time) or schedule.later_times or not (has_day or (is_whole and day is None)):
        return ask(f"I can convert from {zone.words} only one time on a known day.")
    now = background.now.replace(tzinfo=own)
    moments = [_moment(day if isinstance(day, date) else None, hour, each, now) for each in zone.meanings]
    if len({moment.timestamp() for moment in moments}) > 1:
        return ask(f"“{zone.words}” can mean {' or '.join(map(str, zone.meanings))}.")
    there, here = moments[0], moments[0].astimezone(own)
    if schedule.repeat:
        if any((there + timedelta(weeks=week)).astimezone(own).time() != here.time() for week in range(53)):
            return ask(f"The gap between {zone.words} and your clock changes during the year.")
        if here.date() != there.date() and schedule.repeat != "FREQ=DAILY":
            return ask(f"{there:%H:%M} {zone.words} falls on another day for you, at {here:%H:%M}.")
    shown = "%H:%M" if here.date() == there.date() else "%A %H:%M"
    remark = f"{there:{shown}} {zone.words} is {here:{shown}} on your clock."
    return replace(schedule, date=here.date(), time=here.time(), remark=remark, relative=True)


def _moment(day: date | None, hour: time, zone: tzinfo, now: datetime) -> datetime:
    """Return that time in the zone, on the day or else when it next comes."""
    moment = datetime.combine(day or now.astimezone(zone).date(), hour, zone)
    return moment if day or moment > now else moment + timedelta(1)


def _meanings(name: str) -> list[tzinfo]:
    if offset := _OFFSET.fullmatch(name):
        gap = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return [timezone(gap if offset["sign"] == "+" else -gap)]
    return [ZoneInfo(zone) for zone in list_meanings(f"{_SHORT.get(name, name)} time") or list_meanings(name)]
