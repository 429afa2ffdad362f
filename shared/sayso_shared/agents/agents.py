"""An agent, its token, and the actions that it may ask for."""

import secrets
from dataclasses import dataclass

from sqlalchemy import text

from sayso_shared.db.database import Database
from sayso_shared.people.sign_in import hash_secret
from sayso_shared.plugin_host.contracts import Authority, Catalog, Contract, catalog_of
from sayso_shared.plugin_host.registry import Registry

TOKEN_PREFIX = "sayso_agent_"
IN_SERVICE = """
    SELECT agents.id, agents.name, person_id, allowed, role, revoked,
        ARRAY(SELECT channel FROM chats WHERE person_id = people.id AND address IS NOT NULL) AS channels
    FROM agents JOIN people ON people.id = agents.person_id
    WHERE removed_at IS NULL AND active
"""
BY_TOKEN = text(f"{IN_SERVICE} AND token_hash = :token_hash")
BY_ID = text(f"{IN_SERVICE} AND agents.id = :id")


@dataclass(frozen=True)
class Agent:
    """An agent that has not been removed, with the role, revocations and channels of its person, who is active."""

    id: int
    name: str
    person_id: int
    allowed: list[str]
    role: str
    revoked: list[str]
    channels: list[str]

    def catalog(self, registry: Registry) -> Catalog:
        """Return the actions that are on its list, and that its person may use in one of their chats."""
        chats = [Authority(True, self.role, channel, self.revoked, self.person_id) for channel in self.channels]
        listed = (each for each in registry.contracts.values() if self._lists(each) and is_askable(each))
        return catalog_of(contract for contract in listed if any(map(contract.allows, chats)))

    def _lists(self, contract: Contract) -> bool:
        """Return whether the action is on its list. The SQL function `may_still_ask` applies the same rule later."""
        plugin = contract.plugin.manifest.id
        return plugin in self.allowed or f"{plugin}.{contract.action.name}" in self.allowed


def is_askable(contract: Contract) -> bool:
    """Return whether any agent could ask for the action. A hidden one is only for Sayso's own buttons and timers."""
    return not contract.action.hidden


def is_read(contract: Contract) -> bool:
    """Return whether the action answers at once, with no approval."""
    return contract.action.effect == "read" or (contract.action.is_read_tool and not contract.rules)


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_urlsafe(32)


def authenticate(db: Database, token: str) -> Agent | None:
    """Return the agent that holds this token, or None if there is none in service."""
    return next((Agent(**row) for row in db.run(BY_TOKEN, token_hash=hash_secret(token))), None)


def find_agent(db: Database, id: int) -> Agent | None:
    """Return the agent, or None if it has been removed or its person is disabled."""
    return next((Agent(**row) for row in db.run(BY_ID, id=id)), None)
