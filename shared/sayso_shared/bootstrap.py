"""What every service sets up first."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sayso_shared.db.database import Database
from sayso_shared.errors import PlainError
from sayso_shared.logs import configure_logs
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.installed.generations import Generations
from sayso_shared.plugin_host.installed.secrets import read_secrets
from sayso_shared.plugin_host.registry import RegisteredPlugin, Registry, load_registry
from sayso_shared.settings.groups import CoreSettings, PluginSettings, load
from sayso_shared.workers.doorbells import Doorbells
from sayso_shared.workers.redis_address import RedisAddress


@dataclass(frozen=True)
class Bootstrap:
    settings: CoreSettings
    database_url: str
    redis: RedisAddress
    db: Database
    doorbells: Doorbells

    def registry(self, on_change: Callable[[], object] = lambda: None) -> Registry:
        """It follows the installed plugins from now on, if they are allowed."""
        registry = load_registry(self.settings)
        if self.settings.installed_plugins:
            Generations(registry, self.db.begin).follow(self.db, on_change)
        return registry

    def hosting(self, registry: Registry, built_in_secrets: Mapping[str, dict[str, str]]) -> Hosting:
        """For the two services that run plugins."""
        settings = load(PluginSettings)

        def secrets(entry: RegisteredPlugin) -> Mapping[str, Any]:
            if not entry.is_installed:
                return built_in_secrets.get(entry.manifest.id, {})
            with self.db.begin() as connection:
                return read_secrets(connection, settings, entry.manifest.id)

        return Hosting(registry, self.db.begin, secrets)


def bootstrap(service: str) -> Bootstrap:
    settings = load(CoreSettings)
    configure_logs(service, settings.log_level)
    if not (settings.database_url and settings.redis_url):
        raise PlainError("Set SAYSO_DATABASE_URL and SAYSO_REDIS_URL, or use `sayso up`.")
    database_url = settings.database_url.get_secret_value()
    redis = RedisAddress.parse(settings.redis_url.get_secret_value())
    return Bootstrap(settings, database_url, redis, Database(database_url, service), Doorbells(redis))
