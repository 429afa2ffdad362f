"""The plugins that this Sayso runs, and who may use which of their actions."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sayso.actions import HERE
from sayso.calls import Calls
from sayso.hashes import api_digest, hash_json
from sayso.manifest import ActionManifest, Manifest
from sayso.plugin import CHANNELS, ROLES, Plugin
from sayso_plugins import BUILT_IN
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import EVERYBODY, NEEDED_FOR, TO_ADD, Users, to_use
from sayso_shared.plugin_host.built_in_settings import load_settings
from sayso_shared.plugin_host.checks import faults
from sayso_shared.plugin_host.hook_failures import HookFailures
from sayso_shared.settings.groups import CoreSettings


@dataclass(frozen=True)
class Authority:
    """A person's standing in one chat."""

    admitted: bool
    """Whether the person is active, and still linked to that chat."""
    role: str
    channel: str
    revoked: list[str]
    person_id: int | None = None


@dataclass(frozen=True, eq=False)
class RegisteredPlugin:
    """All that the core knows of a plugin, built in or installed: a manifest, and a way to call it."""

    manifest: Manifest
    schema_digest: str
    build_digest: str
    calls: Calls
    settings: dict[str, Any]
    """The plugin's settings, in which each secret is blank or left out."""
    secret_names: Collection[str] = ()
    """The names of the secrets that an admin has given."""
    is_installed: bool = False
    users: Users = EVERYBODY
    hook_failures: dict[tuple[str, ...], HookFailures] = field(default_factory=lambda: defaultdict(HookFailures))
    """The failures of each hook for each action. They are kept here so that any change to the plugin forgets them."""

    def offers(self, action: ActionManifest) -> bool:
        """Return whether the action has the settings that it needs, including all that have no default."""
        is_set_up = all(name in self.settings for name in (self.manifest.settings_schema or {}).get("required", ()))
        needed = action.requires
        return is_set_up and (not needed or bool(self.settings.get(needed)) or needed in self.secret_names)


@dataclass(frozen=True, eq=False)
class Contract:
    """One action of one build of a plugin, under the policy that settings leave it. A proposal is bound to one."""

    plugin: RegisteredPlugin
    action: ActionManifest
    roles: list[str]
    channels: list[str]

    @property
    def is_outside(self) -> bool:
        """Whether the action has its effect outside Sayso."""
        return self.action.destination != HERE

    @cached_property
    def permissions(self) -> list[str]:
        """The permissions that a person needs for the action.

        An installed plugin also needs those of the host services that it asks for, so that it reaches nothing of a
        person's that the person could not reach themselves. A batch needs only those of its items.
        """
        if self.action.is_batch:
            return []
        if not self.plugin.is_installed:
            return [self.action.permission] if self.action.permission else []
        asked = {name for names in self.action.methods.values() for name in names}
        return [to_use(self.plugin.manifest.id), *sorted(NEEDED_FOR[name][0] for name in asked & NEEDED_FOR.keys())]

    @cached_property
    def terms(self) -> dict[str, str]:
        """The facts that an approval is bound to. A change to any of them makes this another contract."""
        addresses = [api.address(self.plugin.settings) for api in self.plugin.manifest.apis]
        return {
            "plugin": self.plugin.manifest.id,
            "build_digest": self.plugin.build_digest,
            "schema_digest": self.plugin.schema_digest,
            # The host's field types, such as `Line`, are no part of a plugin's build.
            "api_digest": api_digest(),
            "policy_digest": hash_json([self.roles, self.channels, self.permissions]),
            # What a plugin does with its input can depend on these.
            "settings_digest": hash_json(self.plugin.settings),
            "action": self.action.name,
            "operation": self.action.operation,
            "effect": self.action.effect,
            "destination": " ".join([self.action.destination, *addresses]),
            "permission": self.action.permission,
        }

    @cached_property
    def hash(self) -> str:
        return hash_json(self.terms)

    def allows(self, who: Authority) -> bool:
        """Return whether this person may use the action in this chat."""
        is_open = who.admitted and who.role in self.roles and who.channel in self.channels
        revoked = set(who.revoked)
        is_revoked = revoked >= TO_ADD if self.action.is_batch else not revoked.isdisjoint(self.permissions)
        return is_open and not is_revoked and self.plugin.users.include(who.person_id, who.role)


