"""Reads a message as a change to a todo that is already under way."""

import contextlib
import re
from dataclasses import replace
from datetime import date, datetime, time

from sayso import repeats
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.repeat_limits import read_limits
from sayso_runtime.interpreter.dates.repeat_phrases import on_weekday
from sayso_runtime.interpreter.dates.times import LENGTH, in_part_of_day, length
from sayso_runtime.interpreter.dates.words import DURATION, duration
from sayso_runtime.interpreter.descriptions import NAME_FIELD, as_description
from sayso_runtime.interpreter.sentences import LONGEST, read_bare_hour, read_bare_schedule, read_sentence
from sayso_runtime.interpreter.small_talk import is_remark
from sayso_runtime.interpreter.wishes import Removed, Schedule, TodoWish, Vague, Wish
from sayso_runtime.interpreter.words import cut, fold, starts_with_errand

_MARKERS = re.compile(
    r"(?:(?:(?P<firm>no(?! repeat| time$| alarm$)|nope|i meant?|correction|scratch that)|actually|sorry|oops"
    r"|wait|oh|hm+|ok(?:ay)?|yes|but|rather|on second thoughts?|please|(?:can|could) (?:you|we))(?:[ ,.!:-]+|$)){1,5}"
)
_DOUBT = re.compile(r"\b(?:no|nope|meant?|actually|sorry|oops|wait)\b")
_CLOSING = re.compile(r"(?:,? (?:(?P<instead>instead)|please|thanks))*[.!?]*$")
_RENAME = re.compile(
    rf"(?:(?:change|set|update|edit|make) {NAME_FIELD}(?: to(?: say)?)?|(?:call|name) it"
    rf"|rename(?: it| that)?(?: to| as)?|(?:it|{NAME_FIELD}) should (?:say|read)|{NAME_FIELD} (?:should be|is)"
    r"|make it say|(?:description|title)(?=:)):? "
)
_NAMES_A_FIELD = re.compile(rf"(?:change |wrong )?(?:{NAME_FIELD}|(?:the )?(?:date|day|time|repeat))(?: is wrong)?")
_SET = re.compile(
    r"(?:(?:let'?s )?(?:make|change|move|set|switch|push|put|reschedule|postpone|do)"
    r" (?:it|that|(?P<date>the (?:due )?(?:date|day))|(?P<time>the time)|the repeat)(?: back)?(?: to)?"
    r"|(?:change|move|switch|reschedule|postpone) to|(?:it |that |the date )?should be|(?:the )?(?:date|day|time) is) "
)
_AND_ALSO = re.compile(r",? and (?=(?:make|change|move|set|call|rename) (?:it|the (?:date|time|description))\b)")
_SHIFT = re.compile(
    r"(?:(?P<verb>make|move|push|postpone|delay|bring|put|shift|do|remind me)(?: it| that)?"
    r"(?: (?P<way>back|forward|up|out))? )?"
    rf"(?:by )?(?:{DURATION}|{LENGTH})"
    r"(?: (?P<direction>later|after(?: that)?|earlier|sooner|before(?: that)?|back|forward))?"
)
_HALF_OF_DAY = re.compile(r"(?:make it )?(?:in the |at )?(?P<part>[ap]m|morning|afternoon|evening|night)(?:,? not .+)?")
NO_REPEAT = re.compile(
    r"(?:make it )?(?:(?:just|only) )?(?:once|one time|(?:a )?one[- ]off)(?: only)?|never|none|not at all"
    r"|(?:don'?t|do not|no|it shouldn'?t) repeat(?: it)?|no repeats?|(?:not|stop) repeating(?: it)?"
    r"|(?:remove|drop|without|stop) (?:the |a )?repeat"
)
_NO_TIME = re.compile(
    r"(?:make it )?(?:(?:no|without(?: a| the)?) (?:time|alarm)|all[- ]day|date only|any ?time)"
    r"|(?:remove|drop|forget|take off|leave out) the time|take the time off(?: it)?"
)
_SWAPS = [
    re.compile(pattern)
    for pattern in (
        r"(?:it'?s )?not (?P<old>[^,]{1,60}?)(?:,? but|,| -|(?= it'?s ))(?: it'?s)? (?P<new>.+)",
        r"(?:change|replace|swap) (?P<old>.{1,60}?) (?:to|with|for|by) (?P<new>.+)",
        r"(?:it'?s |make it |it should be )?(?P<new>.{1,60}?),? (?:not|instead of|rather than) (?P<old>.+)",
    )
]
_ADDITION = re.compile(r"(?:and also|and|also add|add|plus) (?!.*\b(?:list|reminder|todo|task)\b)")


