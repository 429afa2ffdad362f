"""Each person's own settings and secrets for an installed plugin.

An account is held to the plugin's present manifest whenever it is read. So an update, or an admin's new address, needs
no pass over the stored ones: what no longer fits is left out, and its person is asked for it again.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select, update
from sqlalchemy.dialects import postgresql

from sayso.account_writes import LONGEST_VALUE
from sayso.hashes import hash_text
from sayso.manifest import Manifest
from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import plugin_accounts as accounts
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.attachments import own_sizes, write_own
from sayso_shared.plugin_host.contracts import RegisteredPlugin
from sayso_shared.plugin_host.installed import setting_values
from sayso_shared.plugin_host.installed.secrets import find_key, seal, unseal
from sayso_shared.plugin_host.installed.setting_values import Values, of_account
from sayso_shared.plugin_host.open_account import OpenAccount
from sayso_shared.settings.groups import PluginSettings


def read_account(
    connection: Connection, settings: PluginSettings, plugin: RegisteredPlugin, person_id: int
) -> OpenAccount:
    """Return the person's account, which has only the defaults if they have given nothing."""
    manifest = plugin.manifest
    row = connection.execute(select(*accounts.c["settings", "secrets"]).where(_is(manifest, person_id))).first()
    given, sealed = row or ({}, None)
    own = of_account(manifest)
    plain = setting_values.with_defaults(own, setting_values.fitting(own, given, secret=False))
    secrets = _open_secrets(settings, plugin, person_id, sealed)
    return OpenAccount(plain, secrets, hash_text(sealed) if sealed and secrets else "")


def write_settings(
    connection: Connection, manifest: Manifest, person_id: int, values: Values, unset: Collection[str] = ()
) -> None:
    """Store these settings of the person's account, remove those in `unset`, and leave the others as they are.

    Raise PlainError for a secret, or for a value that does not fit.
    """
    check_values(manifest, values)
    if secret := sorted(setting_values.secret_names(of_account(manifest)) & {*values, *unset}):
        raise PlainError(f"{secret[0]} is a secret, which only its person can give.")
    given = _locked(connection, manifest, person_id)
    staying = {name: value for name, value in given.items() if name not in unset}
    connection.execute(update(accounts).where(_is(manifest, person_id)).values(settings={**staying, **values}))


def save_account(
    connection: Connection,
    settings: PluginSettings,
    plugin: RegisteredPlugin,
    person_id: int,
    values: Values,
    unset: Collection[str] = (),
) -> None:
    """Store the settings and secrets that the person has given, and remove those in `unset`."""
    manifest = plugin.manifest
    check_values(manifest, values)
    names = setting_values.secret_names(of_account(manifest))
    plain = {name: value for name, value in values.items() if name not in names}
    write_settings(connection, manifest, person_id, plain, set(unset) - names)
    if names & {*values, *unset}:
        secrets = {**read_account(connection, settings, plugin, person_id).secrets, **values}
        kept = {name: value for name, value in secrets.items() if name in names and name not in unset}
        sealed = _seal_secrets(settings, plugin, person_id, kept) if kept else None
        connection.execute(update(accounts).where(_is(manifest, person_id)).values(secrets=sealed))
    _record(connection, "account.saved", manifest, person_id, set=sorted(values), unset=sorted(unset))


def forget_account(connection: Connection, manifest: Manifest, person_id: int) -> None:
    """Delete all that the person has given this plugin, and the files that it has stored for them."""
    write_own(connection, manifest.id, person_id, dict.fromkeys(own_sizes(connection, manifest.id, person_id)))
    if connection.execute(delete(accounts).where(_is(manifest, person_id))).rowcount:
        _record(connection, "account.forgotten", manifest, person_id)


def list_accounts(connection: Connection, person_id: int) -> set[str]:
    """Return the ids of the plugins for which something of this person's is stored."""
    return set(connection.scalars(select(accounts.c.plugin_id).where(accounts.c.person_id == person_id)))


def check_values(manifest: Manifest, values: Values) -> None:
    """Raise PlainError unless the account has a place for each value, and the value fits it."""
    own = of_account(manifest)
    for name, value in values.items():
        if name not in own.settings_fields:
            raise PlainError(f"An account for {manifest.id} has no such setting.")
        if len(str(value)) > LONGEST_VALUE:
            raise PlainError(f"The setting {name} must have at most {LONGEST_VALUE} characters.")
        if fault := setting_values.fault(own, name, value):
            raise PlainError(f"The setting {name} {fault}.")


def destinations(plugin: RegisteredPlugin, secret: str) -> list[str]:
    """Return the addresses and servers to which the host now sends this secret of an account."""
    return sorted(setting_values.destinations(plugin.manifest, plugin.settings, secret))


def _seal_secrets(settings: PluginSettings, plugin: RegisteredPlugin, person_id: int, secrets: Values) -> str:
    """Return the secrets encrypted, together with whose they are and where each may be sent."""
    given_for = {name: destinations(plugin, name) for name in secrets}
    return seal(settings, {"owner": [plugin.manifest.id, person_id], "secrets": secrets, "given_for": given_for})


def _open_secrets(
    settings: PluginSettings, plugin: RegisteredPlugin, person_id: int, sealed: str | None
) -> dict[str, Any]:
    """Return the secrets, without any that is under a lost key, is somebody else's, or would go to a new address."""
    opened = unseal(find_key(settings), sealed) if sealed else None
    if not opened or opened.get("owner") != [plugin.manifest.id, person_id]:
        return {}
    secrets = setting_values.fitting(of_account(plugin.manifest), opened["secrets"], secret=True)
    return {name: secrets[name] for name in secrets if {*destinations(plugin, name)} <= {*opened["given_for"][name]}}


def _locked(connection: Connection, manifest: Manifest, person_id: int) -> dict[str, Any]:
    """Lock the account's row, which is made if there is none, and return the settings in it."""
    making = postgresql.insert(accounts).values(plugin_id=manifest.id, person_id=person_id)
    locking = making.on_conflict_do_update(accounts.primary_key, set_={"settings": accounts.c.settings})
    given: dict[str, Any] = connection.execute(locking.returning(accounts.c.settings)).scalar_one()
    return given


def _is(manifest: Manifest, person_id: int) -> ColumnElement[bool]:
    return (accounts.c.plugin_id == manifest.id) & (accounts.c.person_id == person_id)


def _record(connection: Connection, action: str, manifest: Manifest, person_id: int, **names: list[str]) -> None:
    write_audit(connection, action, person_id, plugin=manifest.id, **names)
