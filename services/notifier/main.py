"""The notifier worker: claim each chat's next outgoing message, deliver it, record what happened."""

from collections.abc import Sequence

from services.notifier.outbox import Delivery, Result, claim_deliveries, settle_deliveries
from services.notifier.pacing import Pace
from services.notifier.sending import Sender, drop
from shared.batching import Batcher
from shared.logs import log
from shared.settings import TelegramSettings, load
from shared.telegram.client import Telegram
from shared.wiring import Wiring, wire
from shared.worker import Worker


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
        return claim_deliveries(self.db, self.id, max(self._room(), 0), self.lease_seconds)

    def is_full(self) -> bool:
        return self._room() <= 0

    def perform(self, job: Delivery) -> None:
        try:
            result = self._deliver(job)
        except Exception as error:  # The same row would fail the same way, and hold up its chat.
            log.error("delivery_raised", delivery=job.id, error=error)
            result = drop(job, "raised")
        self._settle.until_stored(result)

    def _room(self) -> int:
        """Under a pace, more than a few seconds' worth would only queue here, where nothing can overtake it."""
        capacity, rate = self._settings.telegram_concurrency, self._settings.telegram_sends_per_second
        return min(capacity, int(3 * rate / self.workers) + 1 if rate else capacity) - len(self.running)

    def _deliver(self, delivery: Delivery) -> Result:
        if delivery.channel == "web":
            return delivery.result("sent", external_id=str(delivery.message_id), is_web=True)
        if delivery.address is None or delivery.blocked:
            return delivery.result("dropped")
        if delivery.is_old and delivery.tries > 1:
            return drop(delivery, "undeliverable_for_a_day")
        if self._sender is None:  # The token may come back.
            return delivery.result("pending", retry_in=60)
        self._pace.wait(delivery.burst_began_seconds_ago, self.workers)
        return self._sender.deliver(delivery)

    def _settle_deliveries(self, results: Sequence[Result]) -> list[None]:
        settled = settle_deliveries(self.db, results)
        self.wake()  # Each of these chats may have another message waiting.
        return settled


def main() -> None:
    Notifier(wire("notifier"), load(TelegramSettings)).run()