def needs_a_draft(text: str, background: Background) -> bool:
    """Return whether the text is like "make it Friday", which means nothing without something to change."""
    markers = _MARKERS.match(folded := fold(text))
    setter = _SET.match(folded, markers.end() if markers else 0)
    if markers and not setter:  # "No wait, Tuesday".
        return bool(_DOUBT.search(markers[0]) and read_bare_schedule(text[markers.end() :], background))
    if setter and setter[0] in ("move to ", "switch to "):  # One may move to Berlin.
        return bool(read_bare_schedule(text[setter.end() :], background))
    return bool(setter and not setter[0].startswith(("do ", "put ")))


def without_markers(text: str) -> tuple[str, bool]:
    """Take off "no," and "instead", and tell whether they were there to mark a correction."""
    text = " ".join(text.split())
    markers = _MARKERS.match(fold(text))
    text = text[markers.end() if markers else 0 :]
    closing = _CLOSING.search(fold(text), max(0, len(text) - 30))
    is_firm = bool(markers and markers["firm"]) or bool(closing and closing["instead"])
    return text[: closing.start()] if closing else text, is_firm


def correct(todo: TodoWish, text: str, background: Background, *, invited: bool) -> Wish | None:
    """Return the todo as corrected, or None if the text is no correction.

    `invited` is true when Sayso has just asked what to change.
    """
    if len(text) > LONGEST:
        return None
    markers = _MARKERS.match(fold(text))
    text, firm = without_markers(text)
    firm = firm or invited

    if joint := _AND_ALSO.search(fold(text)):
        first = _change(todo, text[: joint.start()], background, firm=firm)
        return _change(first, text[joint.end() :], background, firm=True) if isinstance(first, TodoWish) else first
    if change := _change(todo, text, background, firm=firm):
        return change
    if (markers or firm) and (rescheduled := _rescheduled(todo, text, background)):
        return rescheduled
    sentence = read_sentence(text, background)
    if markers and "actually" in markers[0] and not sentence.requested:
        firm = firm or _shares_a_word(sentence.words, todo.description or "")
    if not firm:
        return None
    if invited and is_remark(sentence, looks_ahead=False):
        return replies.WHAT_CHANGE
    if invited or sentence.requested or starts_with_errand(sentence.words):
        return todo.updated(sentence.schedule, sentence.description)
    return None if sentence.schedule else replies.WHAT_CHANGE


def _change(todo: TodoWish, text: str, background: Background, *, firm: bool) -> Wish | None:
    """Apply a correction that names what it changes, such as a new description or a shift of the day."""
    folded = fold(text)
    if _NAMES_A_FIELD.fullmatch(folded):
        return replies.WHAT_CHANGE
    if (rename := _RENAME.match(folded)) and " IT " not in text[: rename.end()]:  # One calls IT about a laptop.
        description = as_description(text[rename.end() :])
        return replace(todo, description=description) if description else replies.WHAT_CHANGE
    if (shift := _SHIFT.fullmatch(folded)) and (shift["verb"] or shift["direction"]):
        return todo.updated(_shifted(todo.schedule, shift))
    if changed := _ringing_changed(todo, folded, background) or _swap(todo, text, background):
        return changed
    if setter := _SET.match(folded):
        rest = text[setter.end() :]
        if setter["time"]:
            nearby = background.near(todo.schedule.time)
            schedule = read_bare_hour(rest, nearby) or read_bare_schedule(rest, nearby)
            return todo.updated(schedule or Schedule(time=Vague.TIME))
        if setter["date"]:
            return todo.updated(read_bare_schedule(rest, background) or Schedule(Vague.DATE))
        if rescheduled := _rescheduled(todo, rest, background):
            return rescheduled
        sentence = read_sentence(rest, background)
        if starts_with_errand(sentence.words) or " to " in setter[0]:
            return todo.updated(sentence.schedule, sentence.description)
        return replies.WHAT_CHANGE
    if todo.description and (addition := _ADDITION.match(folded)):
        sentence = read_sentence(text[addition.end() :], background)
        stands_alone = sentence.schedule or sentence.requested or starts_with_errand(sentence.words)
        goes_on = folded.startswith("and ") and (not stands_alone or folded.endswith(" it"))
        if sentence.description and (firm or goes_on):
            return todo.updated(sentence.schedule, f"{todo.description} and {sentence.words}")
    return None


