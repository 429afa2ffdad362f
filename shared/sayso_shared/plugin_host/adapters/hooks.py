"""The adapter for hooks, which Sayso calls around proposals and after an install."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sayso.manifest import ActionManifest, Manifest
from sayso_shared.plugin_host.adapters.settings import available
from sayso_shared.plugin_host.checks import class_faults
from sayso_shared.plugin_host.contracts import RegisteredPlugin

METHODS = {"transform", "guard", "observe", "install"}


class RegisteredHook(NamedTuple):
    """A hook or a command, with the plugin that it belongs to."""

    plugin: RegisteredPlugin
    action: ActionManifest


def faults(manifest: Manifest, *, is_installed: bool) -> Iterator[str]:
    """Yield each fault in the plugin's hooks."""
    for hook in manifest.actions:
        if hook.effect == "hook":
            yield from (
                f"its action {hook.name} {fault}" for fault in class_faults(manifest, hook, METHODS, is_installed)
            )


def register(plugins: Iterable[RegisteredPlugin]) -> dict[str, list[RegisteredHook]]:
    """Return the hooks that define each method, in the order of their plugins."""
    hooks = defaultdict(list)
    for plugin in plugins:
        for hook in available(plugin):
            if hook.effect == "hook":
                for method in hook.methods:
                    hooks[method].append(RegisteredHook(plugin, hook))
    return dict(hooks)
