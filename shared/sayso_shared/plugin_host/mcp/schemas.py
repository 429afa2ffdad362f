"""Freezes the input schema of an MCP server's tool, in JSON Schema 2020-12 and with its references written out.

An object takes only the keys that it names, unless it names none or says that it takes others. The input itself always
takes only named keys, since those are what Sayso asks about and a model is offered.
"""

import contextlib
import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

import jsonschema

from sayso.fields import QUESTION, REMOVABLE
from sayso.text import shorten
from sayso_shared.plugin_host.formats import check_json_schema
from sayso_shared.text import UNSTORABLE

Schema = dict[str, Any]

MOST_PARTS, DEEPEST, LONGEST_SCHEMA, LONGEST_DESCRIPTION = 5000, 40, 200_000, 500
LEFT_OUT = ("$schema", "$id", "$defs", "definitions", "$comment", "title", QUESTION)
TOO_LARGE = "contains itself, or is too large"
# The keywords that hold a list of schemas, a schema for each name, or one schema.
CHOICES = ("anyOf", "oneOf", "allOf")
LISTS = (*CHOICES, "prefixItems")
MAPS = ("properties", "patternProperties", "dependentSchemas")
SINGLES = ("items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else")


class CannotFreeze(Exception):
    """Raised when a schema cannot be frozen. Its message says why, and follows the words "its input"."""


def freeze_schema(schema: Any) -> Schema:
    """Return the schema as an action holds it."""
    if not isinstance(schema, dict):
        raise CannotFreeze("is not described by a valid JSON Schema")
    is_early = bool(re.search("/draft-0[3-7]/", str(schema.get("$schema"))))
    body = _modern(_body(schema), is_early)
    try:
        check_json_schema(body)
        text = json.dumps(body, ensure_ascii=False, allow_nan=False)
    except (jsonschema.SchemaError, ValueError):
        raise CannotFreeze("is not described by a valid JSON Schema") from None
    if len(text) > LONGEST_SCHEMA:
        raise CannotFreeze(TOO_LARGE)
    if UNSTORABLE.search(text) or "\\u0000" in text.replace("\\\\", ""):
        raise CannotFreeze("is described with a character that cannot be stored")
    if "object" not in body.get("type", "object"):
        raise CannotFreeze("is not an object")
    named, patterns = _named(body), body.pop("patternProperties", None)
    if not named and (patterns or body.get("additionalProperties") not in (None, True, False, {})):
        raise CannotFreeze("names none of its fields")
    frozen: Schema = _closed(body | {"type": "object", "properties": named, "additionalProperties": False})
    return frozen


def is_unchanged(schema: Any, frozen: Schema) -> bool:
    """Return whether a tool's present schema is the one that was frozen, by this release or an earlier one."""
    with contextlib.suppress(CannotFreeze):
        if freeze_schema(schema) == frozen:
            return True
    with contextlib.suppress(CannotFreeze, TypeError, AttributeError):  # Nothing has checked this schema.
        return bool(_all_closed({"properties": {}} | _body(schema)) == frozen)
    return False


def _body(schema: Schema) -> Schema:
    own = {key: value for key, value in schema.items() if key not in LEFT_OUT}
    body: Schema = _written_out(own, schema, itertools.count(), 0)
    return body


def _written_out(part: Any, root: Schema, count: Iterator[int], depth: int) -> Any:
    """Return this part of a schema with each reference replaced by what it points at."""
    if depth > DEEPEST or next(count) > MOST_PARTS:
        raise CannotFreeze(TOO_LARGE)
    if isinstance(part, list):
        return [_written_out(item, root, count, depth + 1) for item in part]
    if not isinstance(part, dict):
        return part
    for keyword in ("$ref", "$dynamicRef", "$recursiveRef"):
        if isinstance(part.get(keyword), str):
            beside = {key: value for key, value in part.items() if key != keyword}
            return _written_out(_pointed_at(part[keyword], root) | beside, root, count, depth + 1)
    return {key: _written_out(value, root, count, depth + 1) for key, value in part.items()}


def _pointed_at(reference: str, root: Schema) -> Schema:
    start, *steps = unquote(reference).split("/")
    found: Any = root if start == "#" else None
    for step in steps:
        if isinstance(found, list):
            found = {str(index): item for index, item in enumerate(found)}
        found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
    if not isinstance(found, dict):
        raise CannotFreeze("refers to a schema that it does not contain")
    return found


