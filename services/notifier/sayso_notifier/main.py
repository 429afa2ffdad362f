"""The notifier worker: claim each chat's next outgoing message, deliver it, record what happened."""

import contextlib
from collections.abc import Sequence
from functools import partial

from sayso_notifier.channels.telegram.pacing import Pace
from sayso_notifier.channels.telegram.sending import Sender, retry
from sayso_notifier.giving_up import Cause, Undeliverable, give_up, tell_of_loss
from sayso_notifier.outbox import Delivery, Settlement, begin_sends, claim_deliveries, settle_deliveries
from sayso_shared.bootstrap import Bootstrap, bootstrap
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import DatabaseUnavailable
from sayso_shared.logs import log
from sayso_shared.settings.groups import TelegramSettings, load
from sayso_shared.telegram.client import Telegram
from sayso_shared.workers.worker import Worker


class Notifier(Worker[Delivery]):
    kind = "notifier"
    table = "outbox"

    def __init__(self, boot: Bootstrap, settings: TelegramSettings) -> None:
        super().__init__(boot.db, boot.doorbells)
        self._settings = settings
        self._pace = Pace(settings.telegram_sends_per_second)
        self._settle = Batcher(self._settle_deliveries, key=lambda result: result.id)
        begin_send = Batcher(partial(begin_sends, self.db), key=lambda lease: lease.id).until_stored
        self._sender = Sender(Telegram(settings), self._wait_for_turn, begin_send) if settings.telegram_token else None

    def claim(self) -> Sequence[Delivery]:
        # Unasked messages get a small share, so that an answer never queues here behind a wave of them.
        unasked_room = self._capacity() // 4 + 1 - sum(not delivery.is_awaited for delivery in self.running.values())
        room = max(self._capacity() - len(self.running), 0)
        free_turns = self._pace.free_turns(room)
        return claim_deliveries(self.db, self.id, room, max(unasked_room, 0), self.lease_seconds, free_turns)

    def is_full(self) -> bool:
        return len(self.running) >= self._capacity()

    def perform(self, job: Delivery) -> None:
        try:
            result = self._deliver(job)
        except Undeliverable as undeliverable:
            self._give_up(job, undeliverable.cause)
        except Exception as error:  # The same row would fail the same way, and hold up its chat.
            log.error("delivery_raised", delivery=job.id, error=error)
            self._give_up(job, "raised")
        else:
            if job.untold and result.state == "sent":
                with contextlib.suppress(DatabaseUnavailable):  # The next message will tell.
                    tell_of_loss(self.db, job.chat_id)
            self._settle.until_stored(result)

    def _capacity(self) -> int:
        """Under a pace, more than two seconds' worth would only queue here, where nothing can overtake it."""
        capacity, rate = self._settings.telegram_concurrency, self._settings.telegram_sends_per_second
        return min(capacity, int(2 * rate / self.workers) + 1 if rate else capacity)

    def _deliver(self, delivery: Delivery) -> Settlement:
        if delivery.channel == "web":
            return delivery.result("sent", external_id=str(delivery.message_id), is_web=True)
        if delivery.address is None or delivery.blocked:
            raise Undeliverable("blocked" if delivery.address else "unlinked")
        if self._sender is None:  # The token may come back.
            return retry(delivery, 60)
        if wait := self._pace.chat_must_wait(delivery.burst_began_seconds_ago):
            return delivery.result("pending", retry_in=wait)
        return self._sender.deliver(delivery)

    def _wait_for_turn(self, delivery: Delivery) -> None:
        # A send that the claim has recorded as begun takes the turn that was free then, and yields it to nobody.
        self._pace.wait_for_turn(self.workers, unasked=not (delivery.is_awaited or delivery.sending))

    def _give_up(self, delivery: Delivery, cause: Cause) -> None:
        give_up(self.db, delivery, cause)
        self.wake()

    def _settle_deliveries(self, results: Sequence[Settlement]) -> list[None]:
        settled = settle_deliveries(self.db, results)
        self.wake()  # Each of these chats may have another message waiting.
        return settled


def main() -> None:
    Notifier(bootstrap("notifier"), load(TelegramSettings)).run()
