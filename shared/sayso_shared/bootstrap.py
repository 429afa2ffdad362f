"""What every service sets up first."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from sayso_shared.admin.health import Health
from sayso_shared.approvals.following import follow_rules
from sayso_shared.db.database import Database
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.contracts import RegisteredPlugin
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.installed.generations import Generations
from sayso_shared.plugin_host.installed.secrets import read_secrets
from sayso_shared.plugin_host.open_account import Accounts, OpenAccount
from sayso_shared.plugin_host.registry import Registry, load_registry
from sayso_shared.settings.groups import CoreSettings, PluginSettings, load
from sayso_shared.workers.changes import Changes
from sayso_shared.workers.doorbells import Doorbells
from sayso_shared.workers.redis_address import RedisAddress


@dataclass(frozen=True)
class Bootstrap:
    """A service's settings, and its connections to Postgres and Redis."""

    settings: CoreSettings
    database_url: str
    redis: RedisAddress
    db: Database
    doorbells: Doorbells
    follow_rules: Callable[[Registry, Changes], None] | None = None
    """Keeps a registry in step with the approval rules. It is None in a trial, which has no rules."""

    @property
    def health(self) -> Health:
        return Health(self.db, self.redis, self.settings)

    @cached_property
    def changes(self) -> Changes:
        return Changes(self.db)

    @cached_property
    def retention_db(self) -> Database:
        """The way into Postgres under the only role that may delete old records."""
        return Database(self.database_url, "retention")

    @cached_property
    def _registry(self) -> Registry:
        return load_registry(self.settings)

    def prepare_to_fork(self) -> None:
        """Build what needs no connection before the launcher forks, so that all services share that memory."""
        _ = self._registry, self.retention_db
        self.doorbells.load_worker()

    def registry(self, on_change: Callable[[], object] = lambda: None) -> Registry:
        """Return the registry, which from now on follows the approval rules, and installed plugins if allowed."""
        registry = self._registry
        if self.follow_rules:
            self.follow_rules(registry, self.changes)
        if self.settings.installed_plugins:
            Generations(registry, self.db.begin).follow(self.changes, on_change)
        return registry

    def hosting(self, registry: Registry, built_in_secrets: Mapping[str, dict[str, str]]) -> Hosting:
        """Return the host services for plugins. Only the runtime and the executor run plugins, and need them."""
        settings = load(PluginSettings)

        def secrets(plugin: RegisteredPlugin) -> Mapping[str, Any]:
            if not plugin.is_installed:
                return built_in_secrets.get(plugin.manifest.id, {})
            with self.db.begin() as connection:
                return read_secrets(connection, settings, plugin.manifest.id)

        def account(plugin: RegisteredPlugin, person_id: int) -> OpenAccount:
            # Imported here so that only installations with such a plugin pay for it.
            from sayso_shared.plugin_host.installed.accounts import read_account

            with self.db.begin() as connection:
                return read_account(connection, settings, plugin, person_id)

        return Hosting(registry, self.db.begin, secrets, Accounts(account, settings.web_address))


def bootstrap(service: str) -> Bootstrap:
    """Load the settings, and return what the named service needs to start. Nothing is connected yet."""
    settings = load(CoreSettings)
    if not (settings.database_url and settings.redis_url):
        raise PlainError("Set SAYSO_DATABASE_URL and SAYSO_REDIS_URL, or use `sayso up`.")
    database_url = settings.database_url.get_secret_value()
    redis = RedisAddress.parse(settings.redis_url.get_secret_value())
    db = Database(database_url, service)
    # A worker waits for the approval rules as long as it takes. These two must start even if Postgres is down.
    patience = 2 if service in ("ingress", "web") else None
    follow = partial(follow_rules, db=db, patience=patience)
    return Bootstrap(settings, database_url, redis, db, Doorbells(redis), follow)
