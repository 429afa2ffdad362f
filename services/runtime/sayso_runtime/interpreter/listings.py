"""Reads which saved todos a person wants to see: by day, by list, by mark or by some of their words."""

import re
from datetime import date, timedelta
from typing import Any

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.mentions import find_mentions
from sayso_runtime.interpreter.dates.periods import read_period
from sayso_runtime.interpreter.dates.phrases import Form
from sayso_runtime.interpreter.dates.words import MONTH
from sayso_runtime.interpreter.examples import Meaning
from sayso_runtime.interpreter.naming import OVERDUE, list_called, shopping_list, take_day, take_list, trim
from sayso_runtime.interpreter.wishes import AGENDA, LISTS, Call, Wish
from sayso_runtime.interpreter.words import fold

_LONGEST_SEARCH = 100
_LONGEST_PERIOD = 8  # In words.
_RANGE = re.compile(r"(?:from|between) (?P<first>.+?) (?:to|and|until|till) (?P<last>.+)")
_OPEN_ENDED = re.compile(r"(?:(?P<way>by|until|till|up to|before|after|from|since) )?(?P<days>.+)")


def read_listing(meaning: Meaning, text: str, background: Background) -> Wish:
    """Return the call that shows the todos, or a question if their days are unclear."""
    text, today = text.rstrip(" .!?"), background.today
    rest, name = take_list(text, background)
    rest, fields = _take_days(rest, today, done=meaning is Meaning.SHOW_FINISHED)
    if not fields and any(each.end == len(rest) and each.form is Form.NUMBER for each in find_mentions(rest, today)):
        return replies.WHICH_DAYS
    words = trim(rest, meaning)[:_LONGEST_SEARCH].strip()
    if re.search(r"\b(?:important|urgent)\b", fold(rest)):
        fields["important"] = True
    elif re.search(r"\b(?:undated|(?:no|without an?) (?:due )?date)", fold(rest)):
        fields["undated"] = True
    elif not name and re.search(r"\bto buy$", fold(rest)):
        name = shopping_list(background)
    elif not name and (called := list_called(words, background, loosely=True)):
        name = called
    elif words and (meaning is Meaning.SEARCH or background.find(words)):
        fields["text"] = words
    if name and background.has_lists:
        return Call(AGENDA, "list", fields | {"list": name}) if fields else Call(LISTS, "show", {"list": name})
    return Call(AGENDA, "list", fields)


def read_filter(words: str, today: date) -> dict[str, Any]:
    """Return the agenda's fields for the words after `/list`, such as "next week" or "done". Other words give none."""
    rest, done = re.subn(r"(?i)\b(?:done|finished|completed)\b", "", words)
    rest, fields = _take_days(rest, today, done=bool(done))
    return fields | ({"text": left} if fields and (left := trim(rest, Meaning.SHOW)) else {})


def _take_days(text: str, today: date, *, done: bool) -> tuple[str, dict[str, Any]]:
    """Return the text without the days that it asks about, and the fields for those."""
    words, fields = text.split(), dict[str, Any](done=True) if done else {}
    if not done and OVERDUE.search(text):
        return OVERDUE.sub("", text), {"to": today - timedelta(1)}
    for start in range(max(0, len(words) - _LONGEST_PERIOD), len(words)):
        days = re.sub(r"'s \w+$", "", fold(" ".join(words[start:])))  # "This week's agenda".
        if period := _period(days, today):
            first, last = period
            if first and first > today and (done or days.startswith("since ")):  # They mean the one that is past.
                first, last = _period(days, today - timedelta(365 if re.search(MONTH, days) else 7)) or period
            elif not done and first and last and first <= today <= last:  # What is overdue is still to do today.
                first = None
            return " ".join(words[:start]), fields | {k: day for k, day in {"from": first, "to": last}.items() if day}
    text, day = take_day(text, today)
    return text, fields | ({"from": day, "to": day} if day else {})


def _period(words: str, today: date) -> tuple[date | None, date | None] | None:
    if found := _RANGE.fullmatch(words):
        first = read_period(found["first"], today)
        last = first and read_period(found["last"], today)
        if first and last and last[1] < first[0]:
            last = read_period(found["last"], first[0])
        return (first[0], last[1]) if first and last else None
    if not (found := _OPEN_ENDED.fullmatch(words)) or not (days := read_period(found["days"], today)):
        return None
    start, end = days
    match found["way"]:
        case None:
            return start, end
        case "from" | "since":
            return start, None
        case "after":
            return (end + timedelta(1), None) if end < date.max else None
        case "before":
            return (None, start - timedelta(1)) if start > date.min else None
    return None, end
