"""Decides which mention of a day is the due date, and when to ask instead. A wrong date is worse than a question."""

import enum
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from sayso_runtime.interpreter.dates.mentions import Mention, find_mentions
from sayso_runtime.interpreter.dates.phrases import Form
from sayso_runtime.interpreter.dates.words import CARRIES_ON
from sayso_runtime.interpreter.descriptions import REQUEST_BEFORE
from sayso_runtime.interpreter.wishes import Vague, When
from sayso_runtime.interpreter.words import DETERMINER, Span, cut, fold, is_quoted, one_of, starts_with_errand


class Role(enum.IntEnum):
    """What a mention does in its sentence. The highest role present gives the date."""

    TOPIC = enum.auto()
    """Part of the description: "the Monday report"."""
    RULED_OUT = enum.auto()
    """A day that is ruled out: "not Monday"."""
    FALLBACK = enum.auto()
    """The date unless there is a better one: "book a table for Friday"."""
    DUE = enum.auto()
    REQUESTED = enum.auto()
    """A day that is attached to the request itself: "remind me on Monday to"."""


@dataclass(frozen=True)
class Reading:
    """A mention of a day, with the role that it has in its sentence."""

    span: Span
    """Where the mention stands in the text, with its preposition."""
    when: When
    role: Role


_LEAD = re.compile(
    r"\b(?:(?P<ruled_out>(?:but )?not(?: on| for)?|instead of"
    r"|(?:rather than|other than|apart from|except|(?:any ?(?:day|time) )?but)(?: on)?)"
    r"|(?P<due>(?:(?<!is )(?<!are )due )?(?:on or before|no later than|on|by|at)"
    r"|(?<!is )(?<!are )due|deadline:?|date:)"
    r"|(?P<bound>(?:in |during |for )?(?:the )?week(?:end)? (?:of|commencing|starting)"
    r"|(?:starting|beginning)(?: from| on)?"
    r"|(?:on or |not )?(?:after|until|till|before)|between|around|through|every|each)"
    r"|(?P<purpose>for)"
    r"|(?P<topic>about|of|from|since|to|with|re|regarding|dated|called|named|than)) $"
)
_LABEL = one_of(
    """chapter chapters page pages section room flat apartment unit form version v size number no invoice order ticket
    issue item step part episode season level grade gate platform route line score scored rate rated usa"""
)
_DESCRIBED = re.compile(rf"(?:\b(?:{DETERMINER}|last|next)[ ]|\w-)$")
_LABELLED = re.compile(rf"\b{_LABEL}\.? $")
_POSSESSIVE = re.compile(r"'s\b|-\w")
_NOUN_FOLLOWS = re.compile(rf" (?!{CARRIES_ON}\b)[a-z0-9]|\"")
_COUNTED = one_of(
    """times x people guests minutes mins hours days weeks months years miles km kg dollars euros percent more new
    things items copies of"""
)
_COUNT_FOLLOWS = re.compile(rf" {_COUNTED}\b")
_PAST_TENSE = one_of("got sent bought took left met made had did came wrote lent gave said saw spoke was were lost")
_HAPPENED = re.compile(rf"\b(?:i|we|he|she|they|you|that|which) (?:\w+[^e]ed|{_PAST_TENSE})(?: (?!to )\w+)? $")
_OFFSET = re.compile(
    r"\b(?:day|week|month|night)s? (?:before|after|prior|earlier|(?<!the week )ahead|early|in advance)\b"
)
_SUN = re.compile(r"\b(?:in|no|more|get|avoid|enjoy|morning|evening|i|we|he|she|they|you) $")
# The last word of "turn the heating on" or "stop by" is no preposition when the date needs none.
_PARTICLE = re.compile(r"\b(?:(?:turn|switch|put|try) [\w ]{1,30} on|(?:stop|drop|swing|come|pass) by) $")


