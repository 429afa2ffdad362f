"""Defaults that their own fields would refuse, as in `body: Text = ""`. Plugins do not use this module.

Pydantic does not check a default, but an approved input is checked whole when it is read back.
"""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

EMPTY: tuple[object, ...] = ("", [], ())


@cache
def refused_defaults(model: type[BaseModel]) -> dict[str, Any]:
    """Return the model's defaults that it would refuse as input, by their fields' names."""
    refused = {}
    for name, field in model.model_fields.items():
        default = [] if field.default_factory is list else field.default
        has_default = field.default_factory is list or not (field.is_required() or field.default_factory)
        if has_default and default is not None and _refuses(model, field.alias or name, default):
            refused[name] = default
    return refused


def find_blanks(value: Any) -> dict[Any, Any]:
    """Return the fields, at any depth, that hold an empty default which they refuse, as `exclude` for `model_dump`.

    Such a field is left out of a stored input, and so gets its default again when that is read back.
    """
    if isinstance(value, str):  # Most values are, and asking whether one is a model is slow.
        return {}
    if isinstance(value, (list, tuple)):
        return {index: blanks for index, item in enumerate(value) if (blanks := find_blanks(item))}
    if not isinstance(value, BaseModel):
        return {}
    fields = vars(value)
    own = {
        name: True for name, empty in refused_defaults(type(value)).items() if empty in EMPTY and fields[name] == empty
    }
    return {name: blanks for name, inner in fields.items() if (blanks := find_blanks(inner))} | own


def _refuses(model: type[BaseModel], key: str, value: Any) -> bool:
    try:
        model.model_validate_json(json.dumps({key: to_jsonable_python(value)}))
    except ValidationError as error:
        return any(found["loc"] == (key,) for found in error.errors())
    except Exception:  # A validator that needs the other fields tells nothing about this one.
        return False
    return False
