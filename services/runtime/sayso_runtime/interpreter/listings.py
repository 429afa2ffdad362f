"""Reads a request to see saved todos."""

import re
from dataclasses import replace
from datetime import date, timedelta

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.dates.mentions import find_mentions
from sayso_runtime.interpreter.dates.periods import read_period
from sayso_runtime.interpreter.descriptions import LIST, TODOS, without_courtesy
from sayso_runtime.interpreter.wishes import ListWish
from sayso_runtime.interpreter.words import fold, one_of
from sayso_runtime.turns.events import FixedReply

_LONGEST = 200
_LONGEST_SEARCH = 100
_FINISHED = r"(?:finished|completed|done|ticked off|closed)"
_THINGS = (
    rf"(?:(?:all )?(?:of )?(?:my |the )?(?:(?:open|overdue|upcoming|current|{_FINISHED}) )?{TODOS}(?: list)?|{LIST}"
    r"|agenda|list|ls)"
)
_STATE = rf"(?:due|overdue|late|open|left|planned|scheduled|coming up|pending|outstanding|{_FINISHED})"
_OPENING = re.compile(
    r"(?:(?:show|tell|remind|give) me |(?:show|list|display|view|(?:let me|can i) see) )?"
    rf"(?:(?:what|which|how many)(?: else| {TODOS})?(?:'?s| is| are| do| did| have| should)?"
    rf"(?: still)? (?:{_STATE}|on|for|next|{_THINGS}|(?=to(?:day|morrow))"
    rf"|i(?:'ve)?(?: (?:already|still))? (?:have|got|do|get done|need|finish|complete|{_FINISHED}))"
    rf"|(?:(?:do i have|have i got|is there|are there) )?(?:anything|something|any(?: {_STATE})? {TODOS}|an? {TODOS})"
    rf"|{_THINGS}|(?<=\w )(?:everything|all)|overdue|(?P<possessive>\w+|(?:this|next) \w+)'s {_THINGS})(?![\w'])"
)
_SEARCH = re.compile(
    rf"(?:(?:find|search(?: for)?|look for) (?:{_THINGS}|an? {TODOS}) (?:about|for|with|containing)"
    rf"|(?:when|what time(?! is it\b))(?:'s| is)) (?P<text>.+?)(?: due)?|is (?P<item>.+) on {LIST}"
    rf"|(?:show|list|find)(?: me)? (?:my|the) (?P<kind>.+) {TODOS}"
)
_FILLER = one_of("do i have got is are there that to need still already else left so far yet now right on for in all")
_PADDING = re.compile(rf"(?:(?:{_STATE}|{LIST}|over|during|within|{_FILLER})\b[ ,]*)*")
_TOPIC = re.compile(r"\b(?:about|with|mentioning|containing|regarding|to do with) ")
_RANGE = re.compile(r"(?:from|between) (?P<first>.+?) (?:to|and|until|till) (?P<last>.+)")
_BEFORE_DAYS = re.compile(r"(?:(?:by|until|till|up to|before|after|from|between|the) )*")
_OPEN_ENDED = re.compile(r"(?:(?P<way>by|until|till|up to|before|after|from) )?(?P<days>.+)")


def read_listing(text: str, today: date) -> ListWish | FixedReply | None:
    """Return the list that the text asks for, a question if its days are unclear, or None if it asks for none."""
    if len(text) > _LONGEST:
        return None
    text = without_courtesy(text)
    folded = fold(text)
    if (opening := _OPENING.match(folded)) and (listing := _narrowed(text, opening, today)):
        return listing
    if search := _SEARCH.fullmatch(folded):
        return ListWish(_search_words(text[slice(*search.span(search.lastgroup or 0))]))
    return None


def read_follow_up(text: str, today: date) -> ListWish | None:
    """Return the list that a follow-up such as "what about Monday?" asks for."""
    found = re.fullmatch(r"(?:what|how) about (.+?)\??", fold(text[:_LONGEST]))
    period = _period(found[1], today) if found else None
    return ListWish(None, *period) if period else None


def _narrowed(text: str, opening: re.Match[str], today: date) -> ListWish | FixedReply | None:
    """Read what follows the opening. Return None if that makes it something else: "list the bike on eBay"."""
    folded = fold(text)
    topic = _TOPIC.search(folded, opening.end())
    head = folded[: topic.start() if topic else None].rstrip()
    padding = _PADDING.match(head, min(len(head), opening.end() + folded.startswith(" ", opening.end())))
    days = opening["possessive"] or head[padding.end() if padding else 0 :]
    words = text[topic.end() :] if topic else ""
    # "Reminder for Friday" and "todo about the rent" ask for a new one.
    if (days or words) and re.fullmatch(r"(?:an? )?(?:to.?do|task|reminder)", opening[0]):
        return None
    if not days and (last := find_mentions(fold(words), today)[-1:]) and 0 < last[0].start < last[0].end == len(words):
        words, days = re.sub(r"(?: (?:due|on|for|in))* $", "", words[: last[0].start]), fold(words[last[0].start :])
    listing = ListWish(_search_words(words))
    period = _period(days, today) if days else (None, None)
    if period is None:
        mentions = find_mentions(days, today)
        names_days = mentions and mentions[-1].end == len(days) and _BEFORE_DAYS.fullmatch(days, 0, mentions[0].start)
        return replies.WHICH_DAYS if names_days else None
    if re.search(rf"\b(?:{_FINISHED}|did i)\b", head) and "to get done" not in head:
        return replace(listing, done=True)  # A period would select by the day due, not the day finished.
    if re.search(r"\b(?:overdue|late)\b", head) and not days:
        return replace(listing, end=today - timedelta(1))
    return replace(listing, start=period[0], end=period[1])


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
            return None if start <= today <= end else start, end  # What is overdue is still to do today.
        case "from":
            return start, None
        case "after":
            return (end + timedelta(1), None) if end < date.max else None
        case "before":
            return (None, start - timedelta(1)) if start > date.min else None
    return None, end


def _search_words(words: str) -> str | None:
    return re.sub(r"(?i)^(?:the|my|an?) ", "", words.strip('"\u201c\u201d '))[:_LONGEST_SEARCH].strip() or None
