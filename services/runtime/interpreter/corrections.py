"""Reads a message as a change to a todo that is already under way."""

import re
from dataclasses import replace
from datetime import date

from services.runtime.interpreter import replies
from services.runtime.interpreter.date_phrases import DURATION, duration
from services.runtime.interpreter.descriptions import as_description
from services.runtime.interpreter.sentences import read_sentence
from services.runtime.interpreter.small_talk import is_remark
from services.runtime.interpreter.wishes import Todo, Unclear, When, Wish
from services.runtime.interpreter.words import fold, one_of, starts_with_errand

_LONGEST = 600
"""A description's 500 characters, and the words around them."""

_MARKERS = re.compile(
    r"(?:(?:(?P<firm>no|nope|i meant?|correction|scratch that)|actually|sorry|oops|wait|oh|hm+|ok(?:ay)?|yes|but|rather"
    r"|on second thoughts?|please|(?:can|could) (?:you|we))(?:[ ,.!:-]+|$)){1,5}"
)
_CLOSING = re.compile(r"(?:,? (?:(?P<instead>instead)|please|thanks))*[.!?]*$")
_NAME = r"(?:the )?(?:description|text|title|name|wording|task)"
_RENAME = re.compile(
    rf"(?:(?:change|set|update|edit|make) {_NAME}(?: to(?: say)?)?|(?:call|name) it|rename(?: it| that)?(?: to| as)?"
    rf"|(?:it|{_NAME}) should (?:say|read)|{_NAME} (?:should be|is)|make it say|(?:description|title)(?=:)):? "
)
_NAMES_A_FIELD = re.compile(rf"(?:change |wrong )?(?:{_NAME}|(?:the )?(?:date|day))(?: is wrong)?")
_SET = re.compile(
    r"(?:(?:let'?s )?(?:make|change|move|set|switch|push|put|reschedule|postpone|do)"
    r" (?:it|that|(?P<date>the (?:due )?(?:date|day)))(?: back)?(?: to)?"
    r"|(?:change|move|switch|reschedule|postpone) to|(?:it |that |the date )?should be|the date is) "
)
_AND_ALSO = re.compile(r",? and (?=(?:make|change|move|set|call|rename) (?:it|the (?:date|description))\b)")
_SHIFT = re.compile(
    r"(?:(?P<verb>make|move|push|postpone|delay|bring|put|shift|do)(?: it| that)?(?: (?P<way>back|forward|up|out))? )?"
    rf"(?:by )?{DURATION}(?: (?P<direction>later|after(?: that)?|earlier|sooner|before(?: that)?|back|forward))?"
)
_SWAPS = [
    re.compile(pattern)
    for pattern in (
        r"(?:it'?s )?not (?P<old>[^,]{1,60}?)(?:,? but|,| -)(?: it'?s)? (?P<new>.+)",
        r"(?:change|replace|swap) (?P<old>.{1,60}?) (?:to|with|for|by) (?P<new>.+)",
        r"(?:it'?s |make it |it should be )?(?P<new>.{1,60}?),? (?:not|instead of|rather than) (?P<old>.+)",
    )
]
_ADDITION = re.compile(r"(?:and also|and|also add|add|plus) (?!.*\b(?:list|reminder|todo|task)\b)")
_FILLER = one_of(
    """let's lets say how what about maybe perhaps probably i think guess it it's its that is due do make works would
    will be fine good great ok okay then for me on the date day should try go with instead sounds better prefer"""
)
_ONLY_FILLER = re.compile(rf"(?:{_FILLER}\b[ ,]*)*")
_LEAD_IN = re.compile(r"(?:(?:how|what) about|let'?s (?:say|go with)|maybe|to) ")


def read_bare_date(text: str, today: date) -> When | None:
    """Read a message that gives a date and nothing else: "how about Friday?"."""
    if len(text) > _LONGEST:
        return None
    if lead_in := _LEAD_IN.match(fold(text)):
        text = text[lead_in.end() :]
    sentence = read_sentence(text, today)
    return sentence.date if _ONLY_FILLER.fullmatch(fold(sentence.words)) else None


def needs_a_draft(text: str) -> bool:
    """Whether it is like "make it Friday", which means nothing unless there is something to change."""
    markers = _MARKERS.match(folded := fold(text))
    setter = _SET.match(folded, markers.end() if markers else 0)
    return bool(setter and not setter[0].startswith(("do ", "put ")))


