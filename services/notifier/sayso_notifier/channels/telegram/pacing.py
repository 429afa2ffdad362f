"""Keeps to Telegram's guidance: about one message a second in a chat, and a set number a second overall."""

import time

import gevent

from sayso_notifier.outbox import BURST


class Pace:
    """One notifier's slots to send. A rate of zero turns all pacing off."""

    def __init__(self, sends_per_second: float) -> None:
        self._rate = sends_per_second
        self._next_at = 0.0

    def chat_must_wait(self, burst_began_seconds_ago: float | None) -> float:
        """Return the seconds until a chat may get its next message. It may get BURST of them in as many seconds."""
        # A burst that began in the future was timed by a clock that has since been corrected.
        if not self._rate or burst_began_seconds_ago is None or burst_began_seconds_ago < 0:
            return 0
        return max(BURST - burst_began_seconds_ago, 0)

    def free_slots(self, wanted: int) -> int:
        """Return how many of so many sends could begin now, without waiting for a slot."""
        return int(self._next_at <= time.monotonic()) if self._rate else wanted

    def wait_for_slot(self, notifiers: int, *, unasked: bool) -> None:
        """Wait for a slot in this notifier's equal share of the rate. An unasked message takes only a free slot."""
        if not self._rate:
            return
        while unasked and (wait := self._next_at - time.monotonic()) > 0:
            gevent.sleep(wait)
        now = time.monotonic()
        slot = max(now, self._next_at)
        self._next_at = slot + notifiers / self._rate
        if slot > now:
            gevent.sleep(slot - now)
