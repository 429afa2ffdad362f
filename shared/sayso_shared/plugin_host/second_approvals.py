"""Works out whether an approval rule covers a proposal, which can depend on its items and on what it changes."""

from collections.abc import Sequence
from typing import Any

from sayso.calls import Prepared
from sayso_shared.people.permissions import TO_ADD_REMINDER, TO_ADD_TODO
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.singles import BoundSingle

TIMING = "time", "later_times", "repeat"


def needs_second_approval(contract: Contract, prepared: Prepared, singles: Sequence[BoundSingle]) -> bool:
    """Return whether a rule covers the proposal, or any item of it."""
    return bool(contract.rules or any(own.rules for _, own in singles) or find_ruled_permissions(contract, prepared))


def find_ruled_permissions(contract: Contract, prepared: Prepared) -> list[str]:
    """Return the permissions that a rule covers, among those that this edit needs besides its action's own.

    To give a todo a time makes a reminder, and to bring one back adds it. A proposal that does so names the permission,
    which puts it under the rule. Without that, the SQL function `may_also` refuses its write.
    """
    ruled = {permission for rule in contract.all_rules for permission in rule.permissions}
    return sorted(ruled & _find_further_permissions(contract, prepared)) if ruled else []


def _find_further_permissions(contract: Contract, prepared: Prepared) -> set[str]:
    target = prepared.target
    match contract.plugin.manifest.id, contract.action.name:
        case "agenda" | "lists", "propose_restore":
            return {TO_ADD_REMINDER if todo["time"] or todo["repeat"] else TO_ADD_TODO for todo in target["todos"]}
        case "agenda", "propose_change":
            changes = [(todo, prepared.content) for todo in target.get("todos", [target])]
        case "agenda", "propose_undo":
            changes = list(zip(target["todos"], target["were"], strict=True))
        case _:
            changes = []
    return {TO_ADD_REMINDER for before, after in changes if _gains_timing(before, after)}


def _gains_timing(before: dict[str, Any], after: dict[str, Any]) -> bool:
    return any(after.get(name) and not before.get(name) for name in TIMING)
