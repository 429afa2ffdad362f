"""Delivers messages to the web chat."""

import sys

from sayso_notifier.outbox import Delivery, Settlement


class WebChannel:
    """The web chat, which reads its messages from the outbox. Settling a row delivers it, so there are no limits."""

    def deliver(self, delivery: Delivery) -> Settlement:
        return delivery.sent(str(delivery.message_id), is_web=True)

    def capacity(self) -> int:
        return sys.maxsize

    def free_slots(self, wanted: int) -> int:
        return wanted
