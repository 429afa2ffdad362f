"""Rewrites a tool's schema for servers that cannot take all of it.

The result only guides the model. Its input is still validated against the action's own schema.
"""

from collections.abc import Sequence
from typing import Any

from sayso.hashes import canonical
from sayso_runtime.model.wire.outputs import Schema, branches, types_of

# These are said in the description instead.
LIMITS = ("format", "pattern", "minimum", "maximum", "maxLength", "maxItems")
# llama.cpp makes a grammar from the schema, and cannot if anything in it may repeat this often.
TOO_MANY_REPEATS = 2000


def without_long_limits(schema: Any) -> Any:
    """Return the schema without those limits on length that llama.cpp cannot count up to."""
    if isinstance(schema, list):
        return [without_long_limits(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: without_long_limits(value)
        for key, value in schema.items()
        if not (key in ("maxLength", "maxItems") and isinstance(value, int) and value >= TOO_MANY_REPEATS)
    }


def plain_schema(schema: Schema) -> Schema:
    """Return the schema with only `type`, `description`, `properties`, `required`, `items` and an `enum` of strings.

    Gemini refuses other keywords, and Ollama drops them.
    """
    return _merged([schema])


def _merged(schemas: Sequence[Any]) -> Schema:
    """Return one schema for a value that may fit any of these. Of several types, text or else the first wins."""
    choices = list(branches(schemas))
    types = [name for choice in choices for name in types_of(choice)]
    kind = "string" if "string" in types else next((name for name in types if name != "null"), "string")
    fitting = [choice for choice in choices if kind in types_of(choice)]
    notes = [choice["description"] for choice in choices if choice.get("description")]
    if len(fitting) == 1:
        notes += [f"({limit}: {fitting[0][limit]})" for limit in LIMITS if limit in fitting[0]]

    if any(map(_has_no_plain_form, fitting)):  # It is decoded when the output is read.
        shapes = (canonical({key: each[key] for key in each if key != "description"}) for each in fitting)
        notes.append(f"(JSON, written as text, that fits {' or '.join(shapes)})")
        return {"type": "string", "description": " ".join(dict.fromkeys(notes))}

    plain: Schema = {"type": kind}
    if values := _allowed_values(fitting):
        if kind == "string":
            plain["enum"] = values
        else:
            notes.append(f"(one of: {', '.join(map(str, values))})")
    if kind == "array":
        plain["items"] = _merged([choice.get("items") for choice in fitting])
    if kind == "object":
        plain |= _fields(fitting)
    return plain | ({"description": " ".join(dict.fromkeys(notes))} if notes else {})


def _has_no_plain_form(schema: Schema) -> bool:
    """Return whether it is a tuple, or an object that names no keys and takes any, which Gemini refuses."""
    takes_keys = schema.get("additionalProperties") is not False or "patternProperties" in schema
    return "prefixItems" in schema or (
        {*types_of(schema)} - {"null"} == {"object"} and takes_keys and not schema.get("properties")
    )


def _allowed_values(choices: Sequence[Schema]) -> list[Any]:
    """Return the only values that these schemas allow, or none if one of them allows any."""
    listed = [[choice["const"]] if "const" in choice else choice.get("enum") for choice in choices]
    values = [value for each in listed for value in each or () if isinstance(value, str | int | float)]
    return list(dict.fromkeys(values)) if all(listed) else []


def _fields(objects: Sequence[Schema]) -> Schema:
    """Return the properties that any of these objects has, and as required those that all of them require."""
    shaped = [each for each in objects if each.get("properties")]
    names = dict.fromkeys(name for each in shaped for name in each["properties"])
    properties = {name: _merged([each["properties"].get(name) for each in shaped]) for name in names}
    required = [name for name in names if all(name in each.get("required", ()) for each in shaped)]
    return {"properties": properties} | ({"required": required} if required else {})
