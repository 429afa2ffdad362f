"""An installed plugin's settings and attachments. Every change is audited, in the caller's transaction."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, insert, select

from sayso.account_writes import ATTACHMENT_NAME, LARGEST_ATTACHMENT
from sayso.manifest import Manifest
from sayso_shared.db.audit import write_audit
from sayso_shared.db.database import Begin
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.db.tables import plugin_attachments as attached
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.attachments import admin_sizes
from sayso_shared.plugin_host.installed import setting_values
from sayso_shared.plugin_host.installed.archives import read_archive
from sayso_shared.plugin_host.installed.generations import read_manifest
from sayso_shared.plugin_host.installed.own_checks import refusal, refused_settings
from sayso_shared.plugin_host.installed.rows import Stored, change, locked, sealed
from sayso_shared.plugin_host.installed.secret_checks import holds_secret, refuse_overlaps
from sayso_shared.plugin_host.installed.secrets import read_secrets
from sayso_shared.plugin_host.installed.setting_values import Values
from sayso_shared.settings.groups import PluginSettings


@dataclass(frozen=True)
class Setting:
    """One setting of an installed plugin, as an admin is shown it."""

    name: str
    schema: dict[str, Any]
    value: Any
    """The present value, or None for a secret."""
    is_secret: bool
    is_set: bool
    is_missing: bool


@dataclass(frozen=True)
class Configuration:
    """An installed plugin's settings and attachments, as an admin is shown them."""

    settings: list[Setting]
    attachments: dict[str, int]
    """The size of each attachment in bytes, by its name."""


def configuration(connection: Connection, id: str) -> Configuration:
    stored = locked(connection, id)
    manifest = read_manifest(stored.manifest)
    secret = {name for name, schema in manifest.settings_fields.items() if holds_secret(schema)}
    shown = {name: value for name, value in stored.settings.items() if name not in secret}
    present = {*stored.settings, *stored.secret_names}
    missing = setting_values.missing(manifest, stored.settings, stored.secret_names)
    settings = [
        Setting(name, schema, shown.get(name), name in secret, name in present, name in missing)
        for name, schema in manifest.settings_fields.items()
    ]
    return Configuration(settings, admin_sizes(connection, id))


@contextlib.contextmanager
def validated(begin: Begin, id: str, values: Values, unset: Collection[str] = ()) -> Iterator[Connection]:
    """Yield the transaction in which to `configure` this change, once the plugin's own validators have accepted it.

    They run between transactions, since they may take seconds. If somebody changes or updates the plugin meanwhile,
    they run again.
    """
    accepted = None
    while True:
        with begin() as connection:
            stored = locked(connection, id)
            plain = _plain_after(stored, values, unset)
            if plain == stored.settings or (stored.build_digest, plain) == accepted:
                yield connection
                return
            archive = connection.execute(select(plugins.c.archive).where(plugins.c.id == id)).scalar_one()
        if refused := refused_settings(read_archive(archive), plain):
            raise refusal(id, refused)
        accepted = stored.build_digest, plain


def configure(
    connection: Connection,
    settings: PluginSettings,
    id: str,
    values: Values,
    unset: Collection[str] = (),
    attachments: Mapping[str, bytes] | None = None,
    by: int | None = None,
) -> None:
    """Store these values and attachments, and remove the settings or attachments that `unset` names.

    Other settings stay as they are, and some may still be missing. To change a setting that is not secret, take the
    connection from `validated`.
    """
    stored, attachments = locked(connection, id), attachments or {}
    manifest, plain = read_manifest(stored.manifest), _plain_after(stored, values, unset)
    _check_attachments(attachments)
    sizes = admin_sizes(connection, id)
    known = {*manifest.settings_fields, *sizes}
    for name in unset:
        if name not in known:
            raise PlainError(f"{id} has no setting or attachment {name!r}; `sayso plugin configure {id}` lists them.")
        if name in values or name in attachments:
            raise PlainError(f"{name} is both given and unset; choose one.")

    if any(api.address(plain) != api.address(stored.settings) for api in manifest.apis):
        refuse_overlaps(manifest, plain)
    kept = set(stored.secret_names) - {*values, *unset}
    for name in sorted(kept):
        before, after = (setting_values.destinations(manifest, each, name) for each in (stored.settings, plain))
        if setting_values.has_moved(before, after):
            raise PlainError(f"The secret {name} was given for another address; give it again too, or unset it.")
    # The stored secrets are opened only if one is kept, so that secrets under a lost key can be replaced.
    opened = read_secrets(connection, settings, id) if kept else {}
    secrets = {name: opened[name] for name in kept} | {name: values[name] for name in values if name not in plain}

    if replaced := sizes.keys() & {*unset, *attachments}:
        connection.execute(delete(attached).where(attached.c.plugin_id == id, attached.c.name.in_(replaced)))
    for name, content in attachments.items():
        connection.execute(insert(attached).values(plugin_id=id, name=name, content=content))
    change(connection, id, settings=plain, **sealed(settings, secrets))
    details = {"set": sorted(values), "unset": sorted(unset), "attached": len(attachments)}
    write_audit(connection, "plugin.configured", plugin=id, **details, by=by)


def _plain_after(stored: Stored, values: Values, unset: Collection[str]) -> dict[str, Any]:
    """Return the settings that are not secret as a change would leave them. Raise PlainError for a bad value."""
    manifest = read_manifest(stored.manifest)
    _check_values(manifest, values)
    staying = {name: value for name, value in stored.settings.items() if name not in unset}
    return setting_values.with_defaults(manifest, {**staying, **values})


def _check_values(manifest: Manifest, values: Values) -> None:
    declared = manifest.settings_fields
    for name, value in values.items():
        if name not in declared:  # The error leaves the name out, since it may be the start of a mistyped secret.
            raise PlainError(f"{manifest.id} has no such setting; it has {', '.join(declared) or 'none'}.")
        if fault := setting_values.fault(manifest, name, value):
            raise PlainError(f"The setting {name} {fault}.")


def _check_attachments(attachments: Mapping[str, bytes]) -> None:
    for name, content in attachments.items():
        if not ATTACHMENT_NAME.fullmatch(name):
            raise PlainError("An attachment's name must be up to 64 letters, digits, dots, dashes or _.")
        if len(content) > LARGEST_ATTACHMENT:
            raise PlainError(f"The attachment {name} must be at most 1 MB.")
