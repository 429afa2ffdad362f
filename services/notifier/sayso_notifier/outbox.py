"""The outbox's transitions: a delivery is claimed, its send begins, and it is settled."""

import datetime
import time
from collections.abc import Sequence
from typing import Any, Literal
from uuid import UUID

import psycopg

from sayso_shared.chat.intake import ChannelName
from sayso_shared.chat.messages import Verb
from sayso_shared.db.database import Database, load_sql
from sayso_shared.logs import trace
from sayso_shared.records import record

CLAIM_DELIVERIES = load_sql(__file__, "claim_deliveries")
BEGIN_SENDS = load_sql(__file__, "begin_sends")
SETTLE_DELIVERIES = load_sql(__file__, "settle_deliveries")
# The length of a burst. A claim says when the chat's last so many messages began, so that a channel can pace it.
BURST = 3


@record
class Lease:
    """One worker's hold on one row. It counts for nothing once another worker has claimed that row."""

    chat_id: int
    id: int
    lease_generation: int


@record
class Settlement(Lease):
    """What became of a delivery that was not given up on: it has arrived, or it will be tried again."""

    state: Literal["sent", "pending"]
    unsure: int
    """How many sends may have been shown, this one included."""
    external_id: str | None = None
    """The channel's id for the message that has arrived."""
    retry_in: float = 0
    stalled: bool = False
    """Whether this try met an outage."""
    is_web: bool = False
    """Whether the row keeps its body, and is announced to the web service."""


@record
class Delivery(Lease):
    """A claimed row of the outbox, with all that the notifier needs to know about its chat."""

    # The message.
    message_id: UUID
    verb: Verb
    body: dict[str, Any] | None
    target: str | None
    """The external id of the message to change."""
    copy_id: str | None
    """The external id of a tapped copy, whose buttons are to be cleared unless it is the target."""
    task_ids: list[UUID] | None
    """The reminders that this message rings."""
    unasked: bool
    """Whether Sayso says this of its own accord, as it does a ring or a digest."""
    is_alert: bool
    """Whether it tells an admin of a trouble, or that one has cleared."""
    is_awaited: bool
    """Whether the person is waiting for this message, or for a change to it."""
    is_late: bool
    """Whether it is an edit that comes so late that it must also be sent as a new message."""
    age: datetime.timedelta
    input_revision: int
    """The revision of the input that led to this message, or 0 if none did."""

    # This try.
    tries: int
    unsure: int
    """How many earlier sends may have been shown."""
    sending: bool
    """Whether the claim has recorded that the send begins, in which case it must begin at once."""
    in_outage: bool
    """Whether any waiting message, in any chat, met an outage at its last try."""
    claimed_at: float
    """When the claim began, by `time.monotonic`."""

    # The chat.
    channel: ChannelName
    address: str | None
    """The chat's address in its channel, or None once the chat no longer belongs to the person."""
    thread_id: int | None
    revision: int
    blocked: bool
    untold: bool
    """Whether the person is yet to be told that an earlier message was given up on."""
    burst_began_seconds_ago: float | None
    """How long ago the first of the chat's last BURST messages was sent."""

    @property
    def lease(self) -> Lease:
        return Lease(self.chat_id, self.id, self.lease_generation)

    def sent(self, external_id: str | None, *, is_web: bool = False) -> Settlement:
        """Return the settlement which says that the message has arrived."""
        return Settlement(self.chat_id, self.id, self.lease_generation, "sent", self.unsure, external_id, is_web=is_web)

    def postponed(self, seconds: float = 0, *, unsure: bool = False, stalled: bool = False) -> Settlement:
        """Return the settlement that asks for another try in so many seconds. `unsure` adds one unsure send."""
        all_unsure = self.unsure + 1 if unsure else self.unsure
        return Settlement(
            self.chat_id, self.id, self.lease_generation, "pending", all_unsure, retry_in=seconds, stalled=stalled
        )


def claim_deliveries(
    db: Database, worker: int, room: int, unasked_room: int, lease_seconds: float, free_slots: int = 0
) -> list[Delivery]:
    """Lease the next message of up to `room` chats. `free_slots` is how many sends could begin without waiting."""
    started = time.monotonic()
    try:
        rows = db.run(
            CLAIM_DELIVERIES,
            worker=worker,
            room=room,
            unasked_room=unasked_room,
            lease_seconds=lease_seconds,
            free_slots=free_slots,
            burst=BURST,
        )
    except psycopg.errors.UniqueViolation:  # Another notifier took a different row of one chat in the same instant.
        return []
    return [Delivery(**row, claimed_at=started) for row in rows]


def begin_sends(db: Database, leases: Sequence[Lease]) -> list[bool]:
    """Record that these sends begin now. Return, for each, whether its lease still holds, so that it may."""
    held = {row["id"] for row in db.run(BEGIN_SENDS, leases=list(leases))}
    return [lease.id in held for lease in leases]


def settle_deliveries(db: Database, settlements: Sequence[Settlement]) -> bool:
    """Record how these tries ended, and return whether any row may be due.

    A try whose delivery has passed to another worker is ignored.
    """
    rows = db.run(SETTLE_DELIVERIES, results=list(settlements))
    trace("sent", ((row["chat_id"], row["revision"]) for row in rows))
    return len(rows) < len(settlements) or any(row["is_more_due"] for row in rows)
