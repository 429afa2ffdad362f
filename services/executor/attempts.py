"""An attempt's two transitions: it is claimed, and it is finished."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from shared.database import Database, load_sql
from shared.messages import Message, Outgoing, Presentation

CLAIM_ATTEMPTS = load_sql(__file__, "claim_attempts")
FINISH_ATTEMPTS = load_sql(__file__, "finish_attempts")

Verdict = Literal["finished", "not_allowed", "collision", "lease_lost"]


@dataclass(frozen=True)
class Attempt:
    """The proposal's parts are None if retention has taken it."""

    id: UUID
    lease_generation: int
    tries: int
    proposal_id: UUID
    payload_hash: str
    person_id: int
    message_id: UUID
    draft_id: UUID | None
    version: int | None
    payload: str | None
    contract_digest: str | None
    allowed: bool


@dataclass(frozen=True)
class NewTask:
    description: str
    date: datetime.date
    timezone: str
    proposal_version: int | None


@dataclass(frozen=True)
class Ending:
    id: UUID
    lease_generation: int
    proposal_id: UUID
    person_id: int
    payload_hash: str
    state: Literal["succeeded", "failed_safe"]
    receipt: dict[str, str]
    """Ids and codes only."""
    task: NewTask | None
    messages: list[Outgoing]
    late_message: Message
    presentations: list[Presentation]


def claim_attempts(db: Database, worker: int, room: int, lease_seconds: float) -> list[Attempt]:
    return [Attempt(**row) for row in db.run(CLAIM_ATTEMPTS, worker=worker, room=room, lease_seconds=lease_seconds)]


def finish_attempts(db: Database, endings: Sequence[Ending]) -> list[Verdict]:
    """Any verdict but "finished" means that nothing was written."""
    verdicts = {row["id"]: row["verdict"] for row in db.run(FINISH_ATTEMPTS, endings=list(endings))}
    return [verdicts.get(ending.id, "lease_lost") for ending in endings]
