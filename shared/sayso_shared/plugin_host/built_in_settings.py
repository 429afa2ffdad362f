"""A built-in plugin's settings, made from its own settings model: the field `url` of `notes` is `SAYSO_NOTES_URL`.

Every service loads the plain settings. The secret ones are in a group of their own, which only the executor loads.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model
from pydantic.fields import FieldInfo
from pydantic_settings import NoDecode

from sayso import Plugin, Settings
from sayso_plugins import BUILT_IN
from sayso_shared.errors import PlainError
from sayso_shared.settings.groups import SettingsGroup, load
from sayso_shared.settings.values import ApiKey, HttpUrl, private_enough


def load_settings(plugin: Plugin) -> dict[str, Any]:
    """Return the plugin's settings by their own names, without the secret ones."""
    if not plugin.settings:
        return {}
    loaded = load(_group(plugin.manifest.id, with_secrets=False))
    return {name: getattr(loaded, field) for name, field in _names(plugin, secret=False)}


def load_secrets(plugin: Plugin) -> dict[str, str]:
    """Return the plugin's secrets that are set. Raise PlainError if it is turned on without one that it sends."""
    if not plugin.settings:
        return {}
    manifest = plugin.manifest
    loaded = load(_group(manifest.id, with_secrets=True))
    given = {name: getattr(loaded, field) for name, field in _names(plugin, secret=True)}
    secrets = {name: value.get_secret_value() for name, value in given.items() if value}
    if lacking := [api.secret for api in manifest.apis if api.secret in given.keys() - secrets.keys()]:
        for action in manifest.actions:
            if action.requires and getattr(loaded, _field(plugin, action.requires)):
                switch, secret = (_field(plugin, name).upper() for name in (action.requires, lacking[0]))
                raise PlainError(f"SAYSO_{switch} needs SAYSO_{secret}.")
    return secrets


def load_all_secrets() -> dict[str, dict[str, str]]:
    """Return the secrets of every built-in plugin, by its id."""
    return {plugin.manifest.id: load_secrets(plugin) for plugin in BUILT_IN}


def built_in_groups() -> list[type[SettingsGroup]]:
    """Return one group for each built-in plugin that has settings, with all of them, secret or not."""
    return [_group(plugin.manifest.id, with_secrets=True) for plugin in BUILT_IN if plugin.settings]


@cache
def _group(plugin_id: str, *, with_secrets: bool) -> type[SettingsGroup]:
    [plugin] = [plugin for plugin in BUILT_IN if plugin.manifest.id == plugin_id]
    model = plugin.settings or Settings
    addresses = {api.url_setting for api in plugin.manifest.apis}
    fields: dict[str, Any] = {}
    for name, declared in model.model_fields.items():
        field = _field(plugin, name)
        if name in addresses:
            fields[field] = Annotated[HttpUrl, AfterValidator(private_enough)], declared
        elif not _is_secret(declared):
            # The plugin's own validators get the text as it was written, which need not be JSON.
            fields[field] = Annotated[declared.annotation, NoDecode], declared
        elif with_secrets:
            fields[field] = ApiKey | None, Field(default=None, description=declared.description)
            fields[f"{field}_file"] = Path | None, None
    return create_model(model.__name__, __base__=SettingsGroup, __doc__=model.__doc__, **fields)


def _names(plugin: Plugin, *, secret: bool) -> Iterator[tuple[str, str]]:
    """Yield the name of each secret, or each plain, setting together with its field in the group."""
    for name, declared in (plugin.settings or Settings).model_fields.items():
        if _is_secret(declared) == secret:
            yield name, _field(plugin, name)


def _field(plugin: Plugin, name: str) -> str:
    return f"{plugin.manifest.id}_{name}"


def _is_secret(declared: FieldInfo) -> bool:
    return isinstance(declared.json_schema_extra, dict) and bool(declared.json_schema_extra.get("writeOnly"))
