"""How a question names its field. Plugins do not use this module.

A field of the input goes by its name. One inside an item goes by a path, such as "items.2.date" for the date of the
second item, or "items.1,3.list" if one answer serves two.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_PATH = re.compile(r"(\w+)\.([1-9][0-9]*(?:,[1-9][0-9]*)*)\.(\w+)")


class ItemPath(NamedTuple):
    """The place of a field inside some of an input's items."""

    items: str
    """The name of the input's field that holds the items."""
    numbers: list[int]
    """The places of the items, counted from 1."""
    field: str


def read_path(field: str) -> ItemPath | None:
    """Return the parts of a path, or None for a plain name."""
    found = _PATH.fullmatch(field)
    return ItemPath(found[1], [int(number) for number in found[2].split(",")], found[3]) if found else None


def field_schema(schema: Mapping[str, Any], field: str) -> dict[str, Any] | None:
    """Return the schema of the field that has this name or path in an action's schema, or None."""
    if path := read_path(field):
        schema, field = schema["properties"].get(path.items, {}).get("items", {}), path.field
    found: dict[str, Any] | None = schema.get("properties", {}).get(field)
    return found


def items_at(fields: Mapping[str, Any], path: ItemPath) -> list[dict[str, Any]]:
    """Return those of the input's items that the path leads to."""
    return [item for number, item in enumerate(fields.get(path.items, ()), 1) if number in path.numbers]


def with_value(fields: dict[str, Any], field: str, value: Any) -> dict[str, Any]:
    """Return the input with this value in the field that has this name or path."""
    if not (path := read_path(field)):
        return fields | {field: value}
    numbered = enumerate(fields.get(path.items, ()), 1)
    return fields | {path.items: [item | {path.field: value} if n in path.numbers else item for n, item in numbered]}
