"""What a hand-over binds, and how its sender and its receiver are shown it."""

import datetime
from dataclasses import dataclass, replace

from sayso import Teammate, Todo, describe_mark


@dataclass(frozen=True)
class HandOver:
    """The target of both the sender's proposal and the receiver's."""

    sender: Teammate
    receiver: Teammate
    todo: Todo
    """The todo as the sender has it or, with no id, as they have described it."""
    is_on_a_list: bool = False
    """Whether it leaves one of the sender's lists, whose name the receiver is not to learn."""

    def as_received(self, timezone: str, now: datetime.datetime) -> Todo:
        """Return the todo that a receiver in this zone would get now.

        Days and times are read on the receiver's clock, except that a saved single reminder keeps its moment.
        """
        if not self.todo.id:
            return replace(self.todo, timezone=timezone).begun(now)
        todo = replace(self.todo.seen_from(timezone), timezone=timezone, snoozed_until=None)
        if not (todo.time and (first := todo.next_ring)):
            return todo
        # What was done ahead of time stays done, and a ring that is waiting for Done stays due.
        rings = (each for each in todo.coming(now, first.date()) if each >= first)
        return todo.with_rings(next(rings, None), todo.last_ring)


def describe(todo: Todo) -> dict[str, str]:
    """Return the lines that show all of a received todo but its description."""
    lines = {"Date": todo.when}
    if todo.time:
        remark = "" if todo.rings_at else ", which has passed, so it is due without ringing"
        lines = {"When": f"{todo.when} ({todo.timezone}){remark}"}
    elif todo.date:
        lines = {"Date": f"{todo.when} ({todo.timezone}, date only)"}
    if todo.note:
        lines["Note"] = todo.note
    if todo.important:
        lines["Important"] = describe_mark(todo)
    return lines
