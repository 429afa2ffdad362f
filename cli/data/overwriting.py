"""Keeps a backup or export from overwriting a file that may be worth more than the new one.

A scheduled job runs on after the data folder is lost, and then finds a new, nearly empty installation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from sqlalchemy import Connection, func, inspect, select

from shared.errors import OperatorError
from shared.tables import installation, people, tasks


@dataclass(frozen=True)
class Contents:
    """Whose data a database or file holds, and how much."""

    installation: UUID | None
    """None before schema 0003."""
    people: int
    tasks: int
    has_lost_key: bool = False
    """Whether it holds a key that this installation's secrets need, and that the installation no longer has."""


def database_contents(connection: Connection) -> Contents:
    """Return what the database holds, at any schema version."""
    id = connection.scalar(select(installation.c.id)) if inspect(connection).has_table(installation.name) else None
    counts = (select(func.count()).select_from(table).scalar_subquery() for table in (people, tasks))
    people_count, task_count = connection.execute(select(*counts)).one()
    return Contents(id, people_count, task_count)


def check_overwrite(path: Path, ours: Contents, kind: str, read_contents: Callable[[Path], Contents | None]) -> None:
    """Raise unless the path is free, or is an earlier file of this kind that `ours` can take the place of."""
    if path.is_file() and path.stat().st_size and (objection := _objection(read_contents(path), ours, kind)):
        raise OperatorError(
            f"{path} {objection}, so it was not replaced. Check that you are in the folder that has your .env and "
            "that no data was lost; then name another file, or add --force."
        )


def _objection(theirs: Contents | None, ours: Contents, kind: str) -> str | None:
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
