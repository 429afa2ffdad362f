"""The notifier worker: claim each chat's next outgoing message, deliver it, record what happened."""

import time
from collections.abc import Sequence

import gevent

from services.notifier.outbox import Delivery, Result, claim_deliveries, settle_deliveries
from services.notifier.pacing import Pace
from services.notifier.sending import Sender, drop, retry
from shared.batching import Batcher
from shared.logs import log
from shared.settings import TelegramSettings, load
from shared.telegram.client import Telegram
from shared.wiring import Wiring, wire
from shared.worker import FROZEN_SECONDS, Worker


class Notifier(Worker[Delivery]):
    kind = "notifier"
    table = "outbox"

    def __init__(self, wiring: Wiring, settings: TelegramSettings) -> None:
        super().__init__(wiring.db, wiring.doorbells)
        self._sender = Sender(Telegram(settings)) if settings.telegram_token else None
        self._settings = settings
        self._pace = Pace(settings.telegram_sends_per_second)
        self._settle = Batcher(self._settle_deliveries, key=lambda result: result.id)

    def claim(self) -> Sequence[Delivery]:
        # Unasked messages get a small share, so that an answer never queues here behind a wave of them.
        unasked_room = self._capacity() // 4 + 1 - sum(delivery.unasked for delivery in self.running.values())
        room = self._capacity() - len(self.running)
        return claim_deliveries(self.db, self.id, max(room, 0), max(unasked_room, 0), self.lease_seconds)

    def is_full(self) -> bool:
        return len(self.running) >= self._capacity()

    def perform(self, job: Delivery) -> None:
        try:
            result = self._deliver(job)
        except gevent.GreenletExit:  # Asked to stop, which is no reason to count this send as unsure.
            result = job.result("pending")
        except Exception as error:  # The same row would fail the same way, and hold up its chat.
            log.error("delivery_raised", delivery=job.id, error=error)
            result = drop(job, "raised")
        self._settle.until_stored(result)

    def _capacity(self) -> int:
        """Under a pace, more than two seconds' worth would only queue here, where nothing can overtake it."""
        capacity, rate = self._settings.telegram_concurrency, self._settings.telegram_sends_per_second
        return min(capacity, int(2 * rate / self.workers) + 1 if rate else capacity)

    def _deliver(self, delivery: Delivery) -> Result:
        if delivery.channel == "web":
            return delivery.result("sent", external_id=str(delivery.message_id), is_web=True)
        if delivery.address is None or delivery.blocked:
            return delivery.result("dropped")
        if self._sender is None:  # The token may come back.
            return retry(delivery, 60)
        if wait := self._pace.chat_must_wait(delivery.burst_began_seconds_ago):
            return delivery.result("pending", retry_in=wait)
        self._pace.wait_for_turn(self.workers, unasked=delivery.unasked)
        if time.monotonic() - delivery.claimed_at > FROZEN_SECONDS - 3:  # Another notifier may have sent it by now.
            return delivery.result("pending")
        return self._sender.deliver(delivery)

    def _settle_deliveries(self, results: Sequence[Result]) -> list[None]:
        settled = settle_deliveries(self.db, results)
        self.wake()  # Each of these chats may have another message waiting.
        return settled


def main() -> None:
    Notifier(wire("notifier"), load(TelegramSettings)).run()
