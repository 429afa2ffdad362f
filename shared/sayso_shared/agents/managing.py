"""Adds and lists agents, for the command line and the web. `by` is the admin in the console."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from sayso.plugin import CHANNELS
from sayso_shared.agents.agents import is_askable, is_read, new_token
from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import agents, people, requests
from sayso_shared.errors import PlainError
from sayso_shared.people.people import StoredPerson
from sayso_shared.people.sign_in import hash_secret
from sayso_shared.people.validation import check_name
from sayso_shared.plugin_host.contracts import Authority, Contract
from sayso_shared.plugin_host.registry import Registry

IS_PRESENT = agents.c.removed_at.is_(None)


@dataclass(frozen=True)
class ListedAgent:
    """An agent as its person or an admin sees it."""

    id: int
    name: str
    person: str
    allowed: list[str]
    open_requests: int
    created_at: datetime.datetime
    last_used_at: datetime.datetime | None


@dataclass(frozen=True)
class AddedAgent:
    """A new agent's token, which is stored nowhere, and the actions that its list comes to at present."""

    name: str
    token: str
    writes: list[str]
    reads: list[str]


def add_agent(
    connection: Connection,
    registry: Registry,
    name: str,
    person: StoredPerson,
    allowed: Sequence[str],
    by: int | None = None,
) -> AddedAgent:
    """Add an agent that may ask this person for these plugins and actions, or raise a PlainError."""
    name = check_name(name)
    # The lock keeps a disabling, which removes a person's agents, from missing this one.
    if not connection.scalar(select(people.c.active).where(people.c.id == person.id).with_for_update(read=True)):
        raise PlainError(f"{person.name} is disabled, and so can have no agent.")
    targets = [target for each in allowed for target in re.findall(r"[^\s,]+", each)]
    if not (targets := list(dict.fromkeys(targets))):
        raise PlainError("Name at least one plugin or action that the agent may ask for.")
    actions = {name: contract for target in targets for name, contract in _find(registry, person, target).items()}
    token = new_token()
    adding = insert(agents).values(name=name, person_id=person.id, token_hash=hash_secret(token), allowed=targets)
    if (id := connection.scalar(adding.on_conflict_do_nothing().returning(agents.c.id))) is None:
        raise PlainError(f"An agent is already named {name}; choose another name, or remove that one first.")
    write_audit(connection, "agent.added", person.id, agent_id=id, allowed=" ".join(targets), by=by)
    reads = [action for action, contract in actions.items() if is_read(contract)]
    return AddedAgent(name, token, [action for action in actions if action not in reads], reads)


def list_agents(connection: Connection, *where: ColumnElement[bool]) -> list[ListedAgent]:
    """Return the agents that have not been removed, in the order of their names."""
    waiting = select(func.count()).where(requests.c.agent_id == agents.c.id, requests.c.state == "open")
    columns = agents.c["id", "name", "allowed", "created_at", "last_used_at"]
    query = select(*columns, people.c.name.label("person"), waiting.label("open_requests"))
    query = query.join_from(agents, people, people.c.id == agents.c.person_id).where(IS_PRESENT, *where)
    return [ListedAgent(**row) for row in connection.execute(query.order_by(func.lower(agents.c.name))).mappings()]


def find_named(connection: Connection, name: str) -> ListedAgent:
    """Return the agent of this name, in any letter case, or raise a PlainError."""
    name = check_name(name)
    for agent in list_agents(connection, func.lower(agents.c.name) == func.lower(name)):
        return agent
    raise PlainError(f"No agent is named {name}; `sayso agent list` shows the names.")


def askable_actions(registry: Registry) -> dict[str, Contract]:
    """Return all that some agent could ask for, each under its `PLUGIN.ACTION`."""
    return {
        f"{plugin}.{name}": contract
        for plugin, actions in registry.catalog(None).items()
        for name, contract in actions.items()
        if is_askable(contract)
    }


def _find(registry: Registry, person: StoredPerson, target: str) -> dict[str, Contract]:
    """Return the person's actions that a `PLUGIN` or a `PLUGIN.ACTION` stands for. Raise a PlainError if none."""
    askable = askable_actions(registry)
    of_plugin = [name for name in askable if name.partition(".")[0] == target.partition(".")[0]]
    if not (named := [name for name in of_plugin if target in (name, name.partition(".")[0])]):
        known = of_plugin or sorted({name.partition(".")[0] for name in askable})
        raise PlainError(f"An agent cannot ask for {target!r}; use one of {', '.join(known)}.")
    authorities = [Authority(True, person.role, channel, person.revoked, person.id) for channel in CHANNELS]
    if not (theirs := {name: askable[name] for name in named if any(map(askable[name].allows, authorities))}):
        raise PlainError(f"{person.name} may not use {target}, so their agent could not ask for it; allow that first.")
    return theirs
