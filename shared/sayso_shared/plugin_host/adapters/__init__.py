"""One adapter for each kind of thing that a plugin contributes.

An adapter knows the rules of its kind, in `faults`, and how the kind enters the registry. Built-in and installed
plugins go through the same ones.
"""

import re
from collections.abc import Iterator

from sayso.hashes import build_digest, schema_digest
from sayso.manifest import Manifest
from sayso.plugin import Plugin
from sayso_shared.plugin_host.adapters import accounts, actions, commands, hooks, mcp_servers, settings
from sayso_shared.plugin_host.checks import identity_faults


def faults(plugin: Plugin) -> Iterator[str]:
    """Yield each reason why a built-in plugin cannot be used."""
    yield from manifest_faults(plugin.manifest, is_installed=False)
    for kind, stated, computed in (
        ("schema", plugin.schema_digest, schema_digest(plugin.manifest)),
        ("build", plugin.build_digest, build_digest(plugin.manifest, plugin.source)),
    ):
        if not re.fullmatch("sha256:[0-9a-f]{64}", stated):
            yield f"its {kind} digest is malformed"
        elif stated != computed:
            yield f"its {kind} digest does not match its definition"


def manifest_faults(manifest: Manifest, *, is_installed: bool) -> Iterator[str]:
    """Yield each reason why a plugin with this manifest cannot be used."""
    yield from identity_faults(manifest)
    yield from accounts.faults(manifest, is_installed=is_installed)
    yield from settings.faults(manifest)
    yield from mcp_servers.server_faults(manifest)
    for adapter in (actions, hooks, commands):
        yield from adapter.faults(manifest, is_installed=is_installed)
