"""A plugin's settings, as `sayso plugin configure` reads and shows them."""

import getpass
import json
import sys
from pathlib import Path
from typing import Any

from sayso.account_writes import LARGEST_ATTACHMENT
from sayso_cli.printing import print_table
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.configuring import Configuration, Setting
from sayso_shared.plugin_host.installed.setting_values import from_text
from sayso_shared.text import visible


def show(present: Configuration) -> None:
    """Print a plugin's settings, without the secret ones' values, and its attachments."""
    rows = [
        {"name": visible(each.name), "value": _shown(each), "about": visible(str(each.schema.get("description", "")))}
        for each in present.settings
    ]
    print_table(rows, ["name", "value", "about"], "It has no settings.")
    for name, size in present.attachments.items():
        print(f"Attached: {name} ({size} bytes)")


def read_values(present: Configuration, pairs: list[str], secret_names: list[str]) -> dict[str, Any]:
    """Return the settings to store, from the NAME=VALUE pairs and from the secrets, which are asked for."""
    schemas = {setting.name: setting.schema for setting in present.settings}
    secret = [setting.name for setting in present.settings if setting.is_secret]
    typed = _split(pairs, "Write each setting as NAME=VALUE.")
    for name in typed.keys() & secret:
        raise PlainError(f"{name} is a secret, and others can see a command line; use --secret {name} instead.")
    if not set(secret_names) <= set(secret):
        raise PlainError(f"--secret takes the name of a secret setting; it has {', '.join(secret) or 'none'}.")
    typed |= _read_secrets(secret_names)
    return {name: from_text(schemas.get(name, {}), text) for name, text in typed.items()}


def read_attachments(pairs: list[str]) -> dict[str, bytes]:
    """Return the contents of the files in NAME=FILE pairs, by name."""
    attachments = {}
    for name, path in _split(pairs, "Write each attachment as --attach NAME=FILE.").items():
        with Path(path).expanduser().open("rb") as file:
            attachments[name] = file.read(LARGEST_ATTACHMENT + 1)
    return attachments


def _read_secrets(names: list[str]) -> dict[str, str]:
    """Return these secrets as they are typed at a terminal, or as they come on stdin."""
    if not names or sys.stdin.isatty():
        return {name: getpass.getpass(f"{name}: ") for name in names}
    text = sys.stdin.read().rstrip("\r\n")
    lines = [text] if len(names) == 1 else text.splitlines()
    if len(lines) != len(names):
        raise PlainError("Give one line on stdin for each --secret, in the same order.")
    return dict(zip(names, lines, strict=True))


def _split(pairs: list[str], advice: str) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise PlainError(advice)
    return {name: value for name, _, value in (pair.partition("=") for pair in pairs)}


def _shown(setting: Setting) -> str:
    if setting.is_missing or not setting.is_set:
        return "(missing)" if setting.is_missing else "(not set)"
    return "(secret)" if setting.is_secret else visible(json.dumps(setting.value, ensure_ascii=False))
