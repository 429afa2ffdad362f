"""Finds the stretches of a sentence that speak of a day, and joins those that belong together."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta, weekday

from sayso_runtime.interpreter.dates.phrases import Form, read_phrase
from sayso_runtime.interpreter.dates.words import CARDINAL, DAY_PART, DURATION, ORDINAL, WEEKDAY, duration, number
from sayso_runtime.interpreter.wishes import Vague, When
from sayso_runtime.interpreter.words import OWNER

MAX_WORDS = 120
"""The most words from which a day is read. It is more than a description can hold, and it bounds the work."""

# A phrase never starts inside a word, an address, a path or a longer number.
_WORD_START = re.compile(r"(?<![\w/@#=$€£'])(?<!\w[.:])\w")
_GLUED_ON = re.compile(r"[/@%°]|\.\w|[:,][0-9]{2}(?![0-9]{2})")

_OFFSET_BEFORE = re.compile(
    rf"\b(?:in )?(?:{DURATION}|(?P<unit>day|week)|(?:the )?(?:first )?(?P<weekday>{WEEKDAY}))"
    r" (?P<direction>after|from|before|prior to|(?<=week )(?<!the week )on|(?<=weeks )on) $"
)
_WHOLE_PERIOD = re.compile(r"(?:in )?the (?:week|month|year)|week (?:after|before)")
_APPOSITION = re.compile(r"\.?,? \(?(?:on |by )?")
_ALTERNATIVE = r"(?: ?[-/&] ?|,? (?:to|through|thru|until|till|or|and|or maybe) (?:on )?)"
_CHOICE = re.compile(_ALTERNATIVE)
_NUMBER = rf"(?:the )?(?:{ORDINAL}|{CARDINAL})"
_NEIGHBOURS = [
    (re.compile(r" week\b"), True),  # British "Friday week", or "Easter week".
    (re.compile(rf"(?<![\w.:/#-])(?:{_NUMBER}|(?:the )?(?:this|next)){_ALTERNATIVE}$"), True),
    (re.compile(rf"{_ALTERNATIVE}(?:{_NUMBER}|(?:the )?(?:so|later|next|(?:day|week) after))\b(?! \w)"), True),
    (re.compile(rf"\b(?:the {DAY_PART} of|first thing|early|late) $"), False),
    (re.compile(rf",? (?:(?:in the |at )?(?:early |late )?{DAY_PART}|first thing|at the latest)\b"), False),
]
"""Words before a day (if the pattern ends in $) or after it, and whether they blur it."""
_SECOND_THOUGHT = re.compile(
    r"[ ,.-]{1,5}(?:(?:no|wait|sorry|actually|i mean|or rather|make (?:it|that))[ ,]{1,2}){1,3}(?:on )?"
)
_BARE_WEEKDAY = re.compile(WEEKDAY)


class Mention(NamedTuple):
    """A stretch of a sentence that speaks of a day, and the day that it names."""

    start: int
    end: int
    when: When
    form: Form


@lru_cache(32)  # One turn asks about the same words a dozen times.
def find_mentions(folded: str, today: date) -> Sequence[Mention]:
    mentions: list[Mention] = []
    for mention in _phrases(folded, today):
        if mentions and (joined := _join(folded, mentions[-1], mention)):
            mentions[-1] = joined
        else:
            mentions.append(mention)
    widened: list[Mention] = []
    for mention in mentions:
        mention = _widen(folded, mention)
        while widened and widened[-1].end > mention.start:  # "The Monday" of "the Monday after Easter".
            mention = mention._replace(start=min(mention.start, widened.pop().start))
        widened.append(mention)
    return tuple(widened)


def _phrases(folded: str, today: date) -> Iterator[Mention]:
    """Yield the longest phrase that starts at each word, without overlaps."""
    starts = [word.start() for word in _WORD_START.finditer(folded)]
    if len(starts) > MAX_WORDS:
        return
    end = 0
    for start in starts:
        if start >= end and (phrase := read_phrase(folded, start, today)):
            end = phrase[0]
            is_owned = OWNER.search(folded, max(0, start - 8), start) and re.fullmatch(ORDINAL, folded[start:end])
            if not (is_owned or _GLUED_ON.match(folded, end)):  # "Al's 30th".
                yield Mention(start, *phrase)


def _join(folded: str, first: Mention, second: Mention) -> Mention | None:
    """Return the one mention that two neighbours make together, or None if they stay apart."""
    gap = folded[first.end : second.start]
    end = second.end + ("(" in gap and folded.startswith(")", second.end))

    def both(when: When, form: Form = Form.PLAIN) -> Mention:
        return Mention(first.start, end, when, form)

    if Form.FILLER in (first.form, second.form):
        real = second if first.form is Form.FILLER else first
        return both(real.when, real.form) if _APPOSITION.fullmatch(gap) else None
    if _SECOND_THOUGHT.fullmatch(gap):
        return both(second.when)
    if _CHOICE.fullmatch(gap) and not (first.form is Form.NAME and gap == " - "):  # "Call May - Friday".
        return both(first.when if first.when == second.when else Vague.DATE, Form.NOUN)
    if not _APPOSITION.fullmatch(gap):
        return None
    for bare, other in ((first, second), (second, first)):
        if name := _BARE_WEEKDAY.fullmatch(folded, bare.start, bare.end):
            if isinstance(other.when, date) and other.when.weekday() == number(name[0]):
                return both(other.when)
            if folded.endswith(("for ", "about "), 0, first.start):  # "A table for Friday tomorrow".
                return None
            is_name = first.form is Form.NAME and not isinstance(first.when, date)  # "Call May on Monday".
            return None if is_name else both(Vague.DATE)
    return both(first.when) if first.when == second.when else None


def _widen(folded: str, mention: Mention) -> Mention:
    """Take in the words that shift the day ("two days before"), blur it ("5 to") or name a part of it."""
    start, end, when, form = mention
    if offset := _OFFSET_BEFORE.search(folded, max(0, start - 50), start):
        start, when, form = offset.start(), _shift(when, offset), Form.PLAIN
    for pattern, blurs in _NEIGHBOURS:
        is_before = pattern.pattern.endswith("$")
        found = pattern.search(folded, max(0, start - 50), start) if is_before else pattern.match(folded, end)
        # "5 - 7 March" is a range, but "chapter 5 - Friday" is none.
        if found and not (found[0].endswith(" - ") and not re.match(rf"{_NUMBER}(?![0-9])", folded[start:])):
            start, end, when = min(start, found.start()), max(end, found.end()), Vague.DATE if blurs else when
    return Mention(start, end, when, form)


def _shift(anchor: When, offset: re.Match[str]) -> When:
    if not isinstance(anchor, date) or _WHOLE_PERIOD.match(offset[0]):
        return Vague.DATE
    sign = -1 if offset["direction"] in ("before", "prior to") else 1
    if offset["weekday"]:
        step = relativedelta(days=sign, weekday=weekday(number(offset["weekday"]), sign))
    else:
        step = duration(offset["duration"] or f"a {offset['unit']}") * sign
    try:
        return anchor + step
    except (ValueError, OverflowError):
        return Vague.DATE
