"""Telegram as a channel: decides whether and when a message may go, and then hands it to the sender."""

from collections.abc import Callable
from functools import partial

from sayso_notifier.channels.telegram.pacing import Pace
from sayso_notifier.channels.telegram.sending import Sender, retry
from sayso_notifier.giving_up import Undeliverable
from sayso_notifier.outbox import Delivery, Settlement, begin_sends
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database
from sayso_shared.settings.groups import TelegramSettings
from sayso_shared.telegram.client import Telegram

NO_TOKEN_SECONDS = 60


class TelegramChannel:
    """Private chats with the bot. All live notifiers share the rate that Telegram allows."""

    def __init__(self, db: Database, settings: TelegramSettings, count_notifiers: Callable[[], int]) -> None:
        self._settings = settings
        self._count_notifiers = count_notifiers
        self._pace = Pace(settings.telegram_sends_per_second)
        begin_send = Batcher(partial(begin_sends, db), key=lambda lease: lease.id).until_stored
        self._sender = Sender(Telegram(settings), begin_send) if settings.telegram_token else None

    def deliver(self, delivery: Delivery) -> Settlement:
        if delivery.address is None:
            raise Undeliverable("unlinked")
        if delivery.blocked:
            raise Undeliverable("blocked")
        if self._sender is None:  # The token may come back.
            return retry(delivery, NO_TOKEN_SECONDS)
        if wait := self._pace.chat_must_wait(delivery.burst_began_seconds_ago):
            return delivery.postponed(wait)
        # If the claim has recorded the send as begun, it must go at once, even if nobody waits for it.
        self._pace.wait_for_slot(self._count_notifiers(), unasked=not (delivery.is_awaited or delivery.sending))
        return self._sender.deliver(delivery)

    def capacity(self) -> int:
        capacity, rate = self._settings.telegram_concurrency, self._settings.telegram_sends_per_second
        # Under a pace, more than two seconds' worth would only queue here, where nothing can overtake it.
        return min(capacity, int(2 * rate / self._count_notifiers()) + 1) if rate else capacity

    def free_slots(self, wanted: int) -> int:
        return self._pace.free_slots(wanted)
