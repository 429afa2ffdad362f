"""Installing, updating and removing plugins. Every change is audited, in the caller's transaction."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import sqlalchemy
from sqlalchemy import Connection, Row, delete, func, insert, select

from sayso.manifest import Manifest
from sayso_plugins import BUILT_IN
from sayso_shared.db.tables import audit, plugin_accounts
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import ADMINS, Users
from sayso_shared.plugin_host.installed import setting_values
from sayso_shared.plugin_host.installed.access import access_of
from sayso_shared.plugin_host.installed.archives import Archive
from sayso_shared.plugin_host.installed.generations import read_manifest
from sayso_shared.plugin_host.installed.own_checks import refusal, refused_settings
from sayso_shared.plugin_host.installed.reviews import Review, review
from sayso_shared.plugin_host.installed.secret_checks import holds_secret, refuse_overlaps
from sayso_shared.plugin_host.installed.secrets import read_secrets, seal
from sayso_shared.settings.groups import PluginSettings

Stored = Row[*tuple[Any, ...]]


class ReviewNeeded(PlainError):
    """Raised when the token of a review is missing, wrong or stale. Nothing was written."""

    def __init__(self, review: Review) -> None:
        super().__init__(f"Nothing was changed; read the new review of {review.id}, and give its token.")
        self.review = review


@dataclass(frozen=True)
class Listed:
    """A built-in or installed plugin, as the list of plugins shows it."""

    id: str
    version: str
    built_in: bool
    hook_state: str
    missing_settings: list[str]
    signer: str | None = None
    source: str | None = None
    is_readable: ClassVar[bool] = True


class UnreadablePlugin(Listed):
    """An installed plugin whose manifest cannot be read. It is still listed, so that it can be removed."""

    is_readable = False


def install(connection: Connection, archive: Archive, source: str, token: str | None, users: Users = ADMINS) -> None:
    """Install the plugin for these users, or raise ReviewNeeded unless `token` is that of its review."""
    manifest = archive.manifest
    _lock(connection, manifest.id)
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
    record(connection, "plugin.installed", manifest.id, build=archive.build_digest, signer=archive.signer, **who)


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
    record(connection, "plugin.updated", new.id, build=archive.build_digest, signer=archive.signer)
    return sorted({*given, *stored.secret_names} - {*kept, *secrets})


def remove(connection: Connection, id: str) -> None:
    """Remove a plugin with its settings and attachments. Todos that it made, and whatever it holds elsewhere, stay."""
    stored = locked(connection, id)
    connection.execute(delete(plugins).where(plugins.c.id == id))
    record(connection, "plugin.removed", id, build=stored.build_digest)


def set_for_everybody(connection: Connection, id: str, for_everybody: bool) -> None:
    """Open the plugin to everybody, or leave it to admins and the people who were named."""
    locked(connection, id)
    change(connection, id, for_everybody=for_everybody)
    record(connection, "plugin.opened" if for_everybody else "plugin.restricted", id)


def retry_install(connection: Connection, id: str) -> None:
    """Have a plugin's failed install hook run again."""
    stored = locked(connection, id)
    if stored.hook_state != "failed":
        state = "it has none" if stored.hook_state == "none" else f"it is {stored.hook_state}"
        raise PlainError(f"Only a failed install hook can be run again, and for {id} {state}.")
    if stored.hook_build != stored.build_digest:
        raise PlainError(f"{id} has been updated since its install hook failed; remove it, and install it again.")
    change(connection, id, hook_state="pending", hook_owner=None)
    record(connection, "plugin.install_retried", id, build=stored.build_digest)


def list_plugins(connection: Connection) -> list[Listed]:
    """Return every plugin, in the order in which they win a clash of names."""
    built_in = (plugin.manifest for plugin in BUILT_IN)
    listed = [Listed(each.id, each.version, True, "none", []) for each in built_in]
    columns = plugins.c["id", "manifest", "settings", "secret_names", "hook_state", "signer", "source"]
    for row in connection.execute(select(*columns).order_by(plugins.c.position)):
        try:
            manifest = read_manifest(row.manifest)
        except ValueError:
            listed.append(UnreadablePlugin(row.id, "unreadable", False, row.hook_state, [], row.signer, row.source))
        else:
            missing = setting_values.missing(manifest, row.settings, row.secret_names)
            listed.append(Listed(row.id, manifest.version, False, row.hook_state, missing, row.signer, row.source))
    return listed


def locked(connection: Connection, id: str) -> Stored:
    """Lock and return the plugin's row, without its archive. No other admin can change it during this transaction."""
    if any(plugin.manifest.id == id for plugin in BUILT_IN):
        raise PlainError(f"{id} is built in; SAYSO_PLUGINS_OFF turns it off, and its settings are Sayso's own.")
    _lock(connection, id)
    columns = plugins.c["manifest", "build_digest", "settings", "secret_names", "hook_state", "hook_build"]
    if stored := connection.execute(select(*columns).where(plugins.c.id == id)).first():
        return stored
    raise PlainError(f"No plugin {id!r} is installed; `sayso plugin list` shows those that are.")


def change(connection: Connection, id: str, **values: Any) -> None:
    """Change the plugin's row to a new generation, which every service takes up when the transaction commits."""
    changing = sqlalchemy.update(plugins).where(plugins.c.id == id)
    connection.execute(changing.values(generation=func.gen_random_uuid(), **values))


def sealed(settings: PluginSettings, secrets: dict[str, Any]) -> dict[str, Any]:
    """Return the values of the columns that hold these secrets."""
    return {"secrets": seal(settings, secrets) if secrets else None, "secret_names": sorted(secrets)}


def record(connection: Connection, action: str, id: str, **details: object) -> None:
    """Add a line to the audit log. Its details may be hashes and the names of settings, but never their values."""
    connection.execute(insert(audit).values(action=action, details={"plugin": id, **details}))


def _lock(connection: Connection, id: str) -> None:
    """Lock the plugin's id and not its row, since there is no row before the first install."""
    connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"sayso plugin {id!a}"))))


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
