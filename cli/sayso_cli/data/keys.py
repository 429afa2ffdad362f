"""The key to plugins' secrets, which no backup holds: where it is, and how a restore brings it back."""

from pathlib import Path

from sqlalchemy import Connection, select, update

from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.secrets import find_key, keep_key, key_path, seal, unseal
from sayso_shared.settings.groups import PluginSettings

LONGEST_KEY_FILE = 4096


def read_key_file(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(LONGEST_KEY_FILE).strip()


def sealed_secrets(connection: Connection) -> dict[str, str]:
    """Return the encrypted secrets of each plugin that has any."""
    query = select(plugins.c.id, plugins.c.secrets).where(plugins.c.secrets.is_not(None)).order_by(plugins.c.id)
    return {id: sealed for id, sealed in connection.execute(query) if sealed}


def unreadable_secrets(settings: PluginSettings, secrets: dict[str, str]) -> list[str]:
    """Return the plugins whose secrets this installation's key does not open."""
    key = find_key(settings)
    return [id for id, sealed in secrets.items() if unseal(key, sealed) is None]


def is_lost_key(settings: PluginSettings, key: str | None, secrets: dict[str, str]) -> bool:
    """Return whether this key opens secrets that the installation's own does not."""
    return any(unseal(key, secrets[id]) is not None for id in unreadable_secrets(settings, secrets))


def describe_key(settings: PluginSettings, unreadable: list[str]) -> str:
    """Return the sentence that tells an admin where the key is, or where a missing one belongs."""
    place = settings.secret_key_file or ("SAYSO_SECRET_KEY" if settings.secret_key else key_path(settings))
    if unreadable:
        return (
            f"The secrets of {', '.join(unreadable)} are kept, but their key is not in {place}. "
            "Put it there, restore with `--key FILE`, or give them again with `sayso plugin configure`."
        )
    return f"The key to plugins' secrets is in {place}. Sayso puts it in no backup, so keep a copy somewhere else."


def check_key(key: str, secrets: dict[str, str]) -> None:
    """Raise a PlainError if there are secrets, and this key opens none of them."""
    if secrets and all(unseal(key, sealed) is None for sealed in secrets.values()):
        raise PlainError("That key opens none of the backup's secrets, so nothing was changed; try another --key.")


def bring_back_key(connection: Connection, settings: PluginSettings, key: str) -> None:
    """Make the secrets that this key opens readable here, and leave the others as they are.

    An installation with no key takes this one. One that has a key keeps it, since its own backups need it.
    """
    for id, sealed in sealed_secrets(connection).items():
        if (values := unseal(key, sealed)) is not None:
            if find_key(settings) is None:
                keep_key(settings, key)
            connection.execute(update(plugins).where(plugins.c.id == id).values(secrets=seal(settings, values)))
