"""Carries out exactly what was approved."""

import datetime
from dataclasses import dataclass

from sayso.calls import Question, call, validate
from sayso.digests import hash_text
from services.executor.attempts import Attempt, Ending, NewTask
from services.executor.endings import failed_safe, succeeded
from shared.payloads import read_payload
from shared.registry import Registry

MOST_TRIES = 5


@dataclass
class TodoWriter:
    """The executor's `OwnTodos`. It only notes the task, which is written in the statement that ends the attempt."""

    attempt: Attempt
    timezone: str
    task: NewTask | None = None

    def create(self, description: str, date: datetime.date) -> str:
        if self.task:
            raise RuntimeError("One proposal makes one todo.")
        self.task = NewTask(description, date, self.timezone, self.attempt.version)
        return str(self.attempt.id)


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
    if isinstance(action, Question) or action.model_dump(mode="json", exclude_none=True) != payload.content:
        return failed_safe(attempt, "changed")
    todos = TodoWriter(attempt, payload.timezone)
    receipt = call(action, contract.action, "execute", {"Person": payload.person, "OwnTodos": todos})
    return succeeded(attempt, contract.action.success, receipt, todos.task)
