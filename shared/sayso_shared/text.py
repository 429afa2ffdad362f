"""Text as Postgres can store it, and as Telegram measures it."""

import re

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Postgres holds neither a NUL nor half a surrogate pair."""
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
