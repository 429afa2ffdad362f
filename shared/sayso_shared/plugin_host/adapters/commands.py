"""The adapter for the commands that an admin runs as `sayso PLUGIN COMMAND`."""

from collections.abc import Iterable, Iterator

from sayso.manifest import ActionManifest, Manifest
from sayso_shared.plugin_host.adapters.hooks import RegisteredHook
from sayso_shared.plugin_host.adapters.settings import available
from sayso_shared.plugin_host.checks import class_faults
from sayso_shared.plugin_host.contracts import RegisteredPlugin

METHODS = {"run"}


def declared(manifest: Manifest) -> list[ActionManifest]:
    """Return the plugin's commands, including those that lack a setting."""
    return [action for action in manifest.actions if action.effect == "command"]


def faults(manifest: Manifest, *, is_installed: bool) -> Iterator[str]:
    """Yield each fault in the plugin's commands."""
    for command in declared(manifest):
        yield from (
            f"its action {command.name} {fault}" for fault in class_faults(manifest, command, METHODS, is_installed)
        )


def register(plugins: Iterable[RegisteredPlugin]) -> dict[tuple[str, str], RegisteredHook]:
    """Return the commands that can be run, by their plugin's id and their name."""
    return {
        (plugin.manifest.id, command.name): RegisteredHook(plugin, command)
        for plugin in plugins
        for command in available(plugin)
        if command.effect == "command"
    }
