"""Adds the todos of a file that its person does not have yet."""

import gc
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rich.progress import Progress
from sqlalchemy import Connection, select, text

from sayso.search import list_key
from sayso_cli.data.csv_files import read_limited
from sayso_cli.data.imported_rows import STAGE_IMPORT, stage_lists, stage_tasks
from sayso_cli.data.importing import JUDGE_TASKS, add_tasks, lock_tasks
from sayso_cli.data.lines import ListLine
from sayso_cli.moving_in.detecting import LARGEST_MEGABYTES, read_file
from sayso_cli.moving_in.fitting import Fitted, fit, has_invisible, list_name, with_zone
from sayso_cli.moving_in.found import Choices, FoundFile
from sayso_cli.moving_in.recognizing import Arrival, arrive, not_here
from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import list_members, lists, task_numbers
from sayso_shared.errors import PlainError
from sayso_shared.ids import new_id
from sayso_shared.people.people import StoredPerson

MOST_TODOS = 100_000
SOURCE = "import"
STAGE_PERSON = text("INSERT INTO imported_people (id, name, last_number) VALUES (:id, :name, 0)")


@dataclass(frozen=True)
class MovedIn:
    """What an import did, or would do in a dry run."""

    person: str
    file: FoundFile
    new: list[Fitted]
    known: int
    new_lists: list[str]
    shared_lists: list[str]
    """The person's shared lists that new todos name. Those todos go on a private list beside it."""


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Turn the garbage collector off meanwhile. All that is read stays until the end, so it would only take time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collecting()
def move_in(
    connection: Connection, path: Path, person: StoredPerson, choices: Choices, progress: Progress, *, dry_run: bool
) -> MovedIn:
    """Give the person the file's new todos and lists, in the caller's transaction."""
    bar = progress.add_task("Reading the file", total=None)
    content = read_limited(path, LARGEST_MEGABYTES)
    file, file_hash = read_file(path.name, content, choices), f"sha256:{hashlib.sha256(content).hexdigest()}"
    if len(file.todos) > MOST_TODOS:
        raise PlainError(f"The file has over {MOST_TODOS:,} todos; split it.")
    progress.update(bar, description="Preparing", total=len(file.todos))
    fitted = [fit(each, choices.now) for each in progress.track(file.todos, task_id=bar)]
    arrivals = [arrive(each, place) for place, parts in enumerate(fitted, 1) for each in parts]
    file.left_out["tasks that have no words"] += fitted.count([])
    file.left_out["invisible characters, in this many todos"] = sum(map(has_invisible, file.todos))
    progress.add_task("Importing", total=None)
    if not dry_run:
        lock_tasks(connection)
    new = not_here(connection, person.id, arrivals, file_hash)
    named = [each.fitted.todo.list for each in new]
    # Empty lists come only with a file's first import, since the person may have deleted them before a later one.
    if len(new) == len(arrivals):
        named += map(list_name, file.lists)
    new_lists = _new_lists(connection, person.id, named)
    shared_lists = _shared_lists(connection, person.id, {each.fitted.todo.list for each in new})
    if not dry_run and (new or new_lists):
        _add(connection, person, new, new_lists, file_hash, choices.now)
        write_audit(connection, "tasks.imported", person.id, tasks=len(new), lists=len(new_lists))
    return MovedIn(person.name, file, [each.fitted for each in new], len(arrivals) - len(new), new_lists, shared_lists)


def _new_lists(connection: Connection, person_id: int, names: list[str | None]) -> list[str]:
    here = set(connection.scalars(select(lists.c.key).where(lists.c.person_id == person_id)))
    by_key: dict[str, str] = {}
    for name in filter(None, dict.fromkeys(names)):
        by_key.setdefault(list_key(name), name)
    return [name for key, name in by_key.items() if key not in here]


def _shared_lists(connection: Connection, person_id: int, names: set[str | None]) -> list[str]:
    keys = {list_key(name) for name in names if name}
    shared = select(lists).where(lists.c.person_id == person_id, lists.c.id.in_(select(list_members.c.list_id)))
    return [each.name for each in connection.execute(shared.order_by(lists.c.key)) if each.key in keys]


def _add(
    connection: Connection, person: StoredPerson, new: list[Arrival], names: list[str], file_hash: str, now: datetime
) -> None:
    """Store the todos and lists as `sayso import` stores the lines of an export."""
    last = connection.scalar(select(task_numbers.c.last).where(task_numbers.c.person_id == person.id)) or 0
    same = {"assignee": person.name, "created_by": person.name, "payload_hash": file_hash, "updated_at": now}
    connection.execute(STAGE_IMPORT)
    connection.execute(STAGE_PERSON, {"id": person.id, "name": person.name})
    stage_lists(connection, enumerate(ListLine(name=name, person=person.name) for name in names))
    numbered = enumerate(new, last + 1)
    stage_tasks(connection, ((number, _fields(each, number, now) | same) for number, each in numbered))
    connection.execute(JUDGE_TASKS)
    add_tasks(connection)


def _fields(arrival: Arrival, number: int, now: datetime) -> dict[str, Any]:
    todo = arrival.fitted.todo
    return vars(todo) | {
        "id": new_id(),
        "number": number,
        "revision": 1,
        "list_creator": None,
        "left_by": None,
        "source": SOURCE,
        "status": "done" if todo.done else "todo",
        "created_at": min(with_zone(arrival.fitted.found.created_at, now) or now, now),
        "attempt_id": arrival.details,
        "proposal_id": arrival.origin,
        "proposal_version": arrival.place,
    }
