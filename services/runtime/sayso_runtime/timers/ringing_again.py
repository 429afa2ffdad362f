"""Works out when an important reminder rings again, which it does until it is answered."""

import datetime
from typing import NamedTuple, Self

from sayso.marks import MOST_RINGS_AGAIN, RING_AGAIN_MINUTES
from sayso.todos import Todo

PAUSE = datetime.timedelta(minutes=RING_AGAIN_MINUTES)


class Again(NamedTuple):
    """An alarm's plan to ring again, by the names of its columns. With no values, it has none."""

    again_at: datetime.datetime | None = None
    agains_left: int = 0
    rang_revision: int | None = None

    @classmethod
    def after_first_ring(cls, todo: Todo, now: datetime.datetime) -> Self:
        """Return the plan of a reminder whose time has just come, or whose snooze has just ended."""
        return cls(now + PAUSE, MOST_RINGS_AGAIN, todo.revision) if todo.important else cls()

    def after_ring(self, now: datetime.datetime) -> Self:
        """Return what is left of the plan once the reminder has rung again."""
        left = self.agains_left - 1
        return self._replace(again_at=now + PAUSE, agains_left=left) if left else type(self)()

    def unless_answered(self, todo: Todo) -> Self:
        """Return this plan, or none if the ring has since been done, or its reminder changed.

        A snooze ends the plan as it is stored. One that is still running was for an earlier ring, and is no answer.
        """
        is_open = todo.rang_on and not todo.done and todo.revision == self.rang_revision
        return self if is_open else type(self)()

    def is_due(self, now: datetime.datetime) -> bool:
        return self.again_at is not None and self.again_at <= now
