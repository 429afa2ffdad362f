"""Holds each item of a batch to the rules that it would meet alone: those of the action that would make it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sayso.actions import Person, Single
from sayso.calls import Context, Prepared
from sayso.errors import Refused
from sayso.hooks import Event
from sayso_shared.plugin_host.contracts import Catalog, Contract

if TYPE_CHECKING:
    from sayso_shared.plugin_host.hosting import Hosting


class ItemRefused(Refused):
    """Raised when one item keeps its whole batch from going ahead."""

    def __init__(self, single: Single, reason: str) -> None:
        super().__init__(f"Item {single.number}: {reason}")
        self.about = single.about


class BoundSingle(NamedTuple):
    """An item of a batch, with the contract that it would be under alone."""

    single: Single
    contract: Contract


def bind_singles(contract: Contract, prepared: Prepared, person: Person, catalog: Catalog) -> list[BoundSingle]:
    """Return the singles of a batch, or none for any other proposal. Raise ItemRefused if the catalog lacks one."""
    if not contract.action.is_batch:
        return []
    bound, context = [], Context(person, contract.plugin.settings)
    for single in contract.plugin.calls.as_singles(contract.action.name, prepared, context, {}):
        if not (own := catalog.get(single.plugin, {}).get(single.action)):
            why = f"A {single.plugin} is turned off here, or you are not allowed one. An admin can change this."
            raise ItemRefused(single, why)
        bound.append(BoundSingle(single, own))
    return bound


def guard_singles(hosting: "Hosting", person: Person, singles: Sequence[BoundSingle]) -> None:
    """Ask the guards about each single, and raise ItemRefused for the first that one refuses."""
    for single, _ in singles:
        if single.input is None:
            continue
        try:
            hosting.guard(person, Event(single.plugin, single.action, single.input))
        except Refused as veto:
            raise ItemRefused(single, str(veto)) from None
