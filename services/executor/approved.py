"""What an attempt is to do, read back from its proposal."""

import datetime
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sayso import actions
from sayso.calls import Context, Prepared
from sayso.digests import hash_text
from sayso.hooks import Event
from services.executor.attempts import Attempt
from shared.proposals import read_payload
from shared.registry import Contract, Registry


@dataclass(frozen=True)
class Approved:
    registry: Registry
    contract: Contract
    prepared: Prepared
    context: Context

    def event(self, state: str = "") -> Event:
        return Event(self.contract.plugin.manifest.id, self.contract.action.name, self.prepared.content, state)


def read_approved(registry: Registry, attempt: Attempt) -> Approved | None:
    """None if the plugin, its policy or the payload is no longer what the person approved."""
    contract = registry.contracts.get(attempt.contract_digest or "")
    if contract is None or attempt.payload is None or hash_text(attempt.payload) != attempt.payload_hash:
        return None
    payload = read_payload(attempt.payload)
    asked_at = datetime.datetime.fromisoformat(payload.asked_at) if payload.asked_at else attempt.created_at
    person = actions.Person(payload.timezone, asked_at.astimezone(ZoneInfo(payload.timezone)))
    context = Context(person, contract.plugin.settings, attempt=actions.Attempt(str(attempt.id), attempt.created_at))
    return Approved(registry, contract, Prepared(payload.content, payload.target), context)
