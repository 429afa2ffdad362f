"""Checks every setting at once, where a service loads only its own."""

import difflib
import os
import sys
from collections.abc import Iterator

from sayso_shared.plugin_host.built_in_settings import built_in_groups, load_all_secrets
from sayso_shared.plugin_host.registry import load_registry
from sayso_shared.settings import groups, model_groups
from sayso_shared.settings.env_file import read_env_file
from sayso_shared.settings.groups import CoreSettings, SettingsGroup, load
from sayso_shared.workers.redis_address import RedisAddress

GROUPS = [
    group
    for module in (groups, model_groups)
    for group in vars(module).values()
    if isinstance(group, type) and issubclass(group, SettingsGroup) and group is not SettingsGroup
]
"""Every group of Sayso's own. Those of the built-in plugins are made from the plugins' own settings models."""
ONLY_FROM_THE_ENVIRONMENT = {"HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "HF_ENDPOINT"}


def checked_settings() -> CoreSettings:
    """Return the core settings, or raise a PlainError for any setting with which `sayso up` could not start."""
    warn_of_misspelt_settings()
    settings = load(CoreSettings)
    check_settings()
    load_registry(settings)
    return settings


def check_settings() -> None:
    """Load every group of settings, so that the first bad value raises a PlainError."""
    for group in GROUPS:
        load(group)
    load_all_secrets()
    if redis_url := load(CoreSettings).redis_url:
        RedisAddress.parse(redis_url.get_secret_value())


def warn_of_misspelt_settings() -> None:
    for sentence in misspelt_settings():
        print(sentence, file=sys.stderr)


def misspelt_settings() -> Iterator[str]:
    """Yield a sentence for each name that looks like a setting and is none, since it would be ignored."""
    known, exported = setting_names(), {name.upper() for name in os.environ}
    given = {**read_env_file(), **os.environ}
    for name in sorted(name for name, value in given.items() if value and name.upper() not in known):
        if name.upper().startswith("SAYSO_MCP_"):  # Secrets for `sayso plugin` to show an MCP server.
            continue
        if name in ("SAYSO_AGENT_URL", "SAYSO_AGENT_TOKEN"):  # An agent's, which only `sayso mcp` reads.
            continue
        if name.upper() in ONLY_FROM_THE_ENVIRONMENT - exported:
            yield f"{name} has no effect in .env; export it in the shell that starts Sayso."
        elif close := difflib.get_close_matches(name.upper(), known, n=1, cutoff=0.9):
            yield f"{name} is not a setting; did you mean {close[0]}?"
        elif name.upper().startswith("SAYSO_"):
            yield f"{name} is not a setting; docs/settings.md lists them."


def setting_names() -> set[str]:
    """Return the name of every setting, including those of the built-in plugins."""
    return {f"SAYSO_{name.upper()}" for group in (*GROUPS, *built_in_groups()) for name in group.model_fields}