def read_mentions(text: str, today: date) -> list[Reading]:
    """Return each mention of a day in the text, with its role."""
    folded = fold(text)
    mentions = find_mentions(folded, today)
    if mentions and _OFFSET.search(cut(folded, [(mention.start, mention.end) for mention in mentions])):
        return []  # "Two days before the party on Friday" is due on no day that it names.
    return [_read(folded, each) for each in mentions if not is_quoted(folded, each.start)]


def choose_date(readings: Sequence[Reading]) -> tuple[When | None, list[Span]]:
    """Return the due date, and the spans that the description does not need."""
    best = max((reading.role for reading in readings), default=Role.TOPIC)
    if best is Role.TOPIC:
        return None, []
    chosen = [reading for reading in readings if reading.role is best]
    ruled_out = [reading.span for reading in readings if reading.role is Role.RULED_OUT]
    if best is Role.RULED_OUT:
        return Vague.DATE, ruled_out
    if len({reading.when for reading in chosen}) > 1:
        return Vague.DATE, []  # One of them probably belongs to the description.
    return chosen[0].when, [reading.span for reading in chosen] + ruled_out


def _read(folded: str, mention: Mention) -> Reading:
    lead = _LEAD.search(folded, max(0, mention.start - 40), mention.start)
    start = lead.start() if lead else mention.start
    kind = lead.lastgroup if lead else None
    role = _role(folded, mention, kind, start)
    needs_no_lead = folded.startswith(("to", "this ", "next ", "in "), mention.start)
    if needs_no_lead and _PARTICLE.search(folded, max(0, start - 40), mention.start):
        start = mention.start
    return Reading((start, mention.end), Vague.DATE if kind == "bound" else mention.when, role)


def _role(folded: str, mention: Mention, lead: str | None, start: int) -> Role:
    before = folded[max(0, start - 80) : start]
    words, after = folded[mention.start : mention.end], folded[mention.end : mention.end + 60]
    requested = bool(REQUEST_BEFORE.search(before))
    opens = requested or not before.strip(" (")
    opens_clause = opens or before.endswith((", ", "; ", ". ", " and ", " then "))
    noun_follows = bool(_NOUN_FOLLOWS.match(after)) and not (opens_clause and starts_with_errand(after.lstrip()))

    if lead == "topic" or _POSSESSIVE.match(after) or (not lead and _DESCRIBED.search(before)):
        return Role.TOPIC
    if _HAPPENED.search(before) and (mention.form is not Form.PLAIN or words == "yesterday"):
        return Role.TOPIC  # "Pay the bill that I got on Monday".
    if words[0].isdigit() and not lead and _LABELLED.search(before):
        return Role.TOPIC
    if words[-1].isdigit() and _COUNT_FOLLOWS.match(after):  # "Call May 3 times".
        return Role.TOPIC
    match mention.form:
        case Form.FILLER if not lead and after.strip(" .!?") and not requested:
            return Role.TOPIC
        case Form.FILLER:
            return Role.FALLBACK
        case Form.NAME if words.startswith(("sat", "sun")) and not (lead or noun_follows or _SUN.search(before)):
            pass  # "Call Gran sat".
        case Form.NAME if noun_follows or not (lead in ("due", "ruled_out") or (opens and not after.strip(" .!?"))):
            return Role.TOPIC
        case Form.NUMBER if noun_follows or (_is_bare_ordinal(words) and not lead and not opens):
            return Role.TOPIC
        case Form.NOUN if noun_follows and (words.startswith("the ") or not (lead == "due" or requested)):
            return Role.TOPIC
    if lead == "ruled_out":
        return Role.RULED_OUT
    if requested:
        return Role.REQUESTED
    return Role.FALLBACK if lead == "purpose" else Role.DUE


def _is_bare_ordinal(words: str) -> bool:
    """Return whether the words may as well mean one of several things, as "the second" may."""
    return bool(re.fullmatch(r"the [a-z -]+|(?:the )?[0-9](?:st|nd|rd|th)", words))