class RegisteredHook(NamedTuple):
    """A hook or a command, with the plugin that it belongs to."""

    plugin: RegisteredPlugin
    action: ActionManifest


class Offer(NamedTuple):
    """An action that a person could ask for in words, if they were allowed to."""

    plugin: str
    action: str
    description: str
    is_installed: bool
    is_batch: bool


Catalog = dict[str, dict[str, Contract]]
"""Contracts by plugin id and action name."""


def catalog_of(contracts: Iterable[Contract]) -> Catalog:
    """Return a catalog of these contracts, in their order."""
    catalog: Catalog = {}
    for contract in contracts:
        catalog.setdefault(contract.plugin.manifest.id, {})[contract.action.name] = contract
    return catalog


def plugin_ids(catalog: Catalog) -> list[str]:
    """Return the ids of the plugins that the person can use. Snoozing and skipping alone are no use of `reminder`."""
    return [id for id, contracts in catalog.items() if id != "reminder" or "propose_create" in contracts]


class Registry:
    """The plugins that are turned on, with the contracts of their actions and their hooks."""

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
        """The switches that were off at this worker's last claim."""
        self._built_in = [
            RegisteredPlugin(
                p.manifest, p.schema_digest, p.build_digest, Calls(p), (settings or {}).get(p.manifest.id, {})
            )
            for p in plugins
        ]
        self.install([])

    def install(self, installed: Sequence[RegisteredPlugin]) -> None:
        """Replace the installed plugins. On a clash of ids or commands, whichever comes first wins."""
        taken = {plugin.manifest.id for plugin in self._built_in}
        plugins = [*self._built_in, *(plugin for plugin in installed if plugin.manifest.id not in taken)]
        self.plugins = [plugin for plugin in plugins if plugin.manifest.id not in self._off]
        self._offers = [
            Offer(plugin.manifest.id, action.name, action.description, plugin.is_installed, action.is_batch)
            for plugin in plugins
            for action in filter(plugin.offers, plugin.manifest.actions)
            if action.effect in ("read", "proposal") and not action.hidden
        ]
        self.contracts: dict[str, Contract] = {}
        """The contract of each action that is offered, by its hash."""
        self._listed_people = {id for plugin in self.plugins for id in plugin.users.ids}
        self._catalogs: dict[Hashable, Catalog] = {}
        self._hooks: list[RegisteredHook] = []
        for plugin in self.plugins:
            manifest = plugin.manifest
            roles = sorted(role for role in manifest.roles if f"{manifest.id}:{role}" not in self._off)
            channels = sorted(channel for channel in manifest.channels if f"{manifest.id}:{channel}" not in self._off)
            for action in filter(plugin.offers, manifest.actions):
                if action.effect in ("hook", "command"):
                    self._hooks.append(RegisteredHook(plugin, action))
                else:
                    contract = Contract(plugin, action, roles, channels)
                    self.contracts[contract.hash] = contract

    def catalog(self, who: Authority | None) -> Catalog:
        """Return the actions that this person may use, or with None those that anybody may.

        Nothing else can be offered to the model, or loaded by name. People of the same standing share one catalog,
        so a caller must not change it.
        """
        standing = who and self._standing(who)
        if standing not in self._catalogs:
            allowed = (contract for contract in self.contracts.values() if who is None or contract.allows(who))
            self._catalogs[standing] = catalog_of(allowed)
        return self._catalogs[standing]

    def _standing(self, who: Authority) -> Hashable:
        """Return all that `Contract.allows` asks about a person. Their id counts only if a plugin lists it."""
        listed = who.person_id if who.person_id in self._listed_people else None
        return who.admitted, who.role, who.channel, frozenset(who.revoked), listed

    def withheld_from(self, catalog: Catalog) -> tuple[Offer, ...]:
        """Return the actions that a permission, a role, a channel or a setting keeps out of this catalog."""
        return tuple(offer for offer in self._offers if offer.action not in catalog.get(offer.plugin, ()))

    def hooks(self, method: str) -> list[RegisteredHook]:
        """Return the hooks that define this method, in order, without those of paused plugins."""
        return [hook for hook in self._hooks if method in hook.action.methods and not self.is_paused(hook.plugin)]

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
