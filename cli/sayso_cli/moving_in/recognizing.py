"""Tells which of a file's todos a person has already, whatever has become of them since.

An imported task has no approval, so its provenance says where it came from instead. No change to the task touches that:
`proposal_id` is its `Arrival.origin`, `attempt_id` its `details`, `proposal_version` its `place`, and `payload_hash`
the hash of its file.
"""

from collections import Counter
from dataclasses import dataclass
from uuid import UUID, uuid5

from sqlalchemy import Connection, select

from sayso_cli.moving_in.fitting import Fitted
from sayso_shared.db.tables import tasks

NAMESPACE = UUID("6f0c5d5e-8a54-4b0b-9d0e-3c1f7a42b9e6")


@dataclass(frozen=True)
class Arrival:
    """A todo of a file, with what it will be known by."""

    fitted: Fitted
    origin: UUID
    """An id that is the same in a later export, even if the todo was ticked or given another priority meanwhile."""
    details: UUID
    """An id that also covers its note and whether it is done, to tell it from others of the same origin."""
    place: int
    """Its position among the file's todos, from 1."""


def arrive(fitted: Fitted, place: int) -> Arrival:
    """Return the todo with its ids. They come from its app's own key if it has one, and otherwise from its words."""
    todo, found = fitted.todo, fitted.found
    when = found.phrase or f"{found.date} {found.time}"
    words = (todo.description, todo.list or "", found.section, found.parent, when, *found.note.split())
    origin = found.key if isinstance(found.key, UUID) else uuid5(NAMESPACE, ascii(found.key or words))
    return Arrival(fitted, origin, uuid5(origin, ascii((todo.note, todo.done))), place)


def not_here(connection: Connection, person_id: int, arrivals: list[Arrival], file_hash: str) -> list[Arrival]:
    """Return the todos that the person does not have. If the file has one thrice and they have it once, two are new."""
    columns = tasks.c["id", "proposal_id", "attempt_id", "payload_hash", "proposal_version"]
    theirs = connection.execute(select(*columns).where(tasks.c.assignee_id == person_id)).all()
    origins = Counter([*(task.id for task in theirs), *(task.proposal_id for task in theirs)])
    details = Counter(task.attempt_id for task in theirs)
    # A file's name can be its list's name, so a renamed file gives other origins. Its hash and places stay the same.
    places = {task.proposal_version for task in theirs if task.payload_hash == file_hash}

    unmatched = []
    for each in arrivals:
        if _take(details, each.details) or (each.place in places and not each.fitted.found.key):
            _take(origins, each.origin)
        else:
            unmatched.append(each)
    return [each for each in unmatched if not _take(origins, each.origin)]


def _take(counts: Counter[UUID], id: UUID) -> bool:
    """Use up one of this id, and return whether there was one."""
    counts[id] -= 1
    return counts[id] >= 0
