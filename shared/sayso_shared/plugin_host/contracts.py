"""A registered plugin, the contract of one of its actions, and who may use it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sayso.actions import HERE
from sayso.calls import Calls
from sayso.hashes import api_digest, hash_json
from sayso.manifest import ActionManifest, Manifest
from sayso_shared.people.permissions import ALSO_NEEDS, EVERYBODY, NEEDED_FOR, TO_ADD, Users, to_use
from sayso_shared.plugin_host.approval_rules import ApprovalRule
from sayso_shared.plugin_host.hook_failures import HookFailures


@dataclass(frozen=True)
class Authority:
    """The facts about a person and their chat that decide what they may use."""

    admitted: bool
    """Whether the person is active, and still linked to that chat."""
    role: str
    channel: str
    revoked: list[str]
    person_id: int | None = None
    is_alone: bool = False
    """Whether nobody else is active here. Only a turn works this out."""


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


@dataclass(frozen=True, eq=False)
class Contract:
    """One action of one build of a plugin, under the policy that settings leave it. A proposal is bound to one."""

    plugin: RegisteredPlugin
    action: ActionManifest
    roles: list[str]
    channels: list[str]
    all_rules: Sequence[ApprovalRule] = ()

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
            also = ALSO_NEEDS.get((self.plugin.manifest.id, self.action.name))
            return [needed for needed in (self.action.permission, also) if needed]
        for_services = sorted(NEEDED_FOR[name][0] for name in self.action.access & NEEDED_FOR.keys())
        return [to_use(self.plugin.manifest.id), *for_services]

    @cached_property
    def rules(self) -> list[ApprovalRule]:
        """The rules under which a proposal of the action needs a second approval."""
        which = self.plugin.manifest.id, self.action.name, self.permissions
        return [rule for rule in self.all_rules if self.action.effect == "proposal" and rule.covers(*which)]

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
            "policy_digest": hash_json([self.roles, self.channels, self.permissions, *map(list, self.rules)]),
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
        is_user = self.plugin.users.include(who.person_id, who.role)
        return is_open and not is_revoked and is_user and is_of_use(self.plugin.manifest.id, is_alone=who.is_alone)


def is_of_use(plugin: str, *, is_alone: bool) -> bool:
    """Return whether the plugin could do anything for a person. One that could not would only lengthen prompts."""
    return not (is_alone and plugin == "team")


Catalog = dict[str, dict[str, Contract]]
"""Contracts by plugin id and action name."""


def catalog_of(contracts: Iterable[Contract]) -> Catalog:
    """Return a catalog of these contracts, in their order."""
    catalog: Catalog = {}
    for contract in contracts:
        catalog.setdefault(contract.plugin.manifest.id, {})[contract.action.name] = contract
    return catalog


def contracts_in(catalog: Catalog) -> list[Contract]:
    """Return all the catalog's contracts, in their order."""
    return [contract for contracts in catalog.values() for contract in contracts.values()]


def plugin_ids(catalog: Catalog) -> list[str]:
    """Return the ids of the plugins that the person can use. `reminder` counts only if they may set one."""
    return [id for id, contracts in catalog.items() if id != "reminder" or "propose_create" in contracts]
