"""Decides which mention of a day is the due date, and when to ask instead. A wrong date is worse than a question."""

import enum
import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache

from sayso_runtime.interpreter.dates.mentions import Mention, find_mentions
from sayso_runtime.interpreter.dates.phrases import Form
from sayso_runtime.interpreter.dates.reading import Reading
from sayso_runtime.interpreter.dates.words import CARRIES_ON
from sayso_runtime.interpreter.descriptions import REQUEST_BEFORE
from sayso_runtime.interpreter.wishes import Vague, When
from sayso_runtime.interpreter.words import DETERMINER, Span, cut, hide_names, one_of, starts_with_errand


class Role(enum.Enum):
    """What a mention does in its sentence. Of these roles, the last one present gives the date."""

    TOPIC = enum.auto()
    """Part of the description: "the Monday report"."""
    RULED_OUT = enum.auto()
    """A day that is ruled out: "not Monday"."""
    FALLBACK = enum.auto()
    """The date unless there is a better one: "book a table for Friday"."""
    DUE = enum.auto()
    REQUESTED = enum.auto()
    """A day that is attached to the request itself: "remind me on Monday to"."""


_LEAD = re.compile(
    r"\b(?:(?P<ruled_out>(?:but )?not(?: on| for)?|instead of|^(?:i|we) can'?t(?: do| make)?"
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
_PAST_TENSE = one_of("got sent bought took left met made had did came wrote lent gave said saw spoke was were lost")
# "Pay the bill that I got on Monday".
_HAPPENED = re.compile(rf"\b(?:i|we|he|she|they|you|that|which) (?:\w+[^e]ed|{_PAST_TENSE})(?: (?!to )\w+)? $")
_OFFSET = re.compile(
    r"\b(?:day|week|month|night)s? (?:before|after|prior|earlier|(?<!the week )ahead|early|in advance)\b"
)
_ONE_OF_SEVERAL = re.compile(r"the [a-z -]+|(?:the )?[0-9](?:st|nd|rd|th)")  # "The second".
_SUN = re.compile(r"\b(?:in|no|more|get|avoid|enjoy|morning|evening|i|we|he|she|they|you) $")
# The last word of "turn the heating on" or "stop by" is no preposition when the date needs none.
_PARTICLE = re.compile(r"\b(?:(?:turn|switch|put|try) [\w ]{1,30} on|(?:stop|drop|swing|come|pass) by) $")
_PART_OF_REPEAT = re.compile(r"(?:on )?the (?:second|third)$|(?<=and ).|(?<= or ).")


def take_date(reading: Reading) -> None:
    """Take out the due date, which for a repeat is its first day."""
    folded, schedule, today = reading.folded, reading.schedule, reading.background.today
    day, spans = choose_date(reading.text, today)
    named = " ".join(folded[start:end] for start, end in spans)
    is_no_start = day is Vague.DATE or any(_PART_OF_REPEAT.match(folded, *span) for span in spans)
    if (schedule.repeat and is_no_start) or named.startswith(("every ", "each ")):
        # "Every Monday in March" names no first day. The words stay, for the question to name them.
        return reading.take(repeat=schedule.repeat if named.startswith(("last ", "the ")) else Vague.REPEAT)
    # A time with no day means the next such moment, which "Thursday yoga at 6" does not.
    if day is None and schedule.time and not schedule.repeat:
        days = set(_by_role(reading.text, today)[Role.TOPIC].values())
        day = Vague.DATE if days - {today, Vague.DATE} else None
    return reading.take(spans, date=day)


def find_dates(text: str, today: date) -> list[Span]:
    """Return where the text names a day that may be due."""
    roles = _by_role(text, today)
    return sorted([*roles[Role.REQUESTED], *roles[Role.DUE], *roles[Role.FALLBACK]])


def choose_date(text: str, today: date) -> tuple[When | None, list[Span]]:
    """Return the due date, and the spans that the description does not need."""
    roles = _by_role(text, today)
    chosen, ruled_out = roles[Role.REQUESTED] or roles[Role.DUE] or roles[Role.FALLBACK], roles[Role.RULED_OUT]
    if len(days := set(chosen.values())) > 1:
        return Vague.DATE, []  # One of them probably belongs to the description.
    return next(iter(days), Vague.DATE if ruled_out else None), [*chosen, *ruled_out]


@lru_cache(32)
def _by_role(text: str, today: date) -> Mapping[Role, Mapping[Span, When]]:
    """Return the days that have each role, by where they stand with their prepositions."""
    folded, roles = hide_names(text), {role: dict[Span, When]() for role in Role}
    mentions = find_mentions(folded, today)
    if mentions and _OFFSET.search(cut(folded, [(mention.start, mention.end) for mention in mentions])):
        return roles  # "Two days before the party on Friday" is due on no day that it names.
    for mention in mentions:
        lead = _LEAD.search(folded, max(0, mention.start - 40), mention.start)
        start, kind = (lead.start(), lead.lastgroup) if lead else (mention.start, None)
        role = _role(folded, mention, kind, start)
        needs_no_lead = folded.startswith(("to", "this ", "next ", "in "), mention.start)
        if needs_no_lead and _PARTICLE.search(folded, max(0, start - 40), mention.start):
            start = mention.start
        roles[role][start, mention.end] = Vague.DATE if kind == "bound" else mention.when
    return roles


def _role(folded: str, mention: Mention, lead: str | None, start: int) -> Role:
    before = folded[max(0, start - 80) : start]
    words, after = folded[mention.start : mention.end], folded[mention.end : mention.end + 60]
    requested = bool(REQUEST_BEFORE.search(before))
    opens = requested or not before.strip(" (")
    opens_clause = opens or before.endswith((", ", "; ", ". ", " and ", " then "))
    noun_follows = bool(_NOUN_FOLLOWS.match(after)) and not (opens_clause and starts_with_errand(after.lstrip()))

    needs_more = {
        Form.PLAIN: False,
        Form.NOUN: noun_follows and (words.startswith("the ") or not (lead == "due" or requested)),
        Form.NUMBER: noun_follows or (_ONE_OF_SEVERAL.fullmatch(words) and not lead and not opens),
        Form.NAME: noun_follows or not (lead in ("due", "ruled_out") or (opens and not after.strip(" .!?"))),
        Form.FILLER: not lead and after.strip(" .!?") and not requested,
    }
    is_short_weekday = words.startswith(("sat", "sun")) and not (lead or noun_follows or _SUN.search(before))
    if (
        (needs_more[mention.form] and not is_short_weekday)  # "Call Gran sat".
        or lead == "topic"
        or _POSSESSIVE.match(after)
        or (not lead and (_DESCRIBED.search(before) or (words[0].isdigit() and _LABELLED.search(before))))
        or (_HAPPENED.search(before) and (mention.form is not Form.PLAIN or words == "yesterday"))
    ):
        return Role.TOPIC
    if mention.form is Form.FILLER or (lead == "purpose" and not requested):
        return Role.FALLBACK
    return Role.RULED_OUT if lead == "ruled_out" else Role.REQUESTED if requested else Role.DUE
