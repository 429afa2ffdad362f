"""Adds a portable export to an installation. It changes no person and no task that is already here."""

from collections import Counter
from dataclasses import dataclass
from typing import IO

from sqlalchemy import Connection, insert, text

from sayso_cli.data.imported_rows import STAGE_IMPORT, stage_lines
from sayso_cli.data.reading import bad_line, read_lines
from sayso_cli.data.table_access import lock_tables
from sayso_shared.db.database import load_sql
from sayso_shared.db.tables import audit
from sayso_shared.errors import PlainError
from sayso_shared.people.people import import_people
from sayso_shared.people.validation import PersonDetails

MATCH_PEOPLE = load_sql(__file__, "match_people")
JUDGE_MEMBERS = load_sql(__file__, "judge_members")
FIND_NAMESAKES = load_sql(__file__, "find_namesakes")
SETTLE_PEOPLE = load_sql(__file__, "settle_people")
JUDGE_TASKS = load_sql(__file__, "judge_tasks")
PLACE_TASKS = load_sql(__file__, "place_tasks")
ADD_TASKS = load_sql(__file__, "add_tasks")
UNIQUE = {
    "name": ("imported_people", "lower(name)"),
    "id": ("imported_tasks", "id"),
    "number": ("imported_tasks", "assignee, number"),
}


@dataclass(frozen=True)
class Imported:
    """What an import did, or would do in a dry run."""

    new_people: int
    known_people: int
    tasks: Counter[str]
    """The number of tasks with each verdict: added, renumbered, same or different."""
    first_different_line: int | None
    members: Counter[bool]
    """How many of the file's members are put on their list (True), and how many are left off it (False)."""


def import_file(connection: Connection, file: IO[bytes], *, dry_run: bool = False, merge: bool = False) -> Imported:
    """Add an export's people and tasks, all or none. With `merge`, people of the same name count as the same."""
    with connection.begin_nested() as changes:
        connection.execute(STAGE_IMPORT)
        stage_lines(connection, read_lines(file))
        people = connection.execute(text("SELECT count(*) FROM imported_people")).scalar_one()
        _refuse_doubles(connection)
        _match_people(connection)
        connection.execute(JUDGE_MEMBERS)
        if not merge:
            _refuse_namesakes(connection)
        if not dry_run:
            lock_tasks(connection)
        new_people = _add_people(connection)
        connection.execute(JUDGE_TASKS)
        verdicts = connection.execute(text("SELECT verdict, count(*), min(line) FROM judged_tasks GROUP BY 1")).all()
        tasks = Counter({verdict: count for verdict, count, _ in verdicts})
        members = Counter(connection.scalars(text("SELECT joins FROM imported_members WHERE NOT is_here")))
        if dry_run:
            changes.rollback()
        else:
            add_tasks(connection)
            connection.execute(insert(audit).values(action="data.imported", details={"people": new_people, **tasks}))
    different = next((line for verdict, _, line in verdicts if verdict == "different"), None)
    return Imported(new_people, people - new_people, tasks, different, members)


def lock_tasks(connection: Connection) -> None:
    """Keep anybody else from writing a task or a list, or giving out a number, until the commit. Reading goes on."""
    lock_tables(connection, "task_numbers, lists, tasks", "EXCLUSIVE")


def add_tasks(connection: Connection) -> None:
    """Store what JUDGE_TASKS has found to be new."""
    connection.execute(PLACE_TASKS)
    connection.execute(ADD_TASKS)


def _refuse_doubles(connection: Connection) -> None:
    """Raise a PlainError if two lines have the same name, id or number."""
    for field, (staged, key) in UNIQUE.items():
        doubles = f"SELECT min(line), max(line) FROM {staged} GROUP BY {key} HAVING count(*) > 1 ORDER BY 2 LIMIT 1"
        if double := connection.exec_driver_sql(doubles).first():
            raise bad_line(double.max, f"`{field}` is the same as on line {double.min}")


def _match_people(connection: Connection) -> None:
    """Note who each of the file's people is here, and raise a PlainError if two of them would be the same."""
    connection.execute(MATCH_PEOPLE)
    doubles = "SELECT min(line), max(line) FROM imported_people WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1"
    if double := connection.exec_driver_sql(doubles).first():
        first, last = double
        raise PlainError(
            f"One person here has the tasks of line {first} and the name of line {last}, or the other way round. "
            "If those are two people, change that name here or in the file."
        )


def _refuse_namesakes(connection: Connection) -> None:
    """Raise a PlainError if people here would gain tasks or lists that only a name says are theirs."""
    if names := connection.scalars(FIND_NAMESAKES).all():
        raise PlainError(
            f"Only a name says that tasks in the file belong to these people here: {', '.join(names)}. "
            "If they are the same people, add --merge. If not, change the names in the file."
        )


def _add_people(connection: Connection) -> int:
    """Add the file's people who are not here yet, and return how many they are."""
    new = connection.exec_driver_sql("SELECT name, role, timezone FROM imported_people WHERE id IS NULL ORDER BY line")
    counts = import_people(connection, [PersonDetails(name, None, role, zone) for name, role, zone in new], "UTC")
    connection.execute(SETTLE_PEOPLE)
    return counts["added"]
