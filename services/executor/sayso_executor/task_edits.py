"""A todo's edit in the form that the SQL function `edit_task` reads."""

import datetime
from dataclasses import dataclass
from typing import Any

from sayso.writes import TodoEdit, Verb


@dataclass(frozen=True)
class TaskEdit:
    """An edit of the task that has this id and is still at this revision."""

    id: str
    revision: int
    verb: Verb
    task: dict[str, Any] | None = None
    """The task's new values."""
    rings_on: datetime.date | None = None
    rang_on: datetime.date | None = None
    """The day of the last ring or, for "advance", the day that is now done."""
    until: datetime.datetime | None = None
    rings_were: tuple[datetime.date | None, datetime.date | None] | None = None
    """The days of the next and the last ring as they were read, if it is a conflict that they have moved on."""


def to_task_edit(edit: TodoEdit) -> TaskEdit:
    before, after = edit.before, edit.after
    if after is None:
        return TaskEdit(before.id, before.revision, edit.verb, until=edit.until)
    return TaskEdit(
        before.id,
        before.revision,
        edit.verb,
        task=vars(after) | {"status": "done" if after.done else "todo"},
        rings_on=after.rings_on,
        rang_on=before.due if edit.verb == "advance" else after.rang_on,
        rings_were=(before.rings_on, before.rang_on) if edit.rests_on_rings else None,
    )
