"""The channels that a message can leave by, and the one interface through which the notifier uses them."""

from collections.abc import Callable
from typing import Protocol

from sayso_notifier.channels.telegram.channel import TelegramChannel
from sayso_notifier.channels.web import WebChannel
from sayso_notifier.outbox import Delivery, Settlement
from sayso_shared.chat.intake import ChannelName
from sayso_shared.db.database import Database
from sayso_shared.settings.groups import TelegramSettings, load


class Channel(Protocol):
    """A way to reach a person. One claim serves every channel, so the notifier keeps to the lowest of their limits."""

    def deliver(self, delivery: Delivery) -> Settlement:
        """Make one try, and return how it ended. Raise Undeliverable if the message must be given up on."""

    def capacity(self) -> int:
        """Return how many deliveries this notifier may have under way at once."""

    def free_slots(self, wanted: int) -> int:
        """Return how many of so many sends could begin now, without waiting."""


def open_channels(db: Database, count_notifiers: Callable[[], int]) -> dict[ChannelName, Channel]:
    """Return every channel, under the name that its chats have in `chats.channel`."""
    return {"telegram_private": TelegramChannel(db, load(TelegramSettings), count_notifiers), "web": WebChannel()}
