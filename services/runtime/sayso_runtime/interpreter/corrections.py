"""Reads what only makes sense beside a draft: the answer to its question, a bare day, or one word for another."""

import re
from collections.abc import Collection
from dataclasses import replace

from sayso.paths import read_path
from sayso_runtime.interpreter.background import SURE, Background
from sayso_runtime.interpreter.changes import Change, retimed
from sayso_runtime.interpreter.descriptions import as_description
from sayso_runtime.interpreter.examples import Meaning
from sayso_runtime.interpreter.items import read_items
from sayso_runtime.interpreter.naming import has_place, read_chosen, trim
from sayso_runtime.interpreter.sentences import read_bare_schedule, read_sentence
from sayso_runtime.interpreter.wishes import AddWish, Drafted, EditWish, Item
from sayso_runtime.interpreter.words import fold, starts_with_errand

_SWAPS = [
    r"(?:it'?s )?not (?P<old>[^,]{1,60}?)(?:,? but|,| -|(?= it'?s ))(?: it'?s)? (?P<new>.+)",
    r"(?:change|replace|swap|switch) (?P<old>.{1,60}?) (?:to|with|for|by) (?P<new>.+)",
    r"(?:it'?s |make it |it should be )?(?P<new>.{1,60}?),? (?:not|instead of|rather than) (?P<old>.+)",
]
_DOUBT = re.compile(r"(?i)^(?:(?:no|nope|sorry|oops|wait|actually|i meant?)\b[ ,.!]*){0,4}")
_ANY_WORDS = (Meaning.ADD, Meaning.ALSO, Meaning.INSTEAD, Meaning.OTHER)


def changed(draft: Drafted, change: Change, indexes: Collection[int] = ()) -> Drafted:
    """Return the draft with the change made to these of its items, or else to those asked about, or else to all."""
    if isinstance(draft, EditWish):
        return replace(draft, verb="change", change=change(draft.change))
    path = read_path(draft.awaiting or "")
    indexes = indexes or ([number - 1 for number in path.numbers] if path else range(len(draft.items)))
    return replace(draft, items=tuple(change(item) if at in indexes else item for at, item in enumerate(draft.items)))


def read_beside(draft: Drafted, text: str, background: Background) -> Drafted | None:
    """Return the draft as the text answers or corrects it, or None if the text has to be read for its meaning."""
    words = without_doubt(text).rstrip(".!")
    awaited = draft.awaited
    items = draft.items if isinstance(draft, AddWish) else [draft.change] if draft.verb == "change" else []
    if awaited == "todo" and isinstance(draft, EditWish):
        chosen = read_chosen(words, Meaning.INSTEAD, background)
        return replace(draft, chosen=chosen) if chosen and may_answer(text, background) else None
    if words.isdecimal() and awaited == "date":
        words = f"on the {words}th"
    if awaited == "repeat" and (often := read_bare_schedule(f"every {words}", background)):
        words = f"every {words}" if isinstance(often.repeat, str) else words
    swaps = {index: new for index, item in enumerate(items) if (new := _swapped(item, words, background))}
    if swaps:
        return changed(draft, lambda item: swaps[items.index(item)], swaps)
    # Beside several items, "the second" is one of them and no day.
    is_day = awaited == "date" or not has_place(words, items)
    if background.rank(text).get(Meaning.NO_DATE, 0) >= SURE:
        return None
    if is_day and any(retimed(item, words, background, hours=awaited == "time") for item in items[:1]):
        return changed(draft, lambda item: retimed(item, words, background, hours=awaited == "time") or item)
    if awaited not in ("description", "items", "list", "note") or not may_answer(text, background):
        return None
    if awaited == "items" and isinstance(draft, AddWish) and isinstance(name := items[0].list, str | None):
        return replace(draft, items=tuple(read_items(text, background, onto=name)))
    sentence = read_sentence(text.removeprefix("to "), background)
    answers = {"list": Item(list=trim(text) or text), "note": Item(note=text)}
    return changed(draft, lambda item: item | answers.get(awaited, Item(sentence.description, sentence.schedule)))


def may_answer(text: str, background: Background) -> bool:
    """Return whether the text can answer a question that any words fit, being no request of its own."""
    sentence = read_sentence(text, background)
    if sentence.schedule and (sentence.requested or starts_with_errand(sentence.words)):
        return False
    meaning, score = background.likeliest(text)
    # Words such as "oat milk" have none of a meaning's own wording, whatever they are like.
    return meaning in _ANY_WORDS or score < SURE or trim(text, meaning) == text


def without_doubt(text: str) -> str:
    """Return the text without an opening such as "no, sorry"."""
    return _DOUBT.sub("", text)


def _swapped(item: Item, text: str, background: Background) -> Item | None:
    """Apply "not Jane, John" if the todo has a Jane, or "change Monday to Friday"."""
    description = item.description or ""
    for swap in filter(None, (re.fullmatch(pattern, fold(text)) for pattern in _SWAPS)):
        old, new = swap["old"].strip("\"'"), text[slice(*swap.span("new"))].strip('"\u201c\u201d')
        if old.startswith("the ") and old not in fold(description):
            old, new = old.removeprefix("the "), new.removeprefix("the ")
        if found := re.search(rf"(?<!\w){re.escape(old)}(?!\w)", fold(description)):
            if (sentence := read_sentence(new, background)).description:
                new, item = sentence.words, item.at(sentence.schedule)
            elif sentence.schedule:
                return item.at(sentence.schedule)
            # In "call John, not Jane" the new words repeat the start of the description.
            restated = found.start() > 0 and fold(new).startswith(fold(description[: found.start()]))
            head = "" if restated else description[: found.start()]
            return replace(item, description=as_description(head + new + description[found.end() :]))
        if retimed(item, old, background) and (rescheduled := retimed(item, new, background)):
            return rescheduled
    return None
