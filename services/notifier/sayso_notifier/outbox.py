"""The outbox's transitions: a delivery is claimed, its send begins, and it is settled."""

import datetime
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

import psycopg

from sayso_notifier.channels.telegram.pacing import BURST
from sayso_shared.chat.messages import Verb
from sayso_shared.db.database import Database, load_sql
from sayso_shared.logs import trace

CLAIM_DELIVERIES = load_sql(__file__, "claim_deliveries")
BEGIN_SENDS = load_sql(__file__, "begin_sends")
SETTLE_DELIVERIES = load_sql(__file__, "settle_deliveries")


@dataclass(frozen=True)
class Lease:
    """One worker's hold on one row. It counts for nothing once another worker has claimed that row."""

    chat_id: int
    id: int
    lease_generation: int


@dataclass(frozen=True)
class Settlement(Lease):
    """What became of a delivery that was not given up on: it has arrived, or it will be tried again."""

    state: Literal["sent", "pending"]
    unsure: int
    external_id: str | None = None
    retry_in: float = 0
    stalled: bool = False
    is_web: bool = False


@dataclass(frozen=True)
class Delivery(Lease):
    """A claimed row of the outbox, with all that the notifier needs to know about its chat."""

    tries: int
    unsure: int
    """How many earlier sends may have been shown."""
    sending: bool
    """Whether the claim has recorded that the send begins, in which case it must begin at once."""
    in_outage: bool
    """Whether any waiting message, in any chat, met an outage at its last try."""
    message_id: UUID
    verb: Verb
    body: dict[str, Any] | None
    task_ids: list[UUID] | None
    """The reminders that this message rings."""
    unasked: bool
    is_awaited: bool
    """Whether this message is an answer, or one waits behind it."""
    is_late: bool
    age: datetime.timedelta
    channel: str
    address: str | None
    """None once the chat no longer belongs to the person."""
    thread_id: int | None
    blocked: bool
    untold: bool
    """Whether the person is yet to be told that an earlier message was given up on."""
    revision: int
    target: str | None
    """The external id of the message to change."""
    copy_id: str | None
    """The external id of a tapped copy, whose buttons are to be cleared unless it is the target."""
    burst_began_seconds_ago: float | None
    claimed_at: float
    """By `time.monotonic`."""

    @property
    def lease(self) -> Lease:
        return Lease(self.chat_id, self.id, self.lease_generation)

    def result(self, state: Literal["sent", "pending"], *, unsure: bool = False, **details: Any) -> Settlement:
        return Settlement(self.chat_id, self.id, self.lease_generation, state, self.unsure + unsure, **details)


def claim_deliveries(
    db: Database, worker: int, room: int, unasked_room: int, lease_seconds: float, free_turns: int = 0
) -> list[Delivery]:
    """Leases the next message of up to `room` chats. `free_turns` is how many sends could begin without waiting."""
    started = time.monotonic()
    try:
        rows = db.run(
            CLAIM_DELIVERIES,
            worker=worker,
            room=room,
            unasked_room=unasked_room,
            lease_seconds=lease_seconds,
            free_turns=free_turns,
            burst=BURST,
        )
    except psycopg.errors.UniqueViolation:  # Another notifier took a different row of one chat in the same instant.
        return []
    return [Delivery(**row, claimed_at=started) for row in rows]


def begin_sends(db: Database, leases: Sequence[Lease]) -> list[bool]:
    """Records that these sends begin now. Returns, for each, whether its lease still holds, so that it may."""
    held = {row["id"] for row in db.run(BEGIN_SENDS, leases=list(leases))}
    return [lease.id in held for lease in leases]


def settle_deliveries(db: Database, results: Sequence[Settlement]) -> list[None]:
    """A result whose delivery has passed to another worker is ignored: that worker now owns the outcome."""
    trace("sent", ((row["chat_id"], row["revision"]) for row in db.run(SETTLE_DELIVERIES, results=list(results))))
    return [None] * len(results)
