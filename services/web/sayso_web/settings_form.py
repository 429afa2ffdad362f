"""Reads the form of a plugin's settings, which is the same for an admin's and for a person's own."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from flask import request

from sayso_shared.plugin_host.installed.configuring import Setting
from sayso_shared.plugin_host.installed.setting_values import from_text


def read_changes(present: Sequence[Setting], secrets: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """Return the values to set and the names to unset. An empty field unsets a setting, but leaves a secret as it is.

    A field counts only if it differs from what the form showed, so saving never undoes somebody else's change.
    """
    values, unset = {}, request.form.getlist("remove")
    for setting in present:
        shown = _read_field(f"shown:{setting.name}", as_text(setting.schema, setting.value))
        typed = secrets.get(setting.name, shown) if setting.is_secret else _read_field(f"setting:{setting.name}", shown)
        if typed == shown:
            continue
        if typed:
            values[setting.name] = from_text(setting.schema, typed)
        else:
            unset.append(setting.name)
    return values, [setting.name for setting in present if setting.name in unset and setting.is_set]


def _read_field(name: str, default: str) -> str:
    return request.form.get(name, default).replace("\r\n", "\n")


def as_text(schema: dict[str, Any], value: Any) -> str:
    """Return the text that `from_text` reads as this value."""
    if value is None:
        return ""
    is_plain = isinstance(value, str) and from_text(schema, value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)
