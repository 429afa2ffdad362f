"""Reads a message in the light of the exchanges before it, where those left no open draft."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.deciding import read_message
from sayso_runtime.interpreter.exchanges import Exchange, just_asked
from sayso_runtime.interpreter.items import read_items
from sayso_runtime.interpreter.naming import pointed_at, trim
from sayso_runtime.interpreter.sentences import read_bare_schedule, read_sentence
from sayso_runtime.interpreter.wishes import AddWish, Drafted, Item, Wish


def pick_todo(text: str, earlier: Sequence[Exchange], background: Background) -> Wish | None:
    """Read the answer to "Which comes first?". It may also come later, for the todos that were left."""
    # The question is repeated after an answer that picked nothing, so the todos may be further back.
    asked = [exchange for exchange in reversed(earlier) if exchange.has_reply(replies.WHICH_FIRST)][:3]
    items = next((items for exchange in asked if len(items := _items_in(exchange, background)) > 1), None)
    if not items:
        return None
    if len(indexes := pointed_at(text, items)) == 1 and "," not in text:
        return AddWish((items[indexes.pop()],))
    if not just_asked(replies.WHICH_FIRST, earlier):
        return None
    answer = read_sentence(text, background)
    on_that_day = {index for index, item in enumerate(items) if item.schedule.date == answer.schedule.date}
    if len(indexes := pointed_at(answer.words, items) if answer.words else on_that_day) == 1:
        return AddWish((items[indexes.pop()].at(answer.schedule),))
    return None if trim(answer.words) else replies.WHICH_FIRST


def read_how_often(text: str, earlier: Sequence[Exchange], background: Background) -> AddWish | None:
    """Read the answer to "How often, and at what time?"."""
    if not just_asked(replies.WHICH_REPEATS, earlier):
        return None
    schedule = read_bare_schedule(f"every {text}", background)
    schedule = schedule if schedule and isinstance(schedule.repeat, str) else read_bare_schedule(text, background)
    return AddWish((_items_in(earlier[-1], background)[0].at(schedule),)) if schedule else None


def just_approved(earlier: Sequence[Exchange], background: Background) -> Drafted | None:
    """Return what was approved in the latest exchange, by reading the request and each of its corrections again."""
    if not earlier or earlier[-1].draft_state != "submitted":
        return None
    draft_id = earlier[-1].results[-1].draft_id
    first, *later = (each for each in earlier if each.results and each.results[-1].draft_id == draft_id)
    before = partial(just_approved, earlier[: earlier.index(first)], background)
    wish = read_message(first.words, replace(background, approved=before))
    for correction in later:
        if isinstance(wish, Drafted):
            draft = replace(wish, revises=str(draft_id))
            wish = read_message(correction.words, replace(background, drafts=[draft], at_hand=draft))
    if first.excerpt or not isinstance(wish, Drafted) or (later and not wish.revises):
        return None
    return replace(wish, revises=None)


def _items_in(exchange: Exchange, background: Background) -> list[Item]:
    """Return the todos that the person named in an exchange. Their "tomorrow" counts from the day of that exchange."""
    day = exchange.messages[0].day or background.today
    return read_items(exchange.words, replace(background, now=datetime.combine(day, background.now.time())))