def _with_each(schema: Schema, change: Callable[[Any], Any], keywords: tuple[str, ...]) -> Schema:
    """Return the schema with `change` applied to each schema that these keywords hold."""

    def changed(keyword: str, held: Any) -> Any:
        if keyword in LISTS:
            return [change(each) for each in held] if isinstance(held, list) else held
        if keyword in MAPS:
            return {name: change(each) for name, each in held.items()} if isinstance(held, dict) else held
        return change(held)

    return {key: changed(key, value) if key in keywords else value for key, value in schema.items()}


def _bare(schema: Schema) -> Schema:
    """Return the schema without what neither a validator nor a model needs."""
    bare = {key: value for key, value in schema.items() if key not in LEFT_OUT}
    if isinstance(bare.get("description"), str):
        bare["description"] = shorten(bare["description"], LONGEST_DESCRIPTION)
    return bare


def _modern(schema: Any, is_early: bool) -> Any:
    """Return the schema in the words of 2020-12. `is_early` says that it declares draft 7 or one before it."""
    if not isinstance(schema, dict):
        return schema
    new = _bare(schema)
    new.pop(REMOVABLE, None)
    # A list of items and a bound that is true or false have only their early meaning, whatever is declared.
    if isinstance(new.get("items"), list):
        places, new["items"] = new["items"], new.pop("additionalItems", {})
        new |= {"prefixItems": places} if places else {}
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(new.get(exclusive), bool) and new.pop(exclusive) and bound in new:
            new[exclusive] = new.pop(bound)
    if is_early and isinstance(new.get("dependencies"), dict):
        for name, needs in new.pop("dependencies").items():
            keyword = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            new[keyword] = (new[keyword] if isinstance(new.get(keyword), dict) else {}) | {name: needs}
    if new.get("nullable") is True and isinstance(new.get("type"), str) and new["type"] != "null":  # From OpenAPI.
        new["type"] = [new["type"], "null"]
    return _with_each(new, lambda each: _modern(each, is_early), (*LISTS, *MAPS, *SINGLES))


def _closed(schema: Any) -> Any:
    """Return the schema with each object that names its keys closed to others, unless it says that it takes them."""
    if not isinstance(schema, dict):
        return schema
    types, inside = schema.get("type", []), ("properties", "patternProperties", "additionalProperties")
    if "array" in types:
        schema = schema | {"items": schema.get("items", {})}  # Some providers refuse an array without.
    is_object = "object" in types or "properties" in schema or len(schema.get("allOf", ())) > 1
    if not (is_object and (named := _named(schema))):
        return _with_each(schema, _closed, (*LISTS, *inside, "items"))
    # Its branches stay open, or each would refuse the keys of the others.
    others = schema.get("additionalProperties", any(map(_takes_others, _branches(schema))))
    whole = schema | {"properties": named, "additionalProperties": others}
    return _with_each(whole, _closed, (*inside, "prefixItems", "items"))


def _branches(schema: Schema) -> Iterator[Schema]:
    """Yield every schema that also describes this one's value, such as a choice's options, at any depth."""
    options = [option for keyword in CHOICES for option in schema.get(keyword, ())]
    for each in (*options, schema.get("then"), schema.get("else"), *schema.get("dependentSchemas", {}).values()):
        if isinstance(each, dict):
            yield each
            yield from _branches(each)


def _named(schema: Schema) -> dict[str, Schema]:
    """Return a schema for each key that an object, or any of its branches, describes or requires."""
    parts, own = [schema, *_branches(schema)], schema.get("properties", {})
    options: dict[str, list[Schema]] = {}
    for part in parts:
        for name, each in part.get("properties", {}).items():
            if (part is schema or name not in own) and _as_dict(each) not in options.setdefault(name, []):
                options[name].append(_as_dict(each))
    named = {name: found[0] if len(found) == 1 else {"anyOf": found} for name, found in options.items()}
    unnamed = {} if "patternProperties" in schema else _as_dict(schema.get("additionalProperties", True))
    for part in parts:
        for name in itertools.chain(part.get("required", ()), *part.get("dependentRequired", {}).values()):
            named.setdefault(name, unnamed)
    return named


def _as_dict(schema: Schema | bool) -> Schema:
    return schema if isinstance(schema, dict) else {} if schema else {"not": {}}


def _takes_others(schema: Schema) -> bool:
    return schema.get("additionalProperties", False) is not False or "patternProperties" in schema


def _all_closed(schema: Any) -> Any:
    """Return the schema as release 0.2.0 froze it, whose archives hold that form: with every object closed."""
    if not isinstance(schema, dict):
        return schema
    closed = _with_each(_bare(schema), _all_closed, (*LISTS, "items"))
    if "object" not in closed.get("type", []):
        return closed
    return _with_each({"properties": {}} | closed, _all_closed, ("properties",)) | {"additionalProperties": False}
