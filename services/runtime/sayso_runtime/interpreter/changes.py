"""Reads a request to move or reword a saved todo, or to change how it rings."""

import re
from itertools import islice

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.dates.times import LENGTH
from sayso_runtime.interpreter.dates.words import DURATION
from sayso_runtime.interpreter.descriptions import NAME_FIELD, as_description
from sayso_runtime.interpreter.naming import SEVERAL, read_reference
from sayso_runtime.interpreter.sentences import read_bare_hour, read_bare_schedule, read_sentence
from sayso_runtime.interpreter.wishes import EditWish, Removed, Schedule, TodoWish, Vague
from sayso_runtime.interpreter.words import fold, starts_with_errand
from sayso_runtime.turns.events import FixedReply

_MOST_SPLITS = 6

_FIELD = rf"(?:(?P<name>{NAME_FIELD})|(?:the )?(?:(?P<time>time)|(?:due )?date|day))"
_FIELD_OF = re.compile(rf"{_FIELD}(?: (?:of|for|on) |$)")
_IT = r"(?P<todo>.+?)"
_REMOVALS = {
    rf"(?:stop|don'?t|do not) repeat(?:ing)?(?: {_IT})?(?: any ?more)?": Schedule(repeat=Removed.NONE),
    rf"stop {_IT} (?:from )?repeating": Schedule(repeat=Removed.NONE),
    rf"make {_IT} (?:a one[- ]off|(?:just|only) once|not repeat)": Schedule(repeat=Removed.NONE),
    rf"(?:remove|take|drop|delete) the repeat (?:off(?: of)?|from|on) {_IT}": Schedule(repeat=Removed.NONE),
    rf"(?:remove|take|drop|delete) the time (?:off(?: of)?|from) (?!(?:for|to|on|in|work)\b){_IT}": Schedule(
        time=Removed.NONE
    ),
    rf"make {_IT} (?:all[- ]day|date only)": Schedule(time=Removed.NONE),
}
_MOVED = re.compile(
    rf"{_IT}(?: (?:is|was|got|has|has been))? (?:(?:moved|rescheduled|postponed|pushed|changed) (?:to|until|for)"
    r"|(?<=is )now) (?P<new>.+)"
)
_IS = re.compile(rf"{_IT} (?:is|are|should be|(?P<arrow>->)) (?P<new>.+?)(?P<now> now| instead)?")
_BY_A_LENGTH = re.compile(
    rf" (?:(?:back|forward) (?:by )?|by )?(?:{DURATION}|{LENGTH})(?: (?:later|earlier|back|forward))?$"
)
_MAKE = re.compile(
    rf"(?:make|repeat) {_IT} (?P<repeats>repeat )?(?P<new>(?:every|each|daily|weekly|monthly|yearly|on \w+days)\b.*)"
)
_SNOOZE = re.compile(rf"snooze(?: it| that)?(?: (?:for )?(?:another )?{LENGTH})?")
_CHANGE = re.compile(
    r"(?:(?P<renames>rename|reword)|(?P<delays>postpone|defer|snooze)|(?P<moves>move|mv|reschedule|push|shift|bump|delay)"
    r"|change|edit|update)(?: back)?(?: |$)"
)
_TO = re.compile(r"(?:^| )(?:back |forward )?(?:to(?: say)?|until|till|for|as|(?P<by>by)) ")
_FROM = re.compile(r" from (?P<old>.+)")


def read_change(text: str, background: Background) -> EditWish | FixedReply | None:
    """Return the change that the text asks for, a reply if it cannot be made so, or None if it asks for none."""
    if _SNOOZE.fullmatch(fold(text)):
        return replies.HOW_TO_SNOOZE
    if edit := _removal(text) or _restated(text, background):
        return edit
    if opening := _CHANGE.match(fold(text)):
        return _change(opening, text[opening.end() :], background)
    return None


def _removal(text: str) -> EditWish | None:
    for pattern, schedule in _REMOVALS.items():
        if found := re.fullmatch(pattern, fold(text)):
            return EditWish(
                "change", read_reference(text[slice(*found.span("todo"))]).words, TodoWish(schedule=schedule)
            )
    return None


