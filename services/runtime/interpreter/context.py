"""What a message is read against."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True)
class Context:
    now: datetime.datetime
    """When it was sent, by the person's own clock."""
    has_reminders: bool
    has_agenda: bool
    part_of_day: str | None = None
    """Named in an earlier message about the same todo."""

    @property
    def today(self) -> datetime.date:
        return self.now.date()
