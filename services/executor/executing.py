"""Carries out exactly what was approved."""

import datetime
from zoneinfo import ZoneInfo

from sayso.actions import Person, Refused
from sayso.calls import Question, call, content_of, load_target, validate
from sayso.digests import hash_text
from services.executor.attempts import Attempt, Ending
from services.executor.endings import failed_safe, succeeded
from services.executor.writes import Writes
from shared.proposals import read_payload
from shared.registry import Registry

MOST_TRIES = 5


def execute(registry: Registry, attempt: Attempt) -> Ending:
    if attempt.tries > MOST_TRIES:
        return failed_safe(attempt, "kept_failing")
    contract = registry.contracts.get(attempt.contract_digest or "")
    if contract is None or attempt.payload is None or hash_text(attempt.payload) != attempt.payload_hash:
        return failed_safe(attempt, "changed")
    if not attempt.allowed:
        return failed_safe(attempt, "not_allowed")
    payload = read_payload(attempt.payload)
    action = validate(contract.action_class, contract.action, payload.content, person=None)
    # Reading the content back must not alter it, or what runs would not be what was shown.
    if isinstance(action, Question) or content_of(action) != payload.content:
        return failed_safe(attempt, "changed")
    asked_at = datetime.datetime.fromisoformat(payload.asked_at) if payload.asked_at else attempt.created_at
    person = Person(payload.timezone, asked_at.astimezone(ZoneInfo(payload.timezone)))
    writes = Writes(str(attempt.id), payload.timezone)
    offered = {"Person": person, "target": load_target(contract.action_class, payload.target)}
    try:
        receipt = call(
            action,
            contract.action,
            "execute",
            offered | dict.fromkeys(("OwnTodos", "OwnReminders", "TodoEditor"), writes),
        )
    except Refused as refusal:
        return failed_safe(attempt, "refused", str(refusal))
    return succeeded(attempt, contract, person, receipt, writes, registry.catalog(None))
