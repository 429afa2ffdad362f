"""How the host calls an action. Plugins do not use this module."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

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


def validate(
    action: type[Action], manifest: ActionManifest, fields: dict[str, Any], person: Person | None
) -> Action | Question:
    """The action with its normalized input, or the first thing to ask. Raises InvalidInput."""
    try:
        return action.model_validate_json(json.dumps(fields), context=person)
    except ValidationError as error:
        reasons = {str(found["loc"][0]) if found["loc"] else "": _reason(found) for found in error.errors()}
    if "" in reasons:
        raise InvalidInput
    field = next(iter(reasons))
    question = manifest.schema["properties"][field].get(QUESTION, f"What is the {field.replace('_', ' ')}?")
    known = {name: value for name, value in fields.items() if name not in reasons}
    return Question(field, f"{reasons[field]} {question}".strip(), known)


def _reason(found: Mapping[str, Any]) -> str:
    context = found.get("ctx", {})
    if found["type"] == "missing":
        return ""
    if found["type"] == "string_too_long":
        return f"That is longer than {context['max_length']} characters."
    if isinstance(context.get("error"), Unclear):
        return str(context["error"])
    raise InvalidInput from None


def call(action: Action, manifest: ActionManifest, method: str, offered: Mapping[str, object]) -> Any:
    """Run one of the action's methods with what it asked for."""
    return getattr(action, method)(*(offered[name] for name in manifest.methods[method]))
