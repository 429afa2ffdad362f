"""What a proposal binds. The runtime writes it once, and the executor acts on nothing else."""

import datetime
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from sayso.actions import Person
from sayso.digests import canonical


@dataclass(frozen=True)
class Payload:
    terms: dict[str, str]
    """The contract's: plugin, digests, action, operation, effect, destination and permission."""
    content: dict[str, Any]
    person_id: int
    timezone: str
    asked_on: str
    conversation_id: str
    draft_revision: int
    expires_at: str

    @property
    def person(self) -> Person:
        return Person(self.timezone, datetime.date.fromisoformat(self.asked_on))

    def text(self) -> str:
        return canonical(vars(self))


read_payload = TypeAdapter(Payload).validate_json
