"""The pages on which each person gives plugins their own settings and secrets."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from sayso.accounts import find_lacking
from sayso.hashes import hash_json
from sayso.plugin import CHANNELS
from sayso_shared.db.database import Database
from sayso_shared.db.tables import installed_plugins
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.contracts import RegisteredPlugin
from sayso_shared.plugin_host.installed import accounts
from sayso_shared.plugin_host.installed.archives import read_archive
from sayso_shared.plugin_host.installed.configuring import Setting
from sayso_shared.plugin_host.installed.own_checks import refusal, refused_settings
from sayso_shared.plugin_host.installed.rows import locked
from sayso_shared.plugin_host.installed.setting_values import of_account, with_defaults
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.settings.groups import PluginSettings
from sayso_web.browsers import Browsers, Visitor
from sayso_web.forms import note_posting
from sayso_web.settings_form import as_text, read_changes
from sayso_web.typed_secrets import TypedSecrets

NO_SUCH_ACCOUNT = "You have no account for a plugin of that name."
MOVED = "Nothing was changed, since a secret would now go to another place. Check that below, and save again."


def account_pages(db: Database, browsers: Browsers, settings: PluginSettings, registry: Registry) -> Blueprint:
    pages = Blueprint("accounts", __name__, url_prefix="/accounts")
    pages.before_request(browsers.admit)

    @pages.app_template_global()
    def may_have_accounts(visitor: Visitor) -> bool:
        return any(
            plugin.manifest.account_schema and _may_use(registry, visitor, plugin) for plugin in registry.plugins
        )

    def their_plugins() -> dict[str, RegisteredPlugin]:
        """Return the plugins with accounts that the visitor may use, or still has something stored for."""
        with db.begin() as connection:
            stored = accounts.list_accounts(connection, g.visitor.person_id)
        return {
            plugin.manifest.id: plugin
            for plugin in registry.plugins
            if plugin.manifest.account_schema
            and (plugin.manifest.id in stored or _may_use(registry, g.visitor, plugin))
        }

    def read_settings(plugin: RegisteredPlugin) -> list[Setting]:
        manifest = plugin.manifest
        with db.begin() as connection:
            account = accounts.read_account(connection, settings, plugin, g.visitor.person_id)
        lacking = {name for action in manifest.actions for name in find_lacking(manifest, action, account.given)}
        return [
            Setting(
                name,
                schema,
                account.settings.get(name),
                bool(schema.get("writeOnly")),
                name in account.given,
                name in lacking,
            )
            for name, schema in manifest.account_fields.items()
        ]

    def check_with_plugin(
        plugin: RegisteredPlugin, present: list[Setting], values: dict[str, Any], unset: list[str]
    ) -> None:
        """Raise PlainError if the plugin's own validators refuse the settings as this change would leave them."""
        id, own = plugin.manifest.id, of_account(plugin.manifest)
        before = {setting.name: setting.value for setting in present if setting.is_set and not setting.is_secret}
        after = with_defaults(own, {name: before[name] for name in before if name not in unset} | values)
        if after == before:
            return
        with db.begin() as connection:
            archive = connection.scalar(select(installed_plugins.c.archive).where(installed_plugins.c.id == id))
        if archive and (refused := refused_settings(read_archive(archive), after, of_account=True)):
            raise refusal(id, refused)

    @pages.get("")
    def page() -> str:
        listed = [(plugin.manifest, read_settings(plugin)) for plugin in their_plugins().values()]
        return render_template("accounts.html", visitor=g.visitor, listed=listed)

    @pages.get("/<id>")
    def form(id: str, problem: PlainError | None = None, unsaved: TypedSecrets | None = None) -> str:
        plugin = their_plugins().get(id) or abort(404, NO_SUCH_ACCOUNT)
        with db.begin() as connection:
            is_stored = id in accounts.list_accounts(connection, g.visitor.person_id)
        return render_template(
            "account.html",
            visitor=g.visitor,
            manifest=plugin.manifest,
            settings=read_settings(plugin),
            may_use=_may_use(registry, g.visitor, plugin),
            is_stored=is_stored,
            places=_places(plugin),
            destinations=_hash_destinations(plugin),
            as_text=as_text,
            problem=problem,
            unsaved=unsaved,
        )

    @pages.post("/<id>")
    def save(id: str) -> ResponseReturnValue:
        plugin = their_plugins().get(id)
        if not (plugin and _may_use(registry, g.visitor, plugin)):
            abort(404, NO_SUCH_ACCOUNT)
        present = read_settings(plugin)
        secrets = TypedSecrets.read(present)
        values, unset = read_changes(present, secrets.texts)
        try:
            secrets.check_none_lost()
            if secrets.texts and request.form.get("destinations") != _hash_destinations(plugin):
                raise PlainError(MOVED)
            accounts.check_values(plugin.manifest, values)
            check_with_plugin(plugin, present, values, unset)
            with db.begin() as connection:
                locked(connection, id)  # So that the plugin is not removed meanwhile.
                if (values or unset) and note_posting(connection).is_first:
                    accounts.save_account(connection, settings, plugin, g.visitor.person_id, values, unset)
        except PlainError as problem:
            return form(id, problem, secrets), 400
        return redirect(url_for(".form", id=id, done="saved"), 303)

    @pages.post("/<id>/forget")
    def forget(id: str) -> ResponseReturnValue:
        if plugin := their_plugins().get(id):
            with db.begin() as connection:
                if note_posting(connection).is_first:
                    accounts.forget_account(connection, plugin.manifest, g.visitor.person_id)
        return redirect(url_for(".page", done="forgotten"), 303)

    return pages


def _may_use(registry: Registry, visitor: Visitor, plugin: RegisteredPlugin) -> bool:
    """Return whether the visitor may use the plugin in any channel. One for Telegram alone needs this page too."""
    return any(plugin.manifest.id in registry.catalog(replace(visitor.authority, channel=each)) for each in CHANNELS)


def _places(plugin: RegisteredPlugin) -> dict[str, list[str]]:
    """Return where each secret is sent, in words. A local server's command is the admin's, and is not shown."""
    manifest = plugin.manifest
    return {
        name: [
            *sorted({api.address(plugin.settings) for api in manifest.apis if api.secret == name} - {""}),
            *(server.url or "a program on Sayso's machine" for server in manifest.mcp_servers if server.secret == name),
        ]
        for name in manifest.account_fields
    }


def _hash_destinations(plugin: RegisteredPlugin) -> str:
    return hash_json([accounts.destinations(plugin, name) for name in plugin.manifest.account_fields])
