"""Sees to it that a preview shows all of an action's input."""

import contextlib
import datetime
import re
from collections.abc import Iterator
from typing import Any

from sayso import repeats
from sayso.actions import Preview
from sayso.hashes import canonical
from sayso_shared.chat.blanks import mark_blanks
from sayso_shared.plugin_host.mcp.outlines import outline

# A shorter value turns up inside other text by chance, so it counts as shown only if it is a whole line.
SHORTEST_TO_FIND = 8


def complete(preview: Preview, fields: dict[str, Any], *, is_trusted: bool) -> Preview:
    """Return the preview with a line for each value that it leaves out, so that a plugin cannot hide an input."""
    lines = dict(preview.lines)
    left_out = _left_out_by_built_in(preview, fields) if is_trusted else _left_out_by_installed(preview, fields)
    for name, value in left_out:
        label = name.replace("_", " ").capitalize()
        lines[f"{label} (exact)" if label in lines else label] = "(taken off)" if value is None else _as_text(value)
    return Preview(preview.title, lines if is_trusted else mark_blanks(lines))  # Its hash covers what is shown.


def parts(value: Any) -> list[str]:
    """Return every plain value inside a JSON value, as text."""
    if isinstance(value, dict | list):
        return [part for item in (value.values() if isinstance(value, dict) else value) for part in parts(item)]
    return [_as_text(value)]


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else canonical(value)


def _left_out_by_installed(preview: Preview, fields: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the fields that an installed plugin's preview does not show letter for letter."""

    def is_shown(part: str) -> bool:
        return any(part in line if len(part) >= SHORTEST_TO_FIND else part == line for line in preview.lines.values())

    for name, value in fields.items():
        text = _as_text(value)
        has_keys = "{" in text[:2]  # An object, or a list of them. Showing its values alone would hide its keys.
        is_whole = is_shown(text) or (not has_keys and all(map(is_shown, parts(value))))
        if not (is_whole or is_shown(outline(value))):
            yield name, value


def _left_out_by_built_in(preview: Preview, fields: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the values that a built-in plugin's preview leaves out. It may put a schedule, or a yes or no, in words."""
    shown = "\n".join(preview.lines.values())
    is_worded: dict[str, bool] = {}  # A batch's items often have the same rule, which is slow to word.

    def has_text(part: str) -> bool:
        if part not in is_worded:
            is_worded[part] = part in shown or any(words in shown for words in _in_words(part, shown))
        return is_worded[part]

    def is_shown(name: str, holder: dict[str, Any]) -> bool:
        value = holder[name]
        if value is None:
            return f"New {name.replace('_', ' ')}" in preview.lines
        if name == "later_times" and _times_in_words(holder) in shown:
            return True
        if name == "todo" and any(label.startswith("#") for label in preview.lines):  # Each has a line of its own.
            return True
        if isinstance(value, bool) and name in " ".join([*preview.lines, shown]).lower():
            return True
        return all(map(has_text, parts(value)))

    for name, value in fields.items():
        if isinstance(value, list) and all(isinstance(item, dict) for item in value):
            for number, item in enumerate(value, 1):
                yield from ((f"{key} of {number}", each) for key, each in item.items() if not is_shown(key, item))
        elif not is_shown(name, fields):
            yield name, value


def _times_in_words(fields: dict[str, Any]) -> str:
    """Return a reminder's times as a preview words them, which may be "every 2 hours from 09:00 to 17:00"."""
    given = [*parts(fields.get("time", [])), *parts(fields["later_times"])]
    try:
        return repeats.describe_times(sorted({datetime.time.fromisoformat(time) for time in given}))
    except (ValueError, IndexError):  # The first time may be one that is taken off.
        return _as_text(fields["later_times"])


def _in_words(rule: str, shown: str) -> Iterator[str]:
    """Yield the wordings that say all of a repeat's rule. It may take its day from any that the preview names."""
    if not repeats.SUPPORTED.fullmatch(rule):
        return
    for day in re.findall("[0-9]{4}-[0-9]{2}-[0-9]{2}", shown):
        with contextlib.suppress(ValueError):  # A description may hold such digits.
            start = datetime.date.fromisoformat(day)
            for words in (repeats.describe(each, start) for each in (rule, repeats.in_short_months(rule, start))):
                # The reminder plugin starts a line with these words, and so gives them a capital.
                yield from (words, words[0].upper() + words[1:])
