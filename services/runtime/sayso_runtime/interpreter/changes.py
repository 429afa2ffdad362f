"""Cuts a request for a change in two: the words that name the todos, and what is to become of each."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time

from sayso import repeats
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.repeat_limits import read_limits
from sayso_runtime.interpreter.dates.repeat_phrases import on_weekday
from sayso_runtime.interpreter.dates.times import LENGTH, in_part_of_day, shifted
from sayso_runtime.interpreter.dates.words import DURATION, ORDINAL, WEEKDAY
from sayso_runtime.interpreter.descriptions import as_description
from sayso_runtime.interpreter.examples import Meaning
from sayso_runtime.interpreter.naming import take_list
from sayso_runtime.interpreter.sentences import read_bare_hour, read_bare_schedule, read_sentence
from sayso_runtime.interpreter.wishes import Item, Removed, Schedule
from sayso_runtime.interpreter.words import cut, fold, split_once

Change = Callable[[Item], Item]

_NEW_VALUES = {
    Meaning.IMPORTANT: Item(important=True),
    Meaning.NOT_IMPORTANT: Item(important=False),
    Meaning.NO_NOTE: Item(note=Removed.NONE),
    Meaning.NO_DATE: Item(schedule=Schedule(Removed.NONE)),
    Meaning.NO_TIME: Item(schedule=Schedule(time=Removed.NONE)),
    Meaning.NO_REPEAT: Item(schedule=Schedule(repeat=Removed.NONE)),
}
CHANGES = {Meaning.MOVE, Meaning.CORRECT, Meaning.RENAME, Meaning.NOTE, *_NEW_VALUES}

_MOST_SPLITS = 6
_BEFORE_DAY = re.compile(
    rf"(?:^| )(?:to|until|till|for|->|make (?:it|that)) |\b{ORDINAL}(?: one)?(?P<after_place> )(?=on |at )"
)
BEFORE_WORDS = re.compile(r"(?i)(?:\b(?:to say|to|as|say|called|should be|(?:call|name) (?-i:it))\b:?|:) ")
_BEFORE_NOTE = re.compile(r"(?i)(?::|\bsaying|\bthat says|\bthe note(?! o[fn]\b|:))\s")
_SHIFT = re.compile(
    rf"(?<!\bin )(?<!\bevery )(?<![\w-])(?:(?:by|for) )?(?:{DURATION}|{LENGTH})"
    r"(?: (?P<way>later|after(?: that)?|earlier|sooner|before(?: that)?|back|forward))?[.!?]?$"
)
_FURTHER_DAY = re.compile(rf"^(?:and|also) (?:on |every )?{WEEKDAY}s?$|{WEEKDAY}s? too$")
_HALF_OF_DAY = re.compile(r"(?:in the |at )?(?P<part>[ap]m|morning|afternoon|evening|night)(?:,? not .+)?")


def read_change(meaning: Meaning, text: str, background: Background) -> tuple[str, Change | None]:
    """Return the words that name the todos, and the change. That is None if a move does not say where to."""
    if meaning in (Meaning.MOVE, Meaning.CORRECT):
        return read_move(text, background)
    named, new = text, _NEW_VALUES.get(meaning, Item())
    if meaning is Meaning.RENAME:
        named, words = split_once(BEFORE_WORDS, text)
        new = Item(as_description(words) or "")
    elif meaning is Meaning.NOTE:
        named, note = split_once(_BEFORE_NOTE if _BEFORE_NOTE.search(text) else r"(?<!\bto) that ", text)
        new = Item(note=note)
    elif meaning is Meaning.NO_REPEAT or (meaning is Meaning.NO_TIME and not background.has_lists):
        return named, lambda item: _once(item, background) | new
    return named, lambda item: item | new


def read_move(text: str, background: Background) -> tuple[str, Change | None]:
    """Return the words that name the todos, and the change to the day, time, repeat or list that the text ends on."""
    text = re.sub(r"(?i)(?:,? (?:instead|please|thanks|actually|then)){1,3}[.!?]*$", "", " ".join(text.split()))
    folded = fold(text)
    if shift := _SHIFT.search(folded):
        return text[: shift.start()], lambda item: _shift(item, shift)
    for found in list(_BEFORE_DAY.finditer(folded))[:_MOST_SPLITS]:
        start, end = found.span(found.lastgroup or 0)
        if retimed(Item(), new := text[end:], background, hours=True):
            return text[:start], lambda item: retimed(item, new, background, hours=True) or item
    rest, name = take_list(text, background)
    if name and text.startswith(rest):
        return rest, lambda item: item | Item(list=name)
    if (sentence := read_sentence(text, background)).schedule:
        return sentence.words, lambda item: item.at(read_sentence(text, background.near(item.schedule.time)).schedule)
    return text, None


def retimed(item: Item, text: str, background: Background, *, hours: bool = False) -> Item | None:
    """Apply words that say when and nothing else: "Friday", "pm", "until June". Return None for any others.

    A bare number is an hour if the item has a time, or with `hours`.
    """
    folded, hour, rule = fold(text).rstrip(".!"), item.schedule.time, item.schedule.repeat
    if isinstance(hour, time) and (half := _HALF_OF_DAY.fullmatch(folded)):
        part = {"am": "morning", "pm": "evening"}.get(half["part"], half["part"])
        return item.at(Schedule(time=hour.replace(hour=in_part_of_day(hour.hour, part))))
    if isinstance(rule, str):
        folded = re.sub(r"^(?:make it )?(?:only |just )?", "", folded)
        schedule, spans = read_limits(folded, item.schedule, 0, background.today)
        if spans and not cut(folded, spans):
            return item.at(schedule)
    if (shift := _SHIFT.match(folded)) and shift["way"]:
        return _shift(item, shift)
    background = background.near(hour)
    new = (read_bare_hour(text, background) if hour or hours else None) or read_bare_schedule(text, background)
    if new and isinstance(rule, str) and _FURTHER_DAY.search(folded):
        new = Schedule(repeat=on_weekday(rule, folded, keeps_own=True))
    elif new and isinstance(rule, str) and isinstance(new.date, date) and not new.repeat:
        new = replace(new, repeat=on_weekday(rule, folded))
    return item.at(new) if new else None


def _once(item: Item, background: Background) -> Item:
    """Return the item without its repeat, on the first day that it would have rung."""
    day, hour, rule = item.schedule.date, item.schedule.time, item.schedule.repeat
    if not (isinstance(day, date) and isinstance(rule, str)):
        return item
    with contextlib.suppress(ValueError):  # A draft may hold a rule that has yet to be asked about.
        hour = hour if isinstance(hour, time) else time.max
        days = repeats.days(repeats.normalize(rule), day)
        day = next((each for each in days if datetime.combine(each, hour) > background.now), day)
    return item.at(Schedule(day, repeat=Removed.NONE))


def _shift(item: Item, by: re.Match[str]) -> Item:
    # To move a date "forward" or "back" means opposite things to different people.
    way = re.findall(r"\b(?:(earlier|sooner|before|bring)|later|after|push|postpone|delay)\b", by.string)
    return item.at(shifted(item.schedule, by, -1 if any(way) else 1 if way else 0))
