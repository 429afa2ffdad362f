"""Writes a JSON value for a person to read, with a line for each value inside it."""

import re
from collections.abc import Iterator
from typing import Any

from sayso.hashes import canonical

ONE_LINE = 40
"""The length of JSON that is as easy to read as its outline."""


def outline(value: Any) -> str:
    """Return the value as indented lines, as YAML has them. Texts are quoted, so that none can pass for a line."""
    if not _has_parts(value) or len(canonical(value)) <= ONE_LINE:
        return canonical(value)
    # The first line stands beside a label, where it could not line up with the others.
    noun = "item" if isinstance(value, list) else "field"
    count = f"1 {noun}" if len(value) == 1 else f"{len(value)} {noun}s"
    return "\n  ".join([f"({count})", *_lines(value)])


def _lines(value: Any) -> Iterator[str]:
    if rows := _rows(value):
        yield from map(canonical, rows)
    elif not _has_parts(value):
        yield canonical(value)
    elif isinstance(value, list):
        for item in value:
            yield from (("  " if number else "- ") + line for number, line in enumerate(_lines(item)))
    else:
        for key, item in sorted(value.items()):  # The same value must give the same text, however it was stored.
            name = key if re.fullmatch(r"\w+(?:[ .-]\w+)*", key) else canonical(key)
            if _has_parts(item) or _rows(item):
                yield f"{name}:"
                yield from (f"  {line}" for line in _lines(item))
            else:
                yield f"{name}: {canonical(item)}"


def _rows(value: Any) -> list[str]:
    """Return the lines of a long text that has several, each with its line break. Anything else has none."""
    is_long = isinstance(value, str) and len(value) > ONE_LINE and "\n" in value[:-1]
    return re.findall(r".*\n|.+", value) if is_long else []


def _has_parts(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)
