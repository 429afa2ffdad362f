"""A try's writes in the form that the SQL function `write_tasks` reads."""

import datetime
from typing import Any

from sayso.search import list_key
from sayso.todos import Todo
from sayso.writes import ListEdit, NewTodo, TakenTodo, TodoEdit, Verb, Write
from sayso_executor.asking import Ask
from sayso_executor.membership import MembersEdit, notice_of
from sayso_shared.chat.messages import Message
from sayso_shared.records import record


@record
class NewTask:
    """A task to add. Postgres works out its id."""

    task: dict[str, Any]
    verb: str = "add"


@record
class TakenTask:
    """A task that is handed over. If its sender has it saved under `id`, Postgres locks their todos too."""

    id: str
    task: dict[str, Any]
    verb: str = "take"


@record
class TaskEdit:
    """An edit of the task that has this id and is still at this revision."""

    id: str
    revision: int
    verb: Verb
    task: dict[str, Any] | None = None
    """The task's new values. One that is left out stays as it is."""
    next_ring: datetime.datetime | None = None
    last_ring: datetime.datetime | None = None
    """The last ring or, for "advance", the occurrence that is now done."""
    until: datetime.datetime | None = None
    rings_were: tuple[datetime.datetime | None, datetime.datetime | None] | None = None
    """The next and the last ring as they were read. If they are given, the edit conflicts unless both still hold."""


@record
class StoredListEdit:
    """An edit of the list that has this id and is still called `old_name`."""

    id: str
    old_name: str
    verb: str
    name: str
    key: str
    notice: Message | None
    """What its members are told."""


StoredWrite = NewTask | TakenTask | TaskEdit | StoredListEdit | Ask | MembersEdit


def to_stored_write(write: Write) -> StoredWrite:
    match write:
        case TakenTodo():
            return TakenTask(write.id, _values(write.todo))
        case NewTodo():
            return NewTask(_values(write.todo))
        case TodoEdit():
            return _to_task_edit(write)
        case ListEdit():
            was = write.before
            return StoredListEdit(was.id, was.name, write.verb, write.name, list_key(write.name), notice_of(write))


def _to_task_edit(edit: TodoEdit) -> TaskEdit:
    before, after, kept = edit.before, edit.after, edit.kept_details
    if after is None:
        return TaskEdit(before.id, before.revision, edit.verb, until=edit.until)
    return TaskEdit(
        before.id,
        before.revision,
        edit.verb,
        task={name: value for name, value in _values(after).items() if name not in kept},
        next_ring=after.next_ring,
        last_ring=before.due_at if edit.verb == "advance" else after.last_ring,
        until=edit.until,
        rings_were=(before.next_ring, before.last_ring) if edit.rests_on_rings else None,
    )


def _values(todo: Todo) -> dict[str, Any]:
    values = vars(todo) | {"status": "done" if todo.done else "todo", "list_key": todo.list and list_key(todo.list)}
    del values["id"]  # A new todo has none yet, and no write changes one.
    return values
