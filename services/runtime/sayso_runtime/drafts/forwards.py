"""Keeps, in the note of a new todo, the forwarded message that it was made from."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sayso.calls import Fields
from sayso.search import plain
from sayso.text import hidden_character
from sayso.todos import LONGEST_NOTE
from sayso_runtime.drafts.batches import are_items, find_batch, item_fields
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.outcome import NewEvent
from sayso_runtime.turns.turn import PastEvent
from sayso_shared.plugin_host.contracts import Catalog, Contract


class Forward(NamedTuple):
    """A forwarded message that a new todo may have been made from."""

    sender: str
    text: str
    is_earlier: bool
    """Whether it came before the messages being answered, which may then be about something else."""


def find_forwards(events: Sequence[NewEvent], earlier: Sequence[PastEvent]) -> list[Forward]:
    """Return the forwards among a turn's events. Without any, the message before counts, if nothing came of it."""
    said = [event.body for event in events if isinstance(event.body, PersonSaid)]
    if forwards := [Forward(each.sender, each.excerpt, False) for each in said if each.sender]:
        return forwards
    last = next((event.body for event in reversed(earlier) if event.draft_id or event.body.kind == "person_said"), None)
    return [Forward(last.sender, last.excerpt, True)] if isinstance(last, PersonSaid) and last.sender else []


def with_forwards(
    catalog: Catalog, contract: Contract, fields: Fields, forwards: Sequence[Forward]
) -> tuple[Contract, Fields]:
    """Return the action and the input that keep these forwards. Only the item of a batch has a note to hold one.

    A plain todo stays one, since its preview and its result are fixed. The catalog leads a model to the batch instead.
    """
    if contract.action.date_only:
        return contract, fields
    batch = contract if contract.action.is_batch else find_batch(catalog, contract)
    if not batch or "note" not in item_fields(batch):
        return contract, fields
    # What the action would have asked for is left blank, so that the batch asks for it.
    blank = dict.fromkeys(contract.action.schema.get("required", ()), "")
    given = fields if batch is contract else {"items": [blank | fields]}
    items = given.get("items")
    if not are_items(items):
        return contract, fields
    quoted: set[Forward] = set()
    noted = [_with_note(item, forwards, quoted) for item in items]
    return (contract, fields) if noted == items else (batch, given | {"items": noted})


def _with_note(item: Fields, forwards: Sequence[Forward], quoted: set[Forward]) -> Fields:
    """Return the item with its forward in its note. Of several items from one forward, the first has its text."""
    description, note = str(item.get("description") or ""), str(item.get("note") or "")
    forward = max(forwards, key=lambda each: _shared_words(each, description))
    if forward.is_earlier and not _shared_words(forward, description):
        return item
    is_already_there = forward in quoted or _words(forward.text) <= _words(f"{description} {note}")
    quoted.add(forward)
    text = _visible("\n".join([note, f"Forwarded from {forward.sender}", "" if is_already_there else forward.text]))
    return item | {"note": text if len(text) <= LONGEST_NOTE else text[: LONGEST_NOTE - 1] + "…"}


def _shared_words(forward: Forward, description: str) -> int:
    return sum(len(word) > 3 for word in _words(f"{forward.sender} {forward.text}") & _words(description))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", plain(text)))


def _visible(text: str) -> str:
    """Return the text without what a preview cannot show, since the person cannot correct somebody else's words."""
    return re.sub(r"[^ \n]+", lambda word: _visible_word(word[0]), text.replace("\t", " ")).strip()


def _visible_word(word: str) -> str:
    # The word is judged whole first, since a joiner is allowed inside an emoji and not by itself.
    return "".join(each for each in word if not hidden_character(each)) if hidden_character(word) else word
