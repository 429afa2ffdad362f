"""An attempt's two transitions: it is claimed, and it is finished."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

from sayso.todos import Todo
from services.executor.writes import Edit
from shared.database import Database, load_sql
from shared.speech import STORE_SPEECH, Speech

CLAIM_ATTEMPTS = load_sql(__file__, "claim_attempts")
FINISH_ATTEMPTS = load_sql(__file__, "finish_attempts", store_speech=STORE_SPEECH)

State = Literal["succeeded", "failed_safe"]
Verdict = Literal["finished", "not_allowed", "collision", "conflict", "lease_lost"]


@dataclass(frozen=True)
class Attempt:
    """The proposal's parts are None if retention has taken it."""

    id: UUID
    lease_generation: int
    tries: int
    proposal_id: UUID
    payload_hash: str
    person_id: int
    message_id: UUID | None
    created_at: datetime.datetime
    now: datetime.datetime
    draft_id: UUID | None
    version: int | None
    payload: str | None
    contract_digest: str | None
    allowed: bool


@dataclass(frozen=True)
class Ending:
    id: UUID
    lease_generation: int
    proposal_id: UUID
    person_id: int
    payload_hash: str
    version: int | None
    state: State
    receipt: dict[str, str]
    """Ids and codes only."""
    speech: Speech
    task: Todo | None = None
    edit: Edit | None = None
    reopened: dict[str, Any] | None = None
    """The draft's id, and the message that now stands for it."""


def claim_attempts(db: Database, worker: int, room: int, lease_seconds: float) -> list[Attempt]:
    return [Attempt(**row) for row in db.run(CLAIM_ATTEMPTS, worker=worker, room=room, lease_seconds=lease_seconds)]


def finish_attempts(db: Database, endings: Sequence[Ending]) -> list[Verdict]:
    """Any verdict but "finished" means that nothing was written."""
    verdicts = {row["id"]: row["verdict"] for row in db.run(FINISH_ATTEMPTS, endings=list(endings))}
    return [verdicts.get(ending.id, "lease_lost") for ending in endings]
