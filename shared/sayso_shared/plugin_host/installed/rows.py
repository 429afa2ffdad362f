"""The steps that every change to an installed plugin's row shares: locking, writing and auditing."""

from typing import Any

import sqlalchemy
from sqlalchemy import Connection, Row, func, select

from sayso_plugins import BUILT_IN
from sayso_shared.db.database import lock_until_commit
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.secrets import seal
from sayso_shared.settings.groups import PluginSettings

Stored = Row[*tuple[Any, ...]]


def locked(connection: Connection, id: str) -> Stored:
    """Lock and return the plugin's row, without its archive. No other admin can change it during this transaction."""
    lock_id(connection, id)
    columns = plugins.c["manifest", "build_digest", "settings", "secret_names", "hook_state", "hook_build"]
    if stored := connection.execute(select(*columns).where(plugins.c.id == id)).first():
        return stored
    if any(plugin.manifest.id == id for plugin in BUILT_IN):
        raise PlainError(f"{id} is built in; SAYSO_PLUGINS_OFF turns it off, and its settings are Sayso's own.")
    raise PlainError(f"No plugin {id!r} is installed; `sayso plugin list` shows those that are.")


def change(connection: Connection, id: str, **values: Any) -> None:
    """Change the plugin's row to a new generation, which every service takes up when the transaction commits."""
    changing = sqlalchemy.update(plugins).where(plugins.c.id == id)
    connection.execute(changing.values(generation=func.gen_random_uuid(), **values))


def sealed(settings: PluginSettings, secrets: dict[str, Any]) -> dict[str, Any]:
    """Return the values of the columns that hold these secrets."""
    return {"secrets": seal(settings, secrets) if secrets else None, "secret_names": sorted(secrets)}


def lock_id(connection: Connection, id: str) -> None:
    """Lock the plugin's id and not its row, since there is no row before the first install."""
    lock_until_commit(connection, f"plugin {id!a}")
