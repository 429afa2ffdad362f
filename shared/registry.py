"""The plugins that this Sayso runs, and who may use which of their actions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from plugins import BUILT_IN
from sayso.actions import HERE
from sayso.calls import Calls
from sayso.digests import digest
from sayso.manifest import ActionManifest
from sayso.plugin import CHANNELS, ROLES, Plugin
from shared.errors import OperatorError
from shared.plugin_checks import faults
from shared.settings import Settings


@dataclass(frozen=True)
class Authority:
    """A person's standing in one chat."""

    admitted: bool
    """Active, and still linked to that chat."""
    role: str
    channel: str
    revoked: list[str]


@dataclass(frozen=True, eq=False)
class Contract:
    """One action of one build of a plugin, under the policy that settings leave it. A proposal is bound to one."""

    plugin: Plugin
    action: ActionManifest
    roles: list[str]
    channels: list[str]
    settings: dict[str, Any]
    """The plugin's, without the secret ones."""
    calls: Calls

    @property
    def is_outside(self) -> bool:
        return self.action.destination != HERE

    @cached_property
    def terms(self) -> dict[str, str]:
        return {
            "plugin": self.plugin.manifest.id,
            "build_digest": self.plugin.build_digest,
            "schema_digest": self.plugin.schema_digest,
            "policy_digest": digest([self.roles, self.channels, self.action.permission]),
            "action": self.action.name,
            "operation": self.action.operation,
            "effect": self.action.effect,
            "destination": " ".join(
                [self.action.destination, *(api.address(self.settings) for api in self.plugin.manifest.apis)]
            ),
            "permission": self.action.permission,
        }

    @cached_property
    def digest(self) -> str:
        return digest(self.terms)

    def allows(self, who: Authority) -> bool:
        return (
            who.admitted
            and who.role in self.roles
            and who.channel in self.channels
            and self.action.permission not in who.revoked
        )


Catalog = dict[str, dict[str, Contract]]
"""Contracts by plugin id and action name."""


class Registry:
    def __init__(
        self, plugins: Sequence[Plugin], off: Collection[str] = (), settings: Mapping[str, dict[str, Any]] | None = None
    ) -> None:
        """`off` holds plugin ids, alone or as `id:role` or `id:channel`. `settings` are by id. Raises OperatorError."""
        _check(plugins, off)
        self.contracts: dict[str, Contract] = {}
        """By digest."""
        for plugin in plugins:
            manifest = plugin.manifest
            roles = sorted(role for role in manifest.roles if f"{manifest.id}:{role}" not in off)
            channels = sorted(channel for channel in manifest.channels if f"{manifest.id}:{channel}" not in off)
            calls, values = Calls(plugin), (settings or {}).get(manifest.id, {})
            for action in manifest.actions if manifest.id not in off else ():
                if not action.requires or values.get(action.requires):
                    contract = Contract(plugin, action, roles, channels, values, calls)
                    self.contracts[contract.digest] = contract

    def catalog(self, who: Authority | None) -> Catalog:
        """What this person may use. Nothing else can be shown to the model, or loaded by name. None is anybody."""
        catalog: Catalog = {}
        for contract in self.contracts.values():
            if who is None or contract.allows(who):
                catalog.setdefault(contract.plugin.manifest.id, {})[contract.action.name] = contract
        return catalog


def load_registry(settings: Settings) -> Registry:
    typefully = {"url": settings.typefully_url, "accounts": settings.typefully_accounts}
    return Registry(BUILT_IN, settings.plugins_off, {"typefully": typefully})


def _check(plugins: Sequence[Plugin], off: Collection[str]) -> None:
    ids = [plugin.manifest.id for plugin in plugins]
    for plugin in plugins:
        id = plugin.manifest.id
        if fault := "another plugin has its id" if ids.count(id) > 1 else next(faults(plugin), None):
            raise OperatorError(f"The plugin {id!r} cannot be used: {fault}.")
    for entry in off:
        id, colon, limit = entry.partition(":")
        if id not in ids or (colon and limit not in (*ROLES, *CHANNELS)):
            raise OperatorError(
                f"SAYSO_PLUGINS_OFF has {entry!r}: write a plugin ({', '.join(ids)}), "
                f"alone or followed by a colon and one of {', '.join((*ROLES, *CHANNELS))}."
            )
