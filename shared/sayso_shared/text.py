"""Text as Postgres can store it, as Telegram measures it, and as a terminal can safely show it."""

import re

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Return the text with U+FFFD for each NUL and each half of a surrogate pair, which Postgres cannot hold."""
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def utf16_length(text: str) -> int:
    """Return the text's length in UTF-16 units, in which Telegram states its limits."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def visible(text: str) -> str:
    """Return the text with unprintable characters escaped, so that it cannot add a line or move a cursor."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