def _restated(text: str, background: Background) -> EditWish | None:
    """Read "the dentist moved to Friday" or "make 3 weekly". "Make the bed every day" is an errand."""
    if not (found := _MAKE.fullmatch(fold(text)) or _MOVED.fullmatch(fold(text)) or _IS.fullmatch(fold(text))):
        return None
    reference, schedule = read_reference(text[slice(*found.span("todo"))]), read_bare_schedule(found["new"], background)
    if not schedule:
        return None
    if found.re is _MOVED:
        is_meant = not (starts_with_errand(text) or read_sentence(text, background).requested)
    elif found.re is _MAKE:
        is_meant = reference.is_todo or bool(found["repeats"]) or background.is_todo(reference.words)
    else:  # "The party is on Friday" may be news to somebody who has saved "Buy a cake for the party".
        is_named = background.is_todo if found["now"] or found["arrow"] else background.is_draft
        is_meant = bool(reference.words and (reference.is_todo or is_named(reference.words)))
    return EditWish("change", reference.words, TodoWish(schedule=schedule)) if is_meant else None


def _change(opening: re.Match[str], rest: str, background: Background) -> EditWish | FixedReply | None:
    if field := _FIELD_OF.match(fold(rest).partition(" to ")[0]):
        rest = rest[field.end() :]
    renames = bool(opening["renames"] or (field and field["name"]))
    if (terse := re.fullmatch(r"(#?[0-9]+) (\S+)", rest)) and read_bare_schedule(
        terse[2], background
    ):  # "Move 3 Friday".
        rest = f"{terse[1]} to {terse[2]}"
    splits = [(rest[: to.start()], rest[to.end() :], to) for to in islice(_TO.finditer(fold(rest)), _MOST_SPLITS)]
    for named, new, to in [] if renames else splits:
        if (old := _FROM.search(fold(named))) and read_bare_schedule(old["old"], background):
            named = named[: old.start()]
        reference = read_reference(named)
        is_certain = reference.is_todo or opening["delays"]
        if to["by"] or " for " in to[0]:  # "Move the sofa by Friday" and "change money for Friday" are errands.
            is_known = opening[0].startswith("reschedule") or background.is_todo(reference.words)
            is_certain = is_certain or (not to["by"] and is_known)
            if not is_certain:
                continue
        expects_hour = field["time"] if field else opening["moves"] or opening["delays"]
        schedule = read_bare_schedule(new, background) or (read_bare_hour(new, background) if expects_hour else None)
        if schedule and SEVERAL.fullmatch(fold(named)):
            return replies.ONE_AT_A_TIME
        if schedule:
            return EditWish("change", reference.words, TodoWish(schedule=schedule))

    shift = _BY_A_LENGTH.search(fold(rest)) if opening["moves"] or opening["delays"] else None
    if shift and (opening["delays"] or re.search("back|forward|later|earlier|by", shift[0])):
        # Only the plugin knows the day and time that this would count from.
        unknown = Schedule(Vague.DATE) if shift["duration"] else Schedule(time=Vague.TIME)
        return EditWish(
            "change", read_reference(rest[: shift.start()].removesuffix(" for")).words, TodoWish(schedule=unknown)
        )

    named, new, _ = splits[0] if splits else (rest, "", None)
    reference = read_reference(named)
    if not (reference.is_todo or opening["renames"] or opening["delays"]):
        return None
    if not reference.is_todo and read_sentence(rest, background).schedule:  # "Rename the photos on Friday".
        return None
    if renames or (new and not (field or opening["moves"] or opening["delays"])):
        return EditWish("change", reference.words, TodoWish(as_description(new) or ""))
    if new and not reference.words and not field and not read_sentence(new, background).words[:1].isdigit():
        return None  # "Move to Berlin".
    if field or opening["moves"] or opening["delays"]:
        is_time = (field and field["time"]) or re.search(r"hour|min", fold(new))
        unknown = Schedule(time=Vague.TIME) if is_time else Schedule(Vague.DATE)
        return EditWish("change", reference.words, TodoWish(schedule=unknown))
    return EditWish("change", reference.words)
