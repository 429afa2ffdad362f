"""What a search for todos matches, and in which order. Sayso and `sayso.testing` both follow these rules."""

import datetime
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from sayso.horizon import FIRST_DAY, LAST_DAY
from sayso.text import tidy
from sayso.todos import Todo

MOST_WORDS = 20
LONGEST_WORD = 30  # A longer one counts as several, since a long pattern can cost Postgres seconds.
# The accents of Latin, Greek and Cyrillic, and the vowel signs that Hebrew and Arabic mostly leave out.
ACCENT = "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]"
# What Unicode does not take apart, although people type it the plain way.
TYPED_AS = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u02bc\u2032`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2013\u2014\u2212", "-")
    | {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "\u2044": "/"}
)
# The alphabets that have cases or accents. A character from elsewhere is found as it is written.
ALPHABETS = (range(0x20, 0x2200), range(0x2C00, 0x2D30), range(0xA640, 0xA800))


def plain(text: str) -> str:
    """Return the text in lower case, without accents, and with straight quotes and dashes."""
    if text.isascii():
        return text.lower().replace("`", "'")
    bare = re.sub(ACCENT, "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(TYPED_AS)


def word_patterns(words: Iterable[str]) -> list[str]:
    """Return a regular expression for each word, which finds it however it is spelt.

    Each names every letter that it takes, so Python and Postgres read it alike, whatever the database's locale.
    """
    cut = (word[at : at + LONGEST_WORD] for word in words for at in range(0, len(word), LONGEST_WORD))
    distinct = list(dict.fromkeys(cut))[:MOST_WORDS]
    return [f"{re.escape(word)}|{_any_spelling(plain(word) or word)}" for word in distinct]


def list_key(name: str) -> str:
    """Return what all spellings of a list's name have in common. A person has one list for each key."""
    return plain(tidy(name)) or name


def is_due_between(todo: Todo, timezone: str, start: datetime.date | None, end: datetime.date | None) -> bool:
    """Return whether the todo is due on one of these days, for a person in this zone. With neither day, any todo is."""
    due = todo.seen_from(timezone).due
    return (start or due) <= due <= (end or due) if due else not (start or end)


def soonest_first(todo: Todo, timezone: str) -> tuple[bool, datetime.date, datetime.time, int]:
    """Return the key that sorts the todos of a person in this zone. Those that have no date come last."""
    seen = todo.seen_from(timezone)
    return seen.due is None, seen.due or datetime.date.max, seen.due_time or datetime.time.max, seen.number


def moments_between(
    first: datetime.date | None, last: datetime.date | None, timezone: str
) -> tuple[datetime.datetime, datetime.datetime]:
    """Return the first and the last moment of these days, in this zone. A missing day leaves that end open."""
    zone = ZoneInfo(timezone)
    # Within the horizon, no change of zone overflows the calendar.
    first, last = (min(max(day, FIRST_DAY), LAST_DAY) for day in (first or FIRST_DAY, last or LAST_DAY))
    return (
        datetime.datetime.combine(first, datetime.time.min, zone),
        datetime.datetime.combine(last, datetime.time.max.replace(fold=1), zone),
    )


def _any_spelling(word: str) -> str:
    parts = []
    for piece in _pieces().findall(word):
        letters = "".join(f"{_one_character(letter)}{ACCENT}*" for letter in piece)
        parts.append(letters if len(piece) == 1 else f"(?:{letters}|{_one_character(piece)})")
    return "".join(parts)


def _one_character(form: str) -> str:
    return f"[{re.escape(_spellings().get(form, form))}]"


@functools.cache
def _spellings() -> dict[str, str]:
    """Return the characters that have each plain form, such as "eEéÉ…" for "e" and "ßẞ" for "ss"."""
    spellings = defaultdict[str, str](str)
    for character in (chr(code) for block in ALPHABETS for code in block):
        form = plain(character)
        # Ligatures such as "ﬁ" are never stored.
        if len(form) == 1 or (form and tidy(character) == character):
            spellings[form] += character
    return dict(spellings)


@functools.cache
def _pieces() -> re.Pattern[str]:
    """Return what splits a plain word into the runs that one character can stand for."""
    runs = sorted((form for form in _spellings() if len(form) > 1), key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, runs), "."]), re.DOTALL)
