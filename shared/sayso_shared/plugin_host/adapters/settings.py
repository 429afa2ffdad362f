"""The adapter for a plugin's settings, on which everything else that it contributes can depend."""

from collections.abc import Iterator

from sayso.manifest import ActionManifest, Manifest
from sayso_shared.plugin_host.contracts import RegisteredPlugin


def faults(manifest: Manifest) -> Iterator[str]:
    """Yield a fault for each setting that the plugin names and does not have."""
    named = [
        name for api in manifest.apis for name in (api.url_setting, api.secret) if name not in manifest.account_fields
    ]
    for name in filter(None, [*named, *(action.requires for action in manifest.actions)]):
        if name not in manifest.settings_fields:
            yield f"it names the setting {name!r}, which its Settings class does not have"


def available(plugin: RegisteredPlugin) -> list[ActionManifest]:
    """Return the plugin's actions, tools, hooks and commands that have the settings they need.

    There are none until each setting without a default is given.
    """
    if not all(name in plugin.settings for name in (plugin.manifest.settings_schema or {}).get("required", ())):
        return []
    return [action for action in plugin.manifest.actions if not action.requires or _is_set(plugin, action.requires)]


def _is_set(plugin: RegisteredPlugin, name: str) -> bool:
    return bool(plugin.settings.get(name)) or name in plugin.secret_names
