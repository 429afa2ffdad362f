"""What a model is offered on a person's behalf. It is worked out once for everybody who may use the same actions."""

from dataclasses import dataclass
from functools import lru_cache

from sayso_runtime.model.context.sights import readable_sources
from sayso_shared.chat.menu import list_commands
from sayso_shared.plugin_host.adapters.actions import Offer
from sayso_shared.plugin_host.contracts import Authority, Catalog, Contract, catalog_of, contracts_in, is_of_use
from sayso_shared.plugin_host.registry import Registry


@dataclass(frozen=True)
class Offered:
    """All that a turn's two calls need to know of a person's catalog. Turns share it, so none may change it."""

    catalog: Catalog
    """The person's catalog, without its hidden actions."""
    withheld: tuple[Offer, ...]
    readable: frozenset[str]
    """The sources whose messages the model may read."""
    commands: tuple[str, ...]
    has_batch: bool


def offered_to(who: Authority, registry: Registry) -> Offered:
    """Return what a model is offered for this person."""
    allowed = tuple(contracts_in(registry.catalog(who)))
    return _offered(allowed, registry, who.is_alone)


@lru_cache(maxsize=256)  # Any change of plugins makes new contracts, so no entry goes stale.
def _offered(contracts: tuple[Contract, ...], registry: Registry, is_alone: bool) -> Offered:
    visible = [contract for contract in contracts if not contract.action.hidden]
    allowed, catalog = catalog_of(contracts), catalog_of(visible)
    return Offered(
        catalog,
        withheld=tuple(each for each in registry.withheld_from(catalog) if is_of_use(each.plugin, is_alone=is_alone)),
        readable=readable_sources(allowed),
        commands=tuple(list_commands(allowed)),
        has_batch=any(contract.action.is_batch for contract in visible),
    )
