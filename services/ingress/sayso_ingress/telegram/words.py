"""Reads a Telegram message's words as plain text, whichever field holds them."""

from collections.abc import Iterator
from typing import Any

from sayso_shared.chat.inputs import LONGEST_TEXT
from sayso_shared.text import storable

# Where a rich message's blocks keep what a reader sees, in reading order.
INLINE = ("label", "summary", "text", "alternative_text", "expression")
NESTED = ("blocks", "items", "cells", "caption", "credit")


def words_of(message: Any) -> str:
    """Return a message's words, with each hidden link's address in brackets.

    Only those of a rich message can be longer than LONGEST_TEXT.
    """
    match message:
        case {"rich_message": rich}:  # Pasting formatted text makes one.
            return storable("\n".join(filter(None, map(str.strip, _lines(rich)))))
        case {"text": str(), "entities": list(entities)}:
            return _with_addresses(field_text(message, "text"), entities)
        case {"caption": str(), "caption_entities": list(entities)}:
            return _with_addresses(field_text(message, "caption"), entities)
    return field_text(message, "text") or field_text(message, "caption")


def field_text(holder: Any, name: str) -> str:
    """Return a field's text, or "" if it has none. It is cut at LONGEST_TEXT, which is all that Telegram allows."""
    value = holder.get(name) if isinstance(holder, dict) else None
    return storable(value[:LONGEST_TEXT]) if isinstance(value, str) else ""


def _with_addresses(text: str, entities: list[Any]) -> str:
    """Return the text with each link's address after its words, or the words alone if both do not fit."""
    # Offsets count UTF-16 units.
    units, start, linked = text.encode("utf-16-le"), 0, ""
    for entity in entities:
        match entity:
            case {"type": "text_link", "offset": int(offset), "length": int(length)} if 2 * (offset + length) > start:
                end = 2 * (offset + length)
                linked += f"{units[start:end].decode('utf-16-le', 'replace')} ({field_text(entity, 'url')})"
                start = end
    linked += units[start:].decode("utf-16-le", "replace")
    return linked if len(linked) <= LONGEST_TEXT else text


def _lines(block: Any) -> Iterator[str]:
    if isinstance(block, list):
        for each in block:
            yield from _lines(each)
    elif isinstance(block, dict):
        yield _inline(block)
        for name in NESTED:
            yield from _lines(block.get(name))
    elif isinstance(block, str):
        yield block


def _inline(text: Any) -> str:
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if isinstance(text, dict):
        words, url = "".join(_inline(text.get(name)) for name in INLINE), field_text(text, "url")
        return f"{words} ({url})" if url not in ("", words) else words
    return text if isinstance(text, str) else ""
