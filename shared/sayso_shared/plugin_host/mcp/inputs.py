"""What a person sees of the input of an MCP server's tool: a question about it, a refusal, or its preview."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from jsonschema import ValidationError

from sayso.actions import Preview
from sayso.calls import Fields, Question
from sayso.errors import InvalidInput, Refused
from sayso.hashes import canonical
from sayso.manifest import ActionManifest
from sayso.text import hidden_character, shorten
from sayso_shared.plugin_host.checks import is_closed
from sayso_shared.plugin_host.formats import find_errors
from sayso_shared.plugin_host.mcp.outlines import outline

DEEPEST, MOST_VALUES, LONGEST_INPUT = 16, 2000, 100_000
LONGEST_LABEL, LONGEST_DEFAULT = 100, 20_000


def find_question(schema: dict[str, Any], fields: Fields) -> Question | None:
    """Return a question about the first field that is missing or does not fit, or None if all is well.

    Raises Refused for an input that no preview could show, and InvalidInput for one that no answer could mend.
    """
    _check_showable(fields)
    if not (errors := find_errors(schema, fields)):
        return None
    unfit = [str(error.absolute_path[0]) for error in errors if error.absolute_path]
    unclear = unfit or [name for error in errors for name in _needed(error, fields) if name not in fields]
    if not unclear or unclear[0] not in schema["properties"]:
        raise InvalidInput
    name, field = unclear[0], schema["properties"][unclear[0]]
    text = f"{'That does not fit. ' if unfit else ''}What is the {name.replace('_', ' ')}?"
    if field.get("description"):
        text += f" ({shorten(field['description'], 200)})"
    known = {key: value for key, value in fields.items() if key != name}
    return Question(name, text, known, {_plain(value): value for value in _choices(field)})


def preview_of(tool: ActionManifest, fields: Fields) -> Preview:
    """Return a preview with each field in full, and with the default of each that is left out."""
    lines = {"MCP tool": f"{tool.tool} on {tool.destination}"}

    def add(label: str, text: str) -> None:
        label = shorten(label, LONGEST_LABEL)
        while label in lines:
            label += " (field)"
        lines[label] = text

    for name, field in tool.schema["properties"].items():
        if name in fields:
            add(name, _show(fields[name], field))
        elif field.get("default") is not None:
            add(f"{name} (default)", _plain(field["default"])[:LONGEST_DEFAULT])
    return Preview(tool.name.replace("_", " ").capitalize(), lines)


def _check_showable(fields: Fields) -> None:
    level: list[Any] = [fields]
    count = 0
    for _ in range(DEEPEST + 1):
        for key in (key for value in level if isinstance(value, dict) for key in value):
            if hidden := hidden_character(key):
                raise Refused(f"That has {hidden} in a name, which a preview cannot show.")
        level = [inner for value in level for inner in _inside(value)]
        if (count := count + len(level)) > MOST_VALUES:
            raise Refused(f"That has more than {MOST_VALUES:,} values, which is too many for one preview.")
    if level:
        raise Refused(f"That is nested more than {DEEPEST} levels deep, which is too deep for a preview.")
    if len(canonical(fields)) > LONGEST_INPUT:
        raise Refused(f"That has more than {LONGEST_INPUT:,} characters, which is too long for one preview.")


def _inside(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _needed(error: ValidationError, fields: Fields) -> Iterator[str]:
    """Yield the names of the fields that the broken rule requires."""
    rule: Any = error.validator_value
    if error.validator == "required":
        yield from rule
    elif error.validator == "dependentRequired":
        yield from (name for given, names in rule.items() if given in fields for name in names)


def _choices(field: Any) -> list[Any]:
    """Return the only values that a field takes, or none if it does not list them."""
    if not isinstance(field, dict):
        return []
    if "enum" in field or "const" in field:
        return list(field["enum"]) if "enum" in field else [field["const"]]
    if options := [_choices(option) for option in field.get("anyOf") or field.get("oneOf", ())]:
        return [value for values in options for value in values] if all(options) else []
    if field.get("type") == "boolean":
        return [True, False]
    return [None] if field.get("type") == "null" else []


def _plain(value: Any) -> str:
    """Return a text as it is, unless it could be taken for no value, and anything else as JSON."""
    return value if isinstance(value, str) and value.strip() not in ("", "null") else canonical(value)


def _show(value: Any, field: Any) -> str:
    """Return a field's value so that its keys can be read too, and its type where the schema leaves that open."""
    if not isinstance(value, str):
        return outline(value)
    if not is_closed(field):
        with contextlib.suppress(ValueError, RecursionError):
            json.loads(value)
            return outline(value)  # In quotes, since the text 5 is not the number.
    return _plain(value)
