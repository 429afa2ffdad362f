"""The key to plugins' secrets, which no backup holds: where it is, and how a restore brings it back."""

from pathlib import Path

from sqlalchemy import Connection, inspect, select, update

from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.db.tables import plugin_accounts as accounts
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.secrets import find_key, keep_key, key_path, seal, unseal
from sayso_shared.settings.groups import PluginSettings

LONGEST_KEY_FILE = 4096

Sealed = list[tuple[str, str]]
"""Encrypted secrets, an admin's or a person's, each after the id of its plugin."""


def read_key_file(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(LONGEST_KEY_FILE).strip()


def sealed_secrets(connection: Connection) -> Sealed:
    """Return every admin's and person's secrets, also from a database that is too old to have accounts."""
    rows = [*connection.execute(select(plugins.c.id, plugins.c.secrets))]
    if inspect(connection).has_table(accounts.name):
        rows += connection.execute(select(accounts.c.plugin_id, accounts.c.secrets))
    return [(id, sealed) for id, sealed in rows if sealed]


def unreadable_secrets(settings: PluginSettings, secrets: Sealed) -> list[str]:
    """Return the plugins whose secrets this installation's key does not open."""
    key = find_key(settings)
    return sorted({id for id, sealed in secrets if unseal(key, sealed) is None})


def is_lost_key(settings: PluginSettings, key: str | None, secrets: Sealed) -> bool:
    """Return whether this key opens secrets that the installation's own does not."""
    own = find_key(settings)
    return any(unseal(own, sealed) is None and unseal(key, sealed) is not None for _, sealed in secrets)


def describe_key(settings: PluginSettings, unreadable: list[str]) -> str:
    """Return the sentence that tells an admin where the key is, or where a missing one belongs."""
    place = settings.secret_key_file or ("SAYSO_SECRET_KEY" if settings.secret_key else key_path(settings))
    if unreadable:
        return (
            f"The secrets of {', '.join(unreadable)} are kept, but their key is not in {place}. "
            "Put it there, restore with `--key FILE`, or give them again with `sayso plugin configure`. "
            "People are asked for their own again."
        )
    return f"The key to plugins' secrets is in {place}. Sayso puts it in no backup, so keep a copy somewhere else."


def check_key(key: str, secrets: Sealed) -> None:
    """Raise a PlainError if there are secrets, and this key opens none of them."""
    if secrets and all(unseal(key, sealed) is None for _, sealed in secrets):
        raise PlainError("That key opens none of the backup's secrets, so nothing was changed; try another --key.")


def bring_back_key(connection: Connection, settings: PluginSettings, key: str) -> None:
    """Make the secrets that this key opens readable here, and leave the others as they are.

    An installation with no key takes this one. One that has a key keeps it, since its own backups need it.
    """
    for id, sealed in sealed_secrets(connection):
        if (values := unseal(key, sealed)) is not None:
            if find_key(settings) is None:
                keep_key(settings, key)
            for table, plugin_id in ((plugins, plugins.c.id), (accounts, accounts.c.plugin_id)):
                holding = update(table).where(plugin_id == id, table.c.secrets == sealed)
                connection.execute(holding.values(secrets=seal(settings, values)))
