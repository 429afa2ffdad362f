"""What a message is read against."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Background:
    """The time and the surroundings in which one message is read."""

    now: datetime.datetime
    """When the message was sent, by the person's own clock."""
    has_reminders: bool
    part_of_day: str | None = None
    """The part of the day that was named in an earlier message about the same todo."""
    is_draft: Callable[[str], object] = lambda _: False
    """A test of whether some words name an open draft."""
    is_saved: Callable[[str], bool] = lambda _: False
    """A test of whether some words name an open todo."""

    @property
    def today(self) -> datetime.date:
        return self.now.date()

    def is_todo(self, words: str | None) -> bool:
        """Return whether the words name an open draft or a saved todo."""
        return bool(words and (self.is_draft(words) or self.is_saved(words)))

    def near(self, hour: object) -> "Background":
        """Return the background for correcting a time.

        "Make it 8" keeps 19:00 in the evening, and 05:00 in the morning.
        """
        if self.part_of_day or not isinstance(hour, datetime.time):
            return self
        return replace(self, part_of_day="evening" if hour.hour >= 18 else "waking" if hour.hour < 7 else None)
