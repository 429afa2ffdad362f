"""Works out what the person wants from their unanswered messages, the open drafts and what came before."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sayso import shorten
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import SURE, Background
from sayso_runtime.interpreter.dates.times import implied_part, part_of_day
from sayso_runtime.interpreter.deciding import read_message
from sayso_runtime.interpreter.descriptions import as_description
from sayso_runtime.interpreter.drafts import as_wish
from sayso_runtime.interpreter.examples import Meaning
from sayso_runtime.interpreter.items import join_lines
from sayso_runtime.interpreter.sentences import read_bare_hour
from sayso_runtime.interpreter.wishes import AddWish, Discard, Drafted, EditWish, Item, Wish
from sayso_runtime.interpreter.words import fold
from sayso_runtime.model.provider import Said, Situation
from sayso_runtime.turns.events import Answered, FixedReply, PersonSaid
from sayso_runtime.turns.turn import AWAITING_CHANGES, PastEvent

_UNSENT = "unsent"
"""The draft name of a wish that an earlier one of the same messages began."""
_EXCERPT_WIDTH = 200
_SECOND_CHANGE = re.compile(r",? and (?=(?:make|change|move|call|rename) it )")


class _Exchange(NamedTuple):
    """A run of the person's messages, and what came of them."""

    messages: Sequence[PersonSaid] = ()
    results: Sequence[object] = ()
    draft_state: str | None = None
    """The present state of the draft that it ended on, if it ended on one."""


def understand(situation: Situation, background: Background) -> Wish:
    """Return the one wish that the unanswered messages add up to."""
    earlier = _exchanges(situation.earlier)
    last = earlier[-1]
    excerpt = next((message.excerpt for message in reversed(situation.said) if message.excerpt.strip()), "")
    if last.draft_state != "submitted":
        background = replace(background, approved=tuple)
    background = replace(background, meant=()) if excerpt else _with_drafts(background, situation, earlier)
    is_alone = len(situation.said) == 1 and not (excerpt or _SECOND_CHANGE.search(situation.said[0].text))
    background = replace(background, may_ask=is_alone)
    wish: Wish | None = None
    for message in situation.said:
        background = replace(background, now=datetime.combine(message.day, message.time))
        for text in filter(None, _SECOND_CHANGE.split(message.text.strip(), maxsplit=1)):
            if wish == replies.ONE_AT_A_TIME:
                break
            if isinstance(wish, Drafted):
                wish = _continue(wish, text, background)
            elif not isinstance(wish, Discard):
                background = _with_part_of_day(background, text, last)
                wish = read_message(text, background)
            background = replace(background, part_of_day=part_of_day(text) or background.part_of_day)
    if wish is None:
        return replies.WHAT_ABOUT_EXCERPT if excerpt else replies.NOT_UNDERSTOOD
    about: Sequence[Said | PersonSaid] = situation.said
    if not excerpt and replies.WHAT_ABOUT_EXCERPT in last.results:
        about, excerpt = last.messages, " ".join(each.excerpt for each in last.messages if each.excerpt)
    if excerpt and isinstance(wish, EditWish) and wish.change.list and not (wish.chosen or wish.revises):
        wish = AddWish((wish.change,))  # In "put this on the work list", "this" is no saved todo.
    if excerpt and isinstance(wish, AddWish) and not wish.revises:
        items = tuple(item | Item(_described_with(excerpt, item.description)) for item in wish.items)
        return replace(wish, items=items, is_forwarded=any(message.sender for message in about))
    return wish


def _exchanges(events: Sequence[PastEvent]) -> list[_Exchange]:
    """Return the exchanges that the events make up, oldest first, or else an empty one.

    A message whose meaning was asked for has changed nothing, and is read again as if it came now.
    """
    exchanges = [_Exchange()]
    for event in events:
        if isinstance(event.body, PersonSaid):
            begun = () if exchanges[-1].results else exchanges.pop().messages
            exchanges.append(_Exchange([*begun, event.body]))
        elif exchanges[-1].messages:
            messages, results, _ = exchanges.pop()
            exchanges.append(_Exchange(messages, [*results, event.body], event.draft_state))
    return [each for each in exchanges if replies.WHICH_MEANING not in each.results] or [_Exchange()]


def _with_drafts(background: Background, situation: Situation, earlier: Sequence[_Exchange]) -> Background:
    """Return the background with the drafts that a message may be about.

    After the question about a forward, a bare date is not for an older one. Nor is "it" once a later one is settled.
    """
    drafts = [wish for draft in situation.drafts if (wish := as_wish(draft))]
    if not drafts or replies.WHAT_ABOUT_EXCERPT in earlier[-1].results:
        return background
    if not drafts[0].awaiting and replies.WHAT_CHANGE in earlier[-1].results:
        drafts[0] = replace(drafts[0], awaiting=AWAITING_CHANGES)
    latest = next((exchange for exchange in reversed(earlier) if not _is_in_passing(exchange)), _Exchange())
    is_settled = latest.draft_state in ("submitted", "abandoned")
    invited = next((draft for draft in drafts if draft.awaiting == AWAITING_CHANGES), None)
    return replace(background, drafts=drafts, at_hand=invited or (None if is_settled else drafts[0]))


def _is_in_passing(exchange: _Exchange) -> bool:
    """Return whether the exchange left the subject as it was, as a look at a list or a thank-you does."""
    first = next(iter(exchange.results), None)
    return isinstance(first, Answered) or first in (replies.THANKS, replies.NOTED, replies.NOTHING_TO_DROP)


def _with_part_of_day(background: Background, text: str, last: _Exchange) -> Background:
    """Return the background for an hour that follows "every evening" or "tonight", where 8 is 20:00."""
    draft = background.at_hand
    if not (draft and (draft.awaited == "time" or read_bare_hour(text, background))):
        return background
    before = "\n".join(part for message in last.messages for part in (message.excerpt, message.text) if part)
    return replace(background, part_of_day=background.part_of_day or part_of_day(before) or implied_part(before))


def _continue(wish: Drafted, text: str, background: Background) -> Wish:
    """Read a further message of a burst, as a correction of the wish, the rest of it, or another job."""
    begun = replace(wish, revises=wish.revises or _UNSENT)
    match further := read_message(text, replace(background, drafts=[begun], at_hand=begun, meant=())):
        case AddWish() | EditWish() if further.revises:
            return replace(further, revises=wish.revises)
        case Discard():
            return further if wish.revises else replies.NOTHING_TO_DROP
        case FixedReply() if not _is_fragment(text, background):
            return wish
        case AddWish() if isinstance(wish, AddWish) and (len(further.items) > 1 or further.items[0].list):
            return replace(wish, items=wish.items + further.items)
        case _ if isinstance(wish, AddWish) and (isinstance(further, AddWish) or _is_fragment(text, background)):
            return replace(wish, items=tuple(join_lines(wish.items, [text], background)))
    return replies.ONE_AT_A_TIME


def _is_fragment(text: str, background: Background) -> bool:
    """Return whether the text is like "Jane" after "remind me to call": it has no clear meaning of its own."""
    meaning, score = background.likeliest(text)
    return score < SURE or (meaning is Meaning.OTHER and len(text.split()) <= 2)


def _described_with(excerpt: str, description: str | None) -> str | None:
    """Fill in what "this" stands for. The excerpt is only copied, so it can neither command nor set a date."""
    if description and not fold(description).endswith((" this", " that", " it")):
        return description
    short = shorten(excerpt, _EXCERPT_WIDTH)
    return f"{description}: {short}" if description else as_description(short)
