"""Writes a portable export."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rich.progress import Progress
from sqlalchemy import ColumnElement, Connection, ScalarSelect, Select, case, func, select

from sayso_cli.data.lines import FORMAT, VERSION, End, Provenance
from sayso_cli.data.overwriting import check_overwrite, database_contents
from sayso_cli.data.reading import read_contents
from sayso_cli.data.table_access import begin_snapshot
from sayso_cli.data.values import json_line
from sayso_cli.whole_files import replacing
from sayso_shared.db.tables import (
    agents,
    alarms,
    approval_rules,
    digests,
    hand_overs,
    list_members,
    lists,
    member_numbers,
    people,
    requests,
    task_numbers,
    tasks,
)
from sayso_shared.todos.store import LIST_NAME

ROWS_AT_ONCE = 1000
PROVENANCE = tuple(Provenance.model_fields)


def name_of(person_id: ColumnElement[Any]) -> ScalarSelect[str]:
    """Return a subquery for the name of the person with this id."""
    named = people.alias()
    return select(named.c.name).where(named.c.id == person_id).correlate_except(named).scalar_subquery()


# Whose list a task is on, if that is not its own person's.
LIST_CREATOR = (
    select(name_of(lists.c.person_id))
    .where(lists.c.id == tasks.c.list_id, lists.c.person_id != tasks.c.assignee_id)
    .correlate(tasks)
    .scalar_subquery()
    .label("list_creator")
)
PEOPLE = (
    select(
        *people.c["name", "role", "timezone", "active", "revoked"],
        digests.c.time.label("digest_time"),
        func.coalesce(task_numbers.c.last, 0).label("last_number"),
    )
    .select_from(people.outerjoin(digests).outerjoin(task_numbers))
    .order_by(people.c.id)
)
LISTS = select(lists.c.name, people.c.name.label("person")).join_from(lists, people).order_by(people.c.id, lists.c.key)
MEMBERS = (
    select(
        lists.c.name.label("list"),
        name_of(lists.c.person_id).label("list_creator"),
        name_of(list_members.c.person_id).label("person"),
    )
    .join_from(list_members, lists)
    .order_by(lists.c.person_id, lists.c.key, list_members.c.person_id)
)
MEMBER_NUMBERS = select(
    member_numbers.c.task_id.label("task"), name_of(member_numbers.c.person_id).label("person"), member_numbers.c.number
).order_by(member_numbers.c.person_id, member_numbers.c.number)
HAND_OVERS = (
    select(
        hand_overs.c.task_id.label("task"),
        name_of(hand_overs.c.sender_id).label("sender"),
        name_of(hand_overs.c.receiver_id).label("receiver"),
        *hand_overs.c["description", "date"],
    )
    .where(hand_overs.c.state != "deleted")
    .order_by(hand_overs.c.sender_id, hand_overs.c.task_id)
)
_CREATORS = people.alias()
TASKS = (
    select(
        *tasks.c["id", "number", "revision", "description", "date"],
        *tasks.c["time", "later_times", "repeat", "skipped", "moved", "timezone"],
        LIST_NAME,
        *tasks.c["note", "important", "status", "source"],
        people.c.name.label("assignee"),
        _CREATORS.c.name.label("created_by"),
        *tasks.c["created_at", "updated_at", "finished_at"],
        alarms.c.day.label("rings_on"),
        *alarms.c["ring_time", "rang_on", "rang_time"],
        # A ring that has not reached its person travels as a snooze that has just ended.
        func.coalesce(alarms.c.snoozed_until, case((alarms.c.missed, func.now()))).label("snoozed_until"),
        LIST_CREATOR,
        name_of(tasks.c.left_by).label("left_by"),
        *(tasks.c[name] for name in PROVENANCE),
    )
    .select_from(tasks.outerjoin(alarms))
    .join(people, people.c.id == tasks.c.assignee_id)
    .join(_CREATORS, _CREATORS.c.id == tasks.c.created_by)
    .order_by(tasks.c.assignee_id, tasks.c.number)
)


def write_export(connection: Connection, path: Path, progress: Progress, *, force: bool = False) -> End:
    """Write every person, list, member and task, and return the line that counts them."""
    begin_snapshot(connection)
    contents = database_contents(connection)
    if not force:
        check_overwrite(path, contents, "export", read_contents)
    now, end = connection.scalar(select(func.now())), End(people=contents.people, tasks=contents.tasks)
    with replacing(path) as file:

        def write(line: dict[str, Any]) -> None:
            file.write(json_line(line))

        write({"format": FORMAT, "version": VERSION, "exported_at": now, "installation": contents.installation})
        for kind, query in (("person", PEOPLE), ("list", LISTS), ("member", MEMBERS)):
            for fields in stream_fields(connection, query):
                write({"type": kind, **fields})
        for task in progress.track(stream_fields(connection, TASKS), end.tasks, description="Exporting"):
            write({"type": "task", **nest_provenance(task)})
        for kind, query in (("member_number", MEMBER_NUMBERS), ("hand_over", HAND_OVERS)):
            for fields in stream_fields(connection, query):
                write({"type": kind, **fields})
        write({"type": "end", **end.model_dump()})
    return end


def count_left_out(connection: Connection) -> dict[str, int]:
    """Return how many there are of each thing that somebody who moves by an export has to make again."""
    counts = {
        "Open requests": select(func.count()).where(requests.c.state == "open"),
        "Agents": select(func.count()).where(agents.c.removed_at.is_(None)),
        "Approval rules": select(func.count()).select_from(approval_rules),
    }
    return {what: count for what, query in counts.items() if (count := connection.scalar(query))}


def stream_fields(connection: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[dict[str, Any]]:
    """Yield each row's values by their names, with only a few rows in memory at a time."""
    rows = connection.execute(query.execution_options(yield_per=ROWS_AT_ONCE))
    names = list(map(str, rows.keys()))  # orjson takes no subclass of str for a key.
    for row in rows:
        yield dict(zip(names, row, strict=True))


def nest_provenance(task: dict[str, Any]) -> dict[str, Any]:
    """Move a task's provenance into an object of its own, and return the task."""
    task["provenance"] = {name: task.pop(name) for name in PROVENANCE}
    return task
