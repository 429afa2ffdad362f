"""Freezes the input schema of an MCP server's tool: references are written out, and every object is closed."""

import itertools
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import jsonschema

from sayso.fields import QUESTION
from sayso.text import shorten
from sayso_shared.plugin_host.checks import is_closed

MOST_PARTS, DEEPEST, LONGEST_DESCRIPTION = 5000, 40, 500
LEFT_OUT = ("$schema", "$id", "$defs", "definitions", "$comment", "title", QUESTION)


class CannotFreeze(Exception):
    """Raised when a schema cannot be frozen. Its message says why, and follows the words "its input"."""


def freeze_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Return the schema written out and closed. The result accepts nothing that `schema` does not."""
    body = {key: value for key, value in schema.items() if key not in LEFT_OUT}
    body = _written_out(body, schema, itertools.count(), 0)
    try:
        jsonschema.Draft202012Validator.check_schema(body)
    except jsonschema.SchemaError:
        raise CannotFreeze("is not described by a valid JSON Schema") from None
    frozen: dict[str, Any] = _closed({"properties": {}} | body, "")
    if frozen.get("type") != "object" or not is_closed(frozen):
        raise CannotFreeze("has a value with no stated type")
    return frozen


def _written_out(part: Any, root: dict[str, Any], count: Iterator[int], depth: int) -> Any:
    """Return this part of a schema with each reference replaced by what it points at."""
    if depth > DEEPEST or next(count) > MOST_PARTS:
        raise CannotFreeze("contains itself, or is too large")
    if isinstance(part, list):
        return [_written_out(item, root, count, depth + 1) for item in part]
    if not isinstance(part, dict):
        return part
    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(part.get(keyword), str):
            beside = {key: value for key, value in part.items() if key != keyword}
            return _written_out(_pointed_at(part[keyword], root) | beside, root, count, depth + 1)
    return {key: _written_out(value, root, count, depth + 1) for key, value in part.items()}


def _pointed_at(reference: str, root: dict[str, Any]) -> dict[str, Any]:
    start, *steps = unquote(reference).split("/")
    found: Any = root if start == "#" else None
    for step in steps:
        if isinstance(found, list):
            found = {str(index): item for index, item in enumerate(found)}
        found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
    if not isinstance(found, dict):
        raise CannotFreeze("refers to a schema that it does not contain")
    return found


def _closed(schema: Any, field: str) -> Any:
    """Return the schema with every object closed to keys that it does not name."""
    if not isinstance(schema, dict):
        return schema
    closed = {key: value for key, value in schema.items() if key not in LEFT_OUT}
    if "description" in closed:
        closed["description"] = shorten(closed["description"], LONGEST_DESCRIPTION)
    for keyword in closed.keys() & {"anyOf", "oneOf", "allOf", "prefixItems"}:
        closed[keyword] = [_closed(option, field) for option in closed[keyword]]
    if "items" in closed:
        closed["items"] = _closed(closed["items"], field)
    if len(closed.get("allOf", [])) > 1 and any("properties" in str(option) for option in closed["allOf"]):
        raise CannotFreeze("merges objects with allOf")  # Once closed, each would refuse the other's keys.
    if "object" not in closed.get("type", []):
        return closed
    properties = closed.get("properties", {})
    is_free = field and not properties and closed.get("additionalProperties") is not False
    if is_free or "patternProperties" in closed or not properties.keys() >= set(closed.get("required", [])):
        raise CannotFreeze(f"takes keys that it does not name{f' in {field!r}' if field else ''}")
    closed["properties"] = {name: _closed(each, name) for name, each in properties.items()}
    if not all(isinstance(each, dict) for each in properties.values()):
        raise CannotFreeze("has a value with no stated type")
    return closed | {"additionalProperties": False}
