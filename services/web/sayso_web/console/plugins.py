"""The console's list of plugins, and a form for each installed one's settings. Installing stays on the command line."""

from flask import Blueprint, g, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from sayso_shared.admin.pauses import list_switches
from sayso_shared.db.database import Database
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.configuring import configuration, configure, validated
from sayso_shared.plugin_host.installed.listing import list_plugins
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.settings.groups import PluginSettings
from sayso_shared.text import storable
from sayso_web.forms import note_posting
from sayso_web.settings_form import as_text, read_changes
from sayso_web.typed_secrets import TypedSecrets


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
            "console/plugin.html", id=id, present=present, as_text=as_text, problem=problem, unsaved=unsaved
        )

    @pages.post("/plugins/<id>")
    def save(id: str) -> ResponseReturnValue:
        settings.require_installed_plugins()
        with db.begin() as connection:
            present = configuration(connection, storable(id)).settings
        secrets = TypedSecrets.read(present)
        values, unset = read_changes(present, secrets.texts)
        try:
            secrets.check_none_lost()
            with validated(db.begin, id, values, unset) as connection:
                if (values or unset) and note_posting(connection).is_first:
                    configure(connection, settings, id, values, unset, by=g.admin.person_id)
        except PlainError as problem:
            return form(id, problem, secrets), 400
        return redirect(url_for(".form", id=id, done="saved"), 303)

    return pages
