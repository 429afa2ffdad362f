"""The plugins that this Sayso runs, and who may use which of their actions."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

from sayso.calls import Calls
from sayso.plugin import CHANNELS, ROLES, Plugin
from sayso_plugins import BUILT_IN
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.adapters import actions, commands, faults, hooks
from sayso_shared.plugin_host.adapters.actions import Offer
from sayso_shared.plugin_host.adapters.hooks import RegisteredHook
from sayso_shared.plugin_host.approval_rules import ApprovalRule
from sayso_shared.plugin_host.built_in_settings import load_settings
from sayso_shared.plugin_host.contracts import Authority, Catalog, RegisteredPlugin, catalog_of
from sayso_shared.settings.groups import CoreSettings


class Registry:
    """The plugins that are turned on, with what each adapter makes of their contributions."""

    def __init__(
        self, plugins: Sequence[Plugin], off: Collection[str] = (), settings: Mapping[str, dict[str, Any]] | None = None
    ) -> None:
        """Register the built-in plugins, or raise PlainError if one of them is faulty.

        `off` holds plugin ids, alone or as `id:role` or `id:channel`. `settings` are by plugin id.
        """
        ids = [plugin.manifest.id for plugin in plugins]
        for plugin, id in zip(plugins, ids, strict=True):
            if fault := "another plugin has its id" if ids.count(id) > 1 else next(faults(plugin), None):
                raise PlainError(f"The plugin {id!r} cannot be used: {fault}.")
        self._off = off
        self.lacks_a_guard = False
        """Whether an installed plugin that has a guard could not be loaded."""
        self.paused: Collection[str] = ()
        """The switches that were paused at this worker's last claim."""
        self._built_in = [
            RegisteredPlugin(
                p.manifest, p.schema_digest, p.build_digest, Calls(p), (settings or {}).get(p.manifest.id, {})
            )
            for p in plugins
        ]
        self._rules: Sequence[ApprovalRule] = []
        self.install([])

    def apply_rules(self, rules: Sequence[ApprovalRule]) -> None:
        """Replace the approval rules, and with them the contract of each action that they cover."""
        if rules != self._rules:
            self._rules = rules
            self.install(self._installed)

    def install(self, installed: Sequence[RegisteredPlugin]) -> None:
        """Replace the installed plugins. On a clash of ids or commands, whichever comes first wins."""
        self._installed = installed
        taken = {plugin.manifest.id for plugin in self._built_in}
        plugins = [*self._built_in, *(plugin for plugin in installed if plugin.manifest.id not in taken)]
        self.plugins = [plugin for plugin in plugins if plugin.manifest.id not in self._off]
        self.contracts = actions.register(self.plugins, self._off, self._rules)
        """The contract of each action that is offered, by its hash."""
        self.commands = commands.register(self.plugins)
        self._hooks = hooks.register(self.plugins)
        self._offers = actions.offers(plugins)
        self._listed_people = {id for plugin in self.plugins for id in plugin.users.ids}
        self._catalogs: dict[Hashable, Catalog] = {}

    def catalog(self, who: Authority | None) -> Catalog:
        """Return the actions that this person may use, or with None those that anybody may.

        Nothing else can be offered to the model, or loaded by name. People with the same authority share one catalog,
        so a caller must not change it.
        """
        key = who and self._catalog_key(who)
        if key not in self._catalogs:
            allowed = (contract for contract in self.contracts.values() if who is None or contract.allows(who))
            self._catalogs[key] = catalog_of(allowed)
        return self._catalogs[key]

    def _catalog_key(self, who: Authority) -> Hashable:
        """Return all that `Contract.allows` asks about a person. Their id counts only if a plugin lists it."""
        listed = who.person_id if who.person_id in self._listed_people else None
        return who.admitted, who.role, who.channel, frozenset(who.revoked), listed, who.is_alone

    def withheld_from(self, catalog: Catalog) -> tuple[Offer, ...]:
        """Return the actions that a permission, a role, a channel or a setting keeps out of this catalog."""
        return tuple(offer for offer in self._offers if offer.action not in catalog.get(offer.plugin, ()))

    def hooks(self, method: str) -> list[RegisteredHook]:
        """Return the hooks that define this method, in order, without those of paused plugins."""
        return [hook for hook in self._hooks.get(method, ()) if not self.is_paused(hook.plugin)]

    def is_paused(self, plugin: RegisteredPlugin) -> bool:
        return f"plugin:{plugin.manifest.id}" in self.paused


def load_registry(settings: CoreSettings) -> Registry:
    """Return a registry of the built-in plugins. `Generations` adds the installed ones."""
    ids = [plugin.manifest.id for plugin in BUILT_IN]
    for item in settings.plugins_off:
        id, colon, limit = item.partition(":")
        if (id not in ids and not settings.installed_plugins) or (colon and limit not in (*ROLES, *CHANNELS)):
            raise PlainError(
                f"SAYSO_PLUGINS_OFF has {item!r}: write a plugin ({', '.join(ids)}), "
                f"alone or followed by a colon and one of {', '.join((*ROLES, *CHANNELS))}."
            )
    return Registry(BUILT_IN, settings.plugins_off, {plugin.manifest.id: load_settings(plugin) for plugin in BUILT_IN})
