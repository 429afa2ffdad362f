"""Keeps a backup or export from overwriting a file that may be worth more than the new one.

A scheduled job runs on after the data folder is lost, and then finds a new, nearly empty installation.
"""

import datetime
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, func, inspect, select

from sayso_shared.db.tables import installation, people, tasks
from sayso_shared.errors import PlainError

POSTGRES_EPOCH = datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC)


@dataclass(frozen=True)
class Contents:
    """Whose data a database or file holds, and how much."""

    installation: UUID | None
    """The installation's id.

    It is None for an export by 0.2.0 or earlier, and for an installation of that time with no people.
    """
    people: int
    tasks: int
    has_lost_key: bool = False
    """Whether it holds a key that this installation's secrets need, and that the installation no longer has."""


def database_contents(connection: Connection) -> Contents:
    """Return what the database holds, at any schema version."""
    if inspect(connection).has_table(installation.name):
        id = connection.scalar(select(installation.c.id))
    else:
        id = older_identity(connection.scalar(select(people.c.created_at).order_by(people.c.id).limit(1)))
    counts = (select(func.count()).select_from(table).scalar_subquery() for table in (people, tasks))
    people_count, task_count = connection.execute(select(*counts)).one()
    return Contents(id, people_count, task_count)


def older_identity(first_person_added: datetime.datetime | None) -> UUID | None:
    """Return the identity that 0003_installation.sql gives to data from before that schema."""
    if first_person_added is None:
        return None
    microseconds = (first_person_added - POSTGRES_EPOCH) // datetime.timedelta(microseconds=1)
    return UUID(bytes=hashlib.sha256(microseconds.to_bytes(8, signed=True)).digest()[:16])


def check_overwrite(path: Path, ours: Contents, kind: str, read_contents: Callable[[Path], Contents | None]) -> None:
    """Raise unless the path is free, or is an earlier file of this kind that `ours` can take the place of."""
    if path.is_file() and path.stat().st_size and (objection := _objection(read_contents(path), ours, kind)):
        raise PlainError(
            f"{path} {objection}, so it was not replaced. Check that you are in the folder that has your .env and "
            "that no data was lost; then name another file, or add --force."
        )


def _objection(theirs: Contents | None, ours: Contents, kind: str) -> str | None:
    """Return why a file with `theirs` should not be replaced by one with `ours`, or None if it may be."""
    if theirs is None:
        return f"is no {kind} that this Sayso can read"
    if theirs.installation not in (None, ours.installation):
        return f"is another installation's {kind} (tasks there: {theirs.tasks}, here: {ours.tasks})"
    if theirs.has_lost_key:
        return "holds the key to your plugins' secrets, which this installation lacks (a restore brings it back)"
    for name, there, here in (("tasks", theirs.tasks, ours.tasks), ("people", theirs.people, ours.people)):
        if there > 2 * here:
            return f"holds over twice as many {name} as this installation (there: {there}, here: {here})"
    return None
