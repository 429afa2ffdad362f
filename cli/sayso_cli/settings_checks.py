"""Checks every setting at once, where a service loads only its own."""

import difflib
import os
from collections.abc import Iterator

from sayso_shared.settings.env_file import read_env_file
from sayso_shared.settings.groups import CoreSettings, SettingsGroup, load
from sayso_shared.workers.redis_address import RedisAddress


def check_settings() -> None:
    for group in _groups(SettingsGroup):
        load(group)
    if redis_url := load(CoreSettings).redis_url:
        RedisAddress.parse(redis_url.get_secret_value())


def misspelt_settings() -> Iterator[str]:
    """A sentence for each name that looks like a setting and is none, since it would be ignored."""
    known = {f"SAYSO_{name.upper()}" for group in _groups(SettingsGroup) for name in group.model_fields}
    given = {**read_env_file(), **os.environ}
    for name in sorted(name for name, value in given.items() if value and name.upper() not in known):
        if name.upper().startswith("SAYSO_MCP_"):  # Secrets for `sayso plugin` to show an MCP server.
            continue
        if close := difflib.get_close_matches(name.upper(), known, n=1, cutoff=0.9):
            yield f"{name} is not a setting; did you mean {close[0]}?"
        elif name.upper().startswith("SAYSO_"):
            yield f"{name} is not a setting; docs/settings.md lists them."


def _groups(group: type[SettingsGroup]) -> Iterator[type[SettingsGroup]]:
    for subgroup in group.__subclasses__():
        yield subgroup
        yield from _groups(subgroup)
