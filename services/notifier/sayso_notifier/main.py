"""The notifier worker: claims each chat's next outgoing message, has its channel deliver it, and records the result."""

import contextlib
from collections.abc import Sequence

from sayso_notifier.alerting import watch_troubles
from sayso_notifier.channels import open_channels
from sayso_notifier.giving_up import Cause, Undeliverable, give_up, tell_of_loss
from sayso_notifier.outbox import Delivery, Settlement, claim_deliveries, settle_deliveries
from sayso_shared.bootstrap import Bootstrap
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import DatabaseUnavailable
from sayso_shared.logs import correlation_id, log
from sayso_shared.workers.celery_tasks import Result
from sayso_shared.workers.loops import keep_running
from sayso_shared.workers.worker import Worker


class Notifier(Worker[Delivery]):
    """The worker that empties the outbox."""

    kind = "notifier"
    table = "outbox"
    job_name = "delivery"

    def __init__(self, boot: Bootstrap) -> None:
        super().__init__(boot.db, boot.doorbells)
        self._channels = open_channels(self.db, count_notifiers=lambda: self.workers)
        self._settle = Batcher(self._settle_deliveries, key=lambda settlement: settlement.id)
        self._claims_begun = 0

    def claim(self) -> Sequence[Delivery]:
        self._claims_begun += 1
        capacity = self._capacity()
        room = max(capacity - len(self.running), 0)
        # Unasked messages get a small share, so that an awaited reply never queues here behind a wave of them.
        unasked_room = max(capacity // 4 + 1 - sum(not delivery.is_awaited for delivery in self.running.values()), 0)
        free_slots = min(channel.free_slots(room) for channel in self._channels.values())
        return claim_deliveries(self.db, self.id, room, unasked_room, self.lease_seconds, free_slots)

    def is_full(self) -> bool:
        return len(self.running) >= self._capacity()

    def perform(self, job: Delivery) -> Result:
        """Have the chat's channel deliver the message, and then record how that went or give the message up."""
        try:
            settlement = self._channels[job.channel].deliver(job)
        except Undeliverable as undeliverable:
            return self._give_up(job, undeliverable.cause)
        except Exception as error:  # The same row would fail the same way, and hold up its chat.
            log.error("delivery_raised", delivery=job.id, error=error)
            return self._give_up(job, "raised")
        if job.untold and settlement.state == "sent":
            with contextlib.suppress(DatabaseUnavailable):  # The notice stays owed, for the next message.
                tell_of_loss(self.db, job.chat_id)
        self._settle.until_stored(settlement)
        if settlement.state == "sent":
            return Result("sent")
        if settlement.stalled or settlement.unsure > job.unsure:
            return Result("will_retry", failed=True)
        return Result("postponed")

    def correlation_id(self, job: Delivery) -> str:
        return correlation_id(job.chat_id, job.input_revision)

    def _capacity(self) -> int:
        return min(channel.capacity() for channel in self._channels.values())

    def _give_up(self, delivery: Delivery, cause: Cause) -> Result:
        give_up(self.db, delivery, cause)
        self.wake()
        return Result(cause, failed=True)

    def _settle_deliveries(self, settlements: Sequence[Settlement]) -> list[None]:
        claims_before = self._claims_begun
        is_more_due = settle_deliveries(self.db, settlements)
        # A message that was queued meanwhile has a doorbell of its own. But if a claim has already answered that, here
        # or in another notifier, it has passed over these chats, which were still leased.
        if is_more_due or self._claims_begun != claims_before or self.workers > 1:
            self.wake()
        return [None] * len(settlements)


def main(boot: Bootstrap) -> None:
    notifier = Notifier(boot)
    keep_running("alerts", watch_troubles(boot.db, boot.settings, notifier.wake).run)
    notifier.run()