def correct(todo: Todo, text: str, today: date, *, invited: bool) -> Wish | None:
    """Return the todo as corrected, or None if the text is no correction. `invited`: Sayso asked what to change."""
    text = " ".join(text.split())
    if len(text) > _LONGEST:
        return None
    markers = _MARKERS.match(fold(text))
    text = text[markers.end() if markers else 0 :]
    closing = _CLOSING.search(fold(text), max(0, len(text) - 30))
    text = text[: closing.start()] if closing else text
    firm = invited or bool(markers and markers["firm"]) or bool(closing and closing["instead"])

    if joint := _AND_ALSO.search(fold(text)):
        first = _change(todo, text[: joint.start()], today, firm=firm)
        return _change(first, text[joint.end() :], today, firm=True) if isinstance(first, Todo) else first
    if change := _change(todo, text, today, firm=firm):
        return change
    if markers and (when := read_bare_date(text, today)):
        return replace(todo, date=when)
    sentence = read_sentence(text, today)
    if markers and "actually" in markers[0] and not sentence.requested:
        firm = firm or _shares_a_word(sentence.words, todo.description or "")
    if not firm:
        return None
    if when := read_bare_date(text, today):
        return replace(todo, date=when)
    if sentence.timed and not sentence.description:
        return todo
    if invited and is_remark(sentence, looks_ahead=False):
        return replies.WHAT_CHANGE
    if invited or sentence.requested or starts_with_errand(sentence.words):
        return replace(todo, description=sentence.description or todo.description, date=sentence.date or todo.date)
    return None if sentence.date else replies.WHAT_CHANGE


def _change(todo: Todo, text: str, today: date, *, firm: bool) -> Wish | None:
    """Apply a change that says what it is."""
    folded = fold(text)
    if _NAMES_A_FIELD.fullmatch(folded):
        return replies.WHAT_CHANGE
    if (rename := _RENAME.match(folded)) and " IT " not in text[: rename.end()]:  # One calls IT about a laptop.
        description = as_description(text[rename.end() :])
        return replace(todo, description=description) if description else replies.WHAT_CHANGE
    if (shift := _SHIFT.fullmatch(folded)) and (shift["verb"] or shift["direction"]):
        return replace(todo, date=_shifted(todo.date, shift))
    if swapped := _swap(todo, text, today):
        return swapped
    if setter := _SET.match(folded):
        rest = text[setter.end() :]
        if (when := read_bare_date(rest, today)) or setter["date"]:
            return replace(todo, date=when or Unclear.DATE)
        sentence = read_sentence(rest, today)
        if sentence.timed and not sentence.description:
            return todo
        if starts_with_errand(sentence.words) or " to " in setter[0]:
            return replace(todo, description=sentence.description or todo.description, date=sentence.date or todo.date)
        return replies.WHAT_CHANGE
    if firm and todo.description and (addition := _ADDITION.match(folded)):
        sentence = read_sentence(text[addition.end() :], today)
        if sentence.description:
            return replace(
                todo, description=f"{todo.description} and {sentence.words}", date=sentence.date or todo.date
            )
    return None


def _shifted(day: When | None, shift: re.Match[str]) -> When:
    direction = shift["direction"] or shift["way"] or shift["verb"]
    earlier = direction.startswith(("earlier", "sooner", "before")) or shift["verb"] == "bring"
    # To move a date "forward" or "back" means opposite things to different people.
    later = direction.startswith(("later", "after")) or shift["verb"] in ("push", "postpone", "delay")
    if not isinstance(day, date) or not (earlier or later):
        return Unclear.DATE
    try:
        return day + duration(shift["duration"]) * (-1 if earlier else 1)
    except (ValueError, OverflowError):
        return Unclear.DATE


def _swap(todo: Todo, text: str, today: date) -> Todo | None:
    """Apply "not Jane, John" if the todo has a Jane, or "change Monday to Friday"."""
    description = todo.description or ""
    for pattern in _SWAPS:
        if not (swap := pattern.fullmatch(fold(text))):
            continue
        old, new = swap["old"].strip("\"'"), text[slice(*swap.span("new"))].strip('"\u201c\u201d')
        if found := re.search(rf"(?<!\w){re.escape(old)}(?!\w)", fold(description)):
            sentence = read_sentence(new, today)
            if sentence.description:
                new, todo = sentence.words, replace(todo, date=sentence.date or todo.date)
            # In "call John, not Jane" the new words repeat the start of the description.
            restated = found.start() > 0 and fold(new).startswith(fold(description[: found.start()]))
            head = "" if restated else description[: found.start()]
            return replace(todo, description=as_description(head + new + description[found.end() :]))
        if read_bare_date(old, today) and (when := read_bare_date(new, today)):
            return replace(todo, date=when)
    return None


def _shares_a_word(first: str, second: str) -> bool:
    return not {word for word in fold(first).split() if len(word) > 2 and word != "the"}.isdisjoint(
        fold(second).split()
    )
