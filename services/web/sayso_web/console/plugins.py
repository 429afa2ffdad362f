"""The console's list of plugins, and a form for each installed one's settings. Installing stays on the command line."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sayso_shared.admin.pauses import list_switches
from sayso_shared.db.database import Database
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.configuring import Setting, configuration, configure, validated
from sayso_shared.plugin_host.installed.installing import list_plugins
from sayso_shared.plugin_host.installed.setting_values import from_text
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.settings.groups import PluginSettings
from sayso_shared.text import storable
from sayso_web.console.typed_secrets import TypedSecrets
from sayso_web.forms import note_submission


def plugin_pages(db: Database, settings: PluginSettings, registry: Registry) -> Blueprint:
    pages = Blueprint("plugins", __name__)

    @pages.get("/plugins")
    def page() -> str:
        with db.begin() as connection:
            plugins, paused = list_plugins(connection), list_switches(connection)
        # An installed plugin may have only hooks, so that it is on without being in the catalog.
        loaded = {plugin.manifest.id for plugin in registry.plugins}
        on = [plugin.id for plugin in plugins if plugin.id in (registry.catalog(None) if plugin.built_in else loaded)]
        return render_template(
            "console/plugins.html",
            plugins=plugins,
            paused=paused,
            on=on,
            allows_installed=settings.installed_plugins,
        )

    @pages.get("/plugins/<id>")
    def form(id: str, problem: PlainError | None = None, unsaved: TypedSecrets | None = None) -> str:
        settings.require_installed_plugins()
        with db.begin() as connection:
            present = configuration(connection, storable(id))
        return render_template(
            "console/plugin.html", id=id, present=present, as_text=_as_text, problem=problem, unsaved=unsaved
        )

    @pages.post("/plugins/<id>")
    def save(id: str) -> ResponseReturnValue:
        settings.require_installed_plugins()
        with db.begin() as connection:
            present = configuration(connection, storable(id)).settings
        secrets = TypedSecrets.read(present)
        values, unset = _read_changes(present, secrets.texts)
        try:
            secrets.check_none_lost()
            with validated(db.begin, id, values, unset) as connection:
                if (values or unset) and note_submission(connection).is_first:
                    configure(connection, settings, id, values, unset, by=g.admin.person_id)
        except PlainError as problem:
            return form(id, problem, secrets), 400
        return redirect(url_for(".form", id=id, done="saved"), 303)

    return pages


def _read_changes(present: Sequence[Setting], secrets: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """Return the values to set and the names to unset. An empty field unsets a setting, but leaves a secret as it is.

    A field counts only if it differs from what the form showed, so saving never undoes somebody else's change.
    """
    values, unset = {}, request.form.getlist("remove")
    for setting in present:
        shown = _read_field(f"shown:{setting.name}", _as_text(setting.schema, setting.value))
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


def _as_text(schema: dict[str, Any], value: Any) -> str:
    """Return the text that `from_text` reads as this value."""
    if value is None:
        return ""
    is_plain = isinstance(value, str) and from_text(schema, value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=False)
