"""The adapter for reads and proposals, each of which enters the registry as a contract."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, get_args

from sayso.actions import HERE, Recovery, Trigger
from sayso.manifest import ActionManifest, Manifest
from sayso.stale import StaleEvent
from sayso_shared.people.permissions import to_use
from sayso_shared.plugin_host.adapters.settings import available
from sayso_shared.plugin_host.approval_rules import ApprovalRule
from sayso_shared.plugin_host.checks import WRITERS, class_faults
from sayso_shared.plugin_host.contracts import Contract, RegisteredPlugin

METHODS = {"read": {"answer"}, "proposal": {"resolve", "as_singles", "preview", "execute", "reconcile"}}
"""The methods that an action may define, by its effect."""


class Offer(NamedTuple):
    """An action that a person could ask for in words, if they were allowed to."""

    plugin: str
    action: str
    description: str
    is_installed: bool
    is_batch: bool


def register(
    plugins: Iterable[RegisteredPlugin], off: Collection[str], rules: Sequence[ApprovalRule]
) -> dict[str, Contract]:
    """Return each action's contract by its hash, without the roles and channels that `off` takes from its plugin."""
    contracts = {}
    for plugin in plugins:
        manifest = plugin.manifest
        roles = sorted(role for role in manifest.roles if f"{manifest.id}:{role}" not in off)
        channels = sorted(channel for channel in manifest.channels if f"{manifest.id}:{channel}" not in off)
        for action in available(plugin):
            if action.effect in METHODS:
                contract = Contract(plugin, action, roles, channels, rules)
                contracts[contract.hash] = contract
    return contracts


def offers(plugins: Iterable[RegisteredPlugin]) -> list[Offer]:
    """Return the actions of these plugins that can be asked for in words."""
    return [
        Offer(plugin.manifest.id, action.name, action.description, plugin.is_installed, action.is_batch)
        for plugin in plugins
        for action in available(plugin)
        if action.effect in METHODS and not action.hidden
    ]


def faults(manifest: Manifest, *, is_installed: bool) -> Iterator[str]:
    """Yield each fault in the plugin's reads and proposals."""
    if is_installed and any(action.trigger for action in manifest.actions):
        yield "only built-in plugins can have a trigger"  # Timers fire inside a transaction, which must stay short.
    if is_installed and any(action.is_batch for action in manifest.actions):
        yield "only built-in plugins can define as_singles()"  # Guards must be able to trust whose event they see.
    for event in manifest.stale_on:
        if event not in get_args(StaleEvent):
            yield f"its stale_on has {event!r}, which is not one of {', '.join(get_args(StaleEvent))}"
    if "account" in manifest.stale_on and not manifest.account_schema:
        yield "its stale_on has 'account', but it defines no account"
    for action in manifest.actions:
        if action.effect in METHODS:
            yield from (f"its action {action.name} {fault}" for fault in _action_faults(manifest, action, is_installed))


def _action_faults(manifest: Manifest, action: ActionManifest, is_installed: bool) -> Iterator[str]:
    if action.effect == "read" and set(action.methods) != {"answer"}:
        yield "is a read, so it must define answer() and execute nothing"
    methods = METHODS[action.effect] | (METHODS["read"] if action.is_read_tool else set())
    yield from class_faults(manifest, action, methods, is_installed)
    if action.trigger not in (None, *get_args(Trigger)):
        yield f"names the unknown trigger {action.trigger!r}"
    if action.effect != "proposal":
        return
    if not action.permission:
        yield "needs a permission" + (f": write permission = {to_use(manifest.id)!r}" if is_installed else "")
    yield from (f"needs {method}()" for method in ("preview", "execute") if method not in action.methods)
    if action.destination != HERE and action.recovery not in get_args(Recovery):
        yield f"acts outside Sayso, so it needs a recovery mode: {', '.join(get_args(Recovery))}"
    if action.recovery == "correlation_lookup" and "reconcile" not in action.methods:
        yield "needs reconcile() to look for its marker"
    if action.destination != HERE and not WRITERS.isdisjoint(action.methods.get("execute", ())):
        yield "cannot both act outside Sayso and write a todo, since only one of the two might happen"
