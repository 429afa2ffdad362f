"""Puts an open draft into the words that a model reads, at as much length as there is room for."""

from collections.abc import Iterator
from typing import Any

from sayso.hashes import canonical
from sayso.text import shorten
from sayso_runtime.drafts.batches import are_items
from sayso_runtime.model.context.excerpts import as_excerpt
from sayso_runtime.model.provider import OpenDraft

LONGEST_SHORTENED_VALUE = 60
ITEM_LENGTHS = (200, 120, 80, 60, 45, 36, 28, 24, 20, 16, 12, 8, 4)


def draft_lines(draft: OpenDraft) -> Iterator[str]:
    """Yield ever shorter wordings of the draft. Each has all the items of a batch, by the numbers of its preview."""
    awaiting = f", awaiting {draft.awaiting}" if draft.awaiting else ""
    head = f"Open draft {draft.name} of {draft.plugin}{awaiting}"
    if draft.is_approved:
        head = f"They reply to {draft.name} of {draft.plugin}, which they approved. It cannot be called back"
    return (f"[{head}] {as_excerpt(text)}" for text in _wordings(draft.fields))


def _wordings(fields: dict[str, Any]) -> Iterator[str]:
    items = fields.get("items")
    if not are_items(items):
        yield canonical(fields)
        yield canonical(_shortened(fields))
        return
    others = {name: value for name, value in fields.items() if name != "items"}
    start = f"{canonical(others)} items" if others else "items"
    for wordings in (map(canonical, items), (canonical(_shortened(item)) for item in items)):
        yield _numbered(start, wordings)
    for length in ITEM_LENGTHS:
        yield _numbered(start, (_briefly(item, length) for item in items))


def _numbered(start: str, wordings: Iterator[str]) -> str:
    return "\n".join([start, *(f"{number} {wording}" for number, wording in enumerate(wordings, 1))])


def _briefly(item: dict[str, Any], length: int) -> str:
    """Return the item's values in their order, which has its words first and its note last."""
    return shorten("; ".join(name if value is True else str(value) for name, value in item.items()), length)


def _shortened(fields: dict[str, Any]) -> dict[str, Any]:
    texts = {name: value if isinstance(value, str) else canonical(value) for name, value in fields.items()}
    return {
        name: fields[name] if len(text) <= LONGEST_SHORTENED_VALUE else text[:LONGEST_SHORTENED_VALUE] + "…"
        for name, text in texts.items()
    }
