"""An attempt's transitions: it is claimed, perhaps marked as dispatched, and finished."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

from sayso.account_writes import AccountWrites
from sayso_executor.stored_writes import StoredWrite
from sayso_shared.chat.replies import STORE_REPLIES, Replies
from sayso_shared.db.database import Database, load_sql
from sayso_shared.records import record

CLAIM_ATTEMPTS = load_sql(__file__, "claim_attempts")
MARK_DISPATCHED = load_sql(__file__, "mark_dispatched")
FINISH_ATTEMPTS = load_sql(__file__, "finish_attempts", store_replies=STORE_REPLIES)

State = Literal["executing", "succeeded", "failed_safe", "outcome_unknown"]
Verdict = Literal[
    "finished",
    "lease_lost",
    "not_allowed",
    "changed",
    "collision",
    "conflict",
    "not_approved",
    "not_theirs",
    "other_clock",
    "list_changed",
    "not_announced",
    "list_gone",
    "already_done",
    "too_many_files",
    "too_many_requests",
    "no_receiver",
]
"""What Postgres says to an ending: that it is stored, or why it is not."""


@record
class ClaimedAttempt:
    """An attempt that this worker has leased. Its proposal's fields are None if retention has removed that."""

    id: UUID
    lease_generation: int
    tries: int
    state: State
    is_outside: bool
    dispatched_at: datetime.datetime | None
    finished_at: datetime.datetime | None
    proposal_id: UUID
    payload_hash: str
    person_id: int
    chat_id: int
    revision: int
    paused: list[str]
    message_id: UUID | None
    plugin: str
    action: str | None
    created_at: datetime.datetime
    now: datetime.datetime
    draft_id: UUID | None
    payload: str | None
    contract_digest: str | None
    preview_hash: str | None
    preview: dict[str, Any] | None
    goes_on: bool | None
    """Whether the proposal is a step of an errand that has more to do."""
    allowed: bool
    request_id: UUID | None = None
    """The request that the person has accepted, if the proposal is their copy of one."""


@dataclass(kw_only=True)
class RepliesWithResult(Replies):
    """The replies of an attempt that answers a request, with what an agent that made the request is told.

    The result travels with them because Postgres writes each new todo's number into them.
    """

    result: dict[str, Any]


@record
class Ending:
    """What a claim of an attempt stores: its outcome and the reply, or only when it is due again."""

    id: UUID
    lease_generation: int
    proposal_id: UUID
    person_id: int
    payload_hash: str
    chat_id: int
    revision: int
    state: State
    receipt: dict[str, str]
    """The ids and codes that are kept with the attempt. It holds none of the person's words."""
    replies: Replies
    dispatched: bool = True
    """Whether a dispatch mark stays. False clears it, because provably nothing changed."""
    due_in: float | None = None
    """The seconds until the next try or lookup, if there is one."""
    writes: list[StoredWrite] | None = None
    reopened: dict[str, Any] | None = None
    """The id of the draft that is the person's again, and the message that now stands for it."""
    instead: Replies | None = None
    """Set if an errand is to go on. If newer input has come, it stops, and the person gets these replies too."""
    is_reported: bool = False
    """Whether its replies are RepliesWithResult."""
    account_writes: AccountWrites | None = None
    """The person's new settings and files. An ending that has them is stored by `finish_with_account_writes`."""


def claim_attempts(
    db: Database, worker: int, inside_room: int, outside_room: int, lease_seconds: float
) -> list[ClaimedAttempt]:
    """Lease the attempts that are due, as many of each kind as there is room for."""
    return [
        ClaimedAttempt(**row)
        for row in db.run(
            CLAIM_ATTEMPTS,
            worker=worker,
            inside_room=inside_room,
            outside_room=outside_room,
            lease_seconds=lease_seconds,
        )
    ]


def mark_dispatched(db: Database, attempt: ClaimedAttempt) -> bool:
    """Commit the dispatch mark, and return whether the effect may be sent.

    This is off the journey's path, so it is not batched.
    """
    return bool(db.run(MARK_DISPATCHED, id=attempt.id, lease_generation=attempt.lease_generation))


def finish_attempts(db: Database, endings: Sequence[Ending]) -> list[Verdict]:
    """Store the endings, and return a verdict for each. Any but "finished" means that nothing was written."""
    verdicts = {row["id"]: row["verdict"] for row in db.run(FINISH_ATTEMPTS, endings=list(endings))}
    return [verdicts.get(ending.id, "lease_lost") for ending in endings]
