"""Sees to it that a preview shows all of an action's input."""

import contextlib
import datetime
import re
from collections.abc import Iterator
from typing import Any

from sayso import repeats
from sayso.actions import Preview
from sayso.hashes import canonical

DISTINCTIVE = 8


def complete(preview: Preview, fields: dict[str, Any], *, is_trusted: bool) -> Preview:
    """Return the preview with a line for each field that it leaves out, so that a plugin cannot hide an input."""

    def is_shown(part: str) -> bool:
        # A short value turns up inside others by chance.
        within = is_trusted or len(part) >= DISTINCTIVE
        spellings = [part, *(_in_words(part, preview) if is_trusted else [])]
        return any(each in line if within else each == line for line in preview.lines.values() for each in spellings)

    lines = dict(preview.lines)
    for name, value in fields.items():
        text = value if isinstance(value, str) else canonical(value)
        # Of an object, the keys matter as much as the values.
        if not (is_shown(text) or ("{" not in text[:2] and all(map(is_shown, parts(value))))):
            label = name.replace("_", " ").capitalize()
            lines[f"{label} (exact)" if label in lines else label] = text
    return Preview(preview.title, lines)


def parts(value: Any) -> list[str]:
    """Return every plain value inside a JSON value, as text."""
    if isinstance(value, dict | list):
        return [part for item in (value.values() if isinstance(value, dict) else value) for part in parts(item)]
    return [value if isinstance(value, str) else canonical(value)]


def _in_words(rule: str, preview: Preview) -> Iterator[str]:
    """Yield the wordings that say all of a repeat's rule. It may take its day from any that the preview names."""
    if not repeats.SUPPORTED.fullmatch(rule):
        return
    for day in re.findall("[0-9]{4}-[0-9]{2}-[0-9]{2}", " ".join(preview.lines.values())):
        with contextlib.suppress(ValueError):  # A description may hold such digits.
            words = repeats.describe(rule, datetime.date.fromisoformat(day))
            # The reminder plugin starts a line with these words, and so gives them a capital.
            yield from (words, words[0].upper() + words[1:])
