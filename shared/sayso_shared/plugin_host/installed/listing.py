"""The list of all plugins, built in and installed, that an admin is shown."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from sayso_plugins import BUILT_IN
from sayso_shared.db.tables import installed_plugins as plugins
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed import setting_values
from sayso_shared.plugin_host.installed.generations import check_id, read_manifest

UNREADABLE = "unreadable"


@dataclass(frozen=True)
class ListedPlugin:
    """A built-in or installed plugin, as the list of plugins shows it."""

    id: str
    version: str
    built_in: bool
    hook_state: str
    missing_settings: list[str]
    signer: str | None = None
    source: str | None = None

    @property
    def fault(self) -> str | None:
        """Why this plugin cannot run, and what to do about it, or None if it can."""
        if self.built_in:
            return None
        try:
            check_id(self.id)
        except PlainError as error:
            return str(error)
        if self.version == UNREADABLE:
            return f"The plugin {self.id} cannot be read; remove it, and install it again."
        return None


def list_plugins(connection: Connection) -> list[ListedPlugin]:
    """Return every plugin, in the order in which they win a clash of names."""
    built_in = (plugin.manifest for plugin in BUILT_IN)
    listed = [ListedPlugin(each.id, each.version, True, "none", []) for each in built_in]
    columns = plugins.c["id", "manifest", "settings", "secret_names", "hook_state", "signer", "source"]
    for row in connection.execute(select(*columns).order_by(plugins.c.position)):
        try:
            manifest = read_manifest(row.manifest)
        except ValueError:
            listed.append(ListedPlugin(row.id, UNREADABLE, False, row.hook_state, [], row.signer, row.source))
        else:
            missing = setting_values.missing(manifest, row.settings, row.secret_names)
            listed.append(
                ListedPlugin(row.id, manifest.version, False, row.hook_state, missing, row.signer, row.source)
            )
    return listed