def _rescheduled(todo: TodoWish, text: str, background: Background) -> TodoWish | None:
    """Apply a bare date, time or repeat. For a todo that has a time, a bare number is an hour."""
    background = background.near(todo.schedule.time)
    schedule = (read_bare_hour(text, background) if todo.schedule.time else None) or read_bare_schedule(
        text, background
    )
    if not schedule:
        return None
    if isinstance(todo.schedule.repeat, str) and isinstance(schedule.date, date) and not schedule.repeat:
        schedule = replace(schedule, repeat=on_weekday(todo.schedule.repeat, fold(text)))
    return todo.updated(schedule)


def _ringing_changed(todo: TodoWish, folded: str, background: Background) -> TodoWish | None:
    """Apply what only makes sense for a reminder: "pm", "no time", "until June", "just once"."""
    hour, rule = todo.schedule.time, todo.schedule.repeat
    if isinstance(hour, time) and (half := _HALF_OF_DAY.fullmatch(folded)):
        part = {"am": "morning", "pm": "evening"}.get(half["part"], half["part"])
        return todo.updated(Schedule(time=hour.replace(hour=in_part_of_day(hour.hour, part))))
    if _NO_TIME.fullmatch(folded):
        return todo.updated(
            Schedule(_first_ring(todo.schedule, background), Removed.NONE, Removed.NONE if rule else None)
        )
    if not isinstance(rule, str):
        return None
    if NO_REPEAT.fullmatch(folded):
        return todo.updated(Schedule(_first_ring(todo.schedule, background), repeat=Removed.NONE))
    folded = re.sub(r"^(?:make it |repeat (?:it )?)?(?:only |just )?", "", folded)
    schedule, spans = read_limits(folded, todo.schedule, 0, background.today)
    return todo.updated(schedule) if spans and not cut(folded, spans) else None


def _first_ring(schedule: Schedule, background: Background) -> date | None:
    """Return the day that remains when a repeat is taken off."""
    if not (isinstance(schedule.date, date) and isinstance(schedule.repeat, str)):
        return None
    hour = schedule.time if isinstance(schedule.time, time) else time.max
    try:
        days = repeats.days(repeats.normalize(schedule.repeat), schedule.date)
    except ValueError:  # A draft may hold a rule that has yet to be asked about.
        return None
    return next((day for day in days if datetime.combine(day, hour) > background.now), None)


def _shifted(schedule: Schedule, shift: re.Match[str]) -> Schedule:
    direction = shift["direction"] or shift["way"] or shift["verb"]
    earlier = direction.startswith(("earlier", "sooner", "before")) or shift["verb"] == "bring"
    # To move a date "forward" or "back" means opposite things to different people.
    later = direction.startswith(("later", "after")) or shift["verb"] in ("push", "postpone", "delay")
    day, hour, sign = schedule.date, schedule.time, -1 if earlier else 1
    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(day, date) and (earlier or later):
            if shift["duration"]:
                return Schedule(day + duration(shift["duration"]) * sign)
            if isinstance(hour, time):
                moment = datetime.combine(day, hour) + length(shift) * sign
                return Schedule(moment.date(), moment.time())
    return Schedule(Vague.DATE) if shift["duration"] else Schedule(time=Vague.TIME)


def _swap(todo: TodoWish, text: str, background: Background) -> TodoWish | None:
    """Apply "not Jane, John" if the todo has a Jane, or "change Monday to Friday"."""
    description = todo.description or ""
    for pattern in _SWAPS:
        if not (swap := pattern.fullmatch(fold(text))):
            continue
        old, new = swap["old"].strip("\"'"), text[slice(*swap.span("new"))].strip('"\u201c\u201d')
        if found := re.search(rf"(?<!\w){re.escape(old)}(?!\w)", fold(description)):
            sentence = read_sentence(new, background)
            if sentence.description:
                new, todo = sentence.words, todo.updated(sentence.schedule)
            # In "call John, not Jane" the new words repeat the start of the description.
            restated = found.start() > 0 and fold(new).startswith(fold(description[: found.start()]))
            head = "" if restated else description[: found.start()]
            return replace(todo, description=as_description(head + new + description[found.end() :]))
        if _rescheduled(todo, old, background) and (rescheduled := _rescheduled(todo, new, background)):
            return rescheduled
    return None


def _shares_a_word(first: str, second: str) -> bool:
    return not {word for word in fold(first).split() if len(word) > 2 and word != "the"}.isdisjoint(
        fold(second).split()
    )
