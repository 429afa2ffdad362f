"""Installing, updating and removing plugins. Every change is audited, in the caller's transaction."""

from dataclasses import asdict
from typing import Any

import sqlalchemy
from sqlalchemy import Connection, delete, insert

from sayso.manifest import Manifest
from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.db.tables import plugin_accounts
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import ADMINS, Users
from sayso_shared.plugin_host.installed import setting_values
from sayso_shared.plugin_host.installed.access import access_of
from sayso_shared.plugin_host.installed.archives import Archive
from sayso_shared.plugin_host.installed.generations import read_manifest
from sayso_shared.plugin_host.installed.own_checks import refusal, refused_settings
from sayso_shared.plugin_host.installed.reviews import Review, review
from sayso_shared.plugin_host.installed.rows import change, lock_id, locked, sealed
from sayso_shared.plugin_host.installed.secret_checks import holds_secret, refuse_overlaps
from sayso_shared.plugin_host.installed.secrets import read_secrets
from sayso_shared.settings.groups import PluginSettings


class ReviewNeeded(PlainError):
    """Raised when the token of a review is missing, wrong or stale. Nothing was written."""

    def __init__(self, review: Review) -> None:
        super().__init__(f"Nothing was changed; read the new review of {review.id}, and give its token.")
        self.review = review


def install(connection: Connection, archive: Archive, source: str, token: str | None, users: Users = ADMINS) -> None:
    """Install the plugin for these users, or raise ReviewNeeded unless `token` is that of its review."""
    manifest = archive.manifest
    lock_id(connection, manifest.id)
    reviewed = review(connection, archive, source, users)
    if reviewed.installed_version:
        raise PlainError(f"{manifest.id} is already installed; use `sayso plugin update`.")
    if token != reviewed.token:
        raise ReviewNeeded(reviewed)
    connection.execute(
        insert(plugins).values(
            id=manifest.id,
            settings=setting_values.with_defaults(manifest, {}),
            hook_state=_first_hook_state(manifest),
            for_everybody=users.everybody,
            user_ids=sorted(users.ids),
            **_build(archive, source),
        )
    )
    who = {"for_everybody": users.everybody, "user_ids": sorted(users.ids)}
    write_audit(
        connection, "plugin.installed", plugin=manifest.id, build=archive.build_digest, signer=archive.signer, **who
    )


def update(
    connection: Connection, settings: PluginSettings, archive: Archive, source: str, token: str | None = None
) -> list[str]:
    """Update an installed plugin, and return the names of the settings that could not be kept.

    Raise ReviewNeeded if it asks for wider access without its review's token, or if the token is wrong. The grant
    becomes what the new version asks for, so access that one version gives up is asked about if it returns.
    """
    new = archive.manifest
    stored = locked(connection, new.id)
    reviewed = review(connection, archive, source)
    if token != reviewed.token and (token is not None or reviewed.wider):
        raise ReviewNeeded(reviewed)
    old = read_manifest(stored.manifest)
    old_defaults = setting_values.with_defaults(old, {})
    # A value that is only the old default makes way for the new one.
    given = {name: value for name, value in stored.settings.items() if (name, value) not in old_defaults.items()}
    # An older build could have a Secret inside a setting, whose value must not pass to one that is shown.
    plain = {name: value for name, value in given.items() if not holds_secret(old.settings_fields.get(name))}
    kept = _accepted(archive, setting_values.fitting(new, plain, secret=False))
    values = setting_values.with_defaults(new, kept)
    refuse_overlaps(new, values)
    secrets = {
        name: value
        for name, value in setting_values.fitting(new, read_secrets(connection, settings, new.id), secret=True).items()
        if not setting_values.has_moved(
            setting_values.destinations(old, stored.settings, name), setting_values.destinations(new, values, name)
        )
    }
    change(connection, new.id, settings=values, **sealed(settings, secrets), **_build(archive, source))
    if not new.account_schema:  # No page would be left on which people could remove theirs.
        connection.execute(delete(plugin_accounts).where(plugin_accounts.c.plugin_id == new.id))
    # A hook that has not started follows the new version.
    unstarted = plugins.c.id == new.id, plugins.c.hook_state.in_(["none", "pending"])
    connection.execute(sqlalchemy.update(plugins).where(*unstarted).values(hook_state=_first_hook_state(new)))
    write_audit(connection, "plugin.updated", plugin=new.id, build=archive.build_digest, signer=archive.signer)
    return sorted({*given, *stored.secret_names} - {*kept, *secrets})


def remove(connection: Connection, id: str) -> None:
    """Remove a plugin with its settings and attachments. Todos that it made, and whatever it holds elsewhere, stay."""
    stored = locked(connection, id)
    connection.execute(delete(plugins).where(plugins.c.id == id))
    write_audit(connection, "plugin.removed", plugin=id, build=stored.build_digest)


def set_for_everybody(connection: Connection, id: str, for_everybody: bool) -> None:
    """Open the plugin to everybody, or leave it to admins and the people who were named."""
    locked(connection, id)
    change(connection, id, for_everybody=for_everybody)
    write_audit(connection, "plugin.opened" if for_everybody else "plugin.restricted", plugin=id)


def retry_install(connection: Connection, id: str) -> None:
    """Have a plugin's failed install hook run again."""
    stored = locked(connection, id)
    if stored.hook_state != "failed":
        state = "it has none" if stored.hook_state == "none" else f"it is {stored.hook_state}"
        raise PlainError(f"Only a failed install hook can be run again, and for {id} {state}.")
    if stored.hook_build != stored.build_digest:
        raise PlainError(f"{id} has been updated since its install hook failed; remove it, and install it again.")
    change(connection, id, hook_state="pending", hook_owner=None)
    write_audit(connection, "plugin.install_retried", plugin=id, build=stored.build_digest)


def _first_hook_state(manifest: Manifest) -> str:
    return "pending" if any("install" in action.methods for action in manifest.actions) else "none"


def _build(archive: Archive, source: str) -> dict[str, Any]:
    """Return the values of the columns that describe this build of a plugin."""
    return {
        "archive": archive.data,
        "manifest": asdict(archive.manifest),
        "schema_digest": archive.schema_digest,
        "build_digest": archive.build_digest,
        "signer": archive.signer,
        "source": source,
        "granted": access_of(archive.manifest),
    }


def _accepted(archive: Archive, given: dict[str, Any]) -> dict[str, Any]:
    """Return the given settings without those that the plugin's own validators refuse.

    If the validators name none of them, raise PlainError, since the admin must choose what to change.
    """
    while given and (refused := refused_settings(archive, setting_values.with_defaults(archive.manifest, given))):
        if not refused.keys() & given.keys():
            raise refusal(archive.manifest.id, refused)
        given = {name: value for name, value in given.items() if name not in refused}
    return given
