"""How the host calls an action. Plugins do not use this module."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError

from sayso.actions import Action, Person
from sayso.fields import QUESTION, Unclear
from sayso.manifest import ActionManifest


class InvalidInput(Exception):
    """The input breaks the schema in a way that no answer from the person could mend."""


@dataclass(frozen=True)
class Question:
    field: str
    text: str
    known: dict[str, Any]
    """The fields that were fine."""
    choices: dict[str, Any]
    """Values for the field, by their buttons' labels."""


def validate(
    action: type[Action], manifest: ActionManifest, fields: dict[str, Any], person: Person | None
) -> Action | Question:
    """The action with its normalized input, or the first thing to ask. Raises InvalidInput."""
    try:
        return action.model_validate_json(json.dumps(fields), context=person)
    except ValidationError as error:
        doubts = [_doubt(found) for found in error.errors()]
    return question(manifest, fields, *doubts)


def question(manifest: ActionManifest, fields: dict[str, Any], first: Unclear, *others: Unclear) -> Question:
    if first.field not in manifest.schema["properties"]:
        raise InvalidInput
    asked = manifest.schema["properties"][first.field].get(QUESTION, f"What is the {first.field.replace('_', ' ')}?")
    unclear = {doubt.field for doubt in (first, *others)}
    known = {name: value for name, value in fields.items() if name not in unclear}
    text = first.reason if first.reason.endswith("?") else f"{first.reason} {asked}".strip()
    return Question(first.field, text, known, first.choices)


def _doubt(found: Mapping[str, Any]) -> Unclear:
    context, name = found.get("ctx", {}), str(found["loc"][0]) if found["loc"] else ""
    if found["type"] == "missing":
        return Unclear(field=name)
    if found["type"] == "string_too_long":
        return Unclear(f"That is longer than {context['max_length']} characters.", field=name)
    if isinstance(doubt := context.get("error"), Unclear):
        return Unclear(doubt.reason, field=doubt.field or name, choices=doubt.choices)
    raise InvalidInput from None


def content_of(action: Action) -> dict[str, Any]:
    return action.model_dump(mode="json", exclude_none=True)


def call(action: Action, manifest: ActionManifest, method: str, offered: Mapping[str, object]) -> Any:
    """Run one of the action's methods with what it asked for."""
    return getattr(action, method)(*(offered[name] for name in manifest.methods[method]))


def dump_target(action: type[Action], target: Any) -> Any:
    return _target_type(action).dump_python(target, mode="json")


def load_target(action: type[Action], stored: Any) -> Any:
    return _target_type(action).validate_python(stored)


@cache
def _target_type(action: type[Action]) -> TypeAdapter[Any]:
    """The T of `resolve`'s `Found[T]`."""
    resolve = getattr(action, "resolve", None)
    kind: Any = get_args(get_type_hints(resolve)["return"])[0] if resolve else Any
    return TypeAdapter(kind)
