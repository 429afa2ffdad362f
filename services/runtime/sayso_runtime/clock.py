"""Notices when the database's clock is set, forward or back."""

import datetime
import time


class ClockWatch:
    """A comparison of the database's clock with the monotonic one, from one reading to the next."""

    def __init__(self) -> None:
        self._origin: datetime.datetime | None = None

    def jump(self, now: datetime.datetime) -> datetime.timedelta:
        """Return how far the clock has been set since the last reading. It is negative if the clock went back."""
        origin = now - datetime.timedelta(seconds=time.monotonic())
        previous, self._origin = self._origin or origin, origin
        return origin - previous
