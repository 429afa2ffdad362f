"""Adds a portable export to an installation. It changes no person and no task that is already here."""

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

from sqlalchemy import Connection, insert, text

from sayso.search import list_key
from sayso_cli.data.files import driver_of, lock_tables
from sayso_cli.data.lines import HandOverLine, ListLine, MemberLine, MemberNumberLine, PersonLine, Provenance, TaskLine
from sayso_cli.data.reading import bad_line, read_lines
from sayso_shared.db.database import load_sql
from sayso_shared.db.tables import audit
from sayso_shared.errors import PlainError
from sayso_shared.people.people import import_people
from sayso_shared.people.validation import PersonDetails

STAGE, MATCH_PEOPLE, FIND_NAMESAKES, SETTLE_PEOPLE, JUDGE_TASKS, ADD_TASKS = (
    load_sql(__file__, name)
    for name in ("stage_import", "match_people", "find_namesakes", "settle_people", "judge_tasks", "add_tasks")
)
JUDGE_MEMBERS, PLACE_TASKS = (load_sql(__file__, name) for name in ("judge_members", "place_tasks"))
ARRAYS = ["later_times", "skipped", "moved"]
SCALARS = [name for name in (*TaskLine.model_fields, *Provenance.model_fields) if name not in ("provenance", *ARRAYS)]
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
        people = _stage(connection, file)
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


def stage_tasks(connection: Connection, tasks: Iterable[tuple[int, Mapping[str, Any]]]) -> None:
    """Load tasks, each as its line's number and all of its fields, into the temporary tables of STAGE."""
    scalars, arrays = operator.itemgetter(*SCALARS), operator.itemgetter(*ARRAYS)
    key_of = functools.cache(list_key)

    def row(number: int, task: Mapping[str, Any]) -> tuple[Any, ...]:
        written = [list(each) if each else "{}" for each in arrays(task)]  # psycopg is slow to write an empty one.
        return number, task["list"] and key_of(task["list"]), *scalars(task), *written

    _copy(connection, "imported_tasks", ["line", "list_key", *SCALARS, *ARRAYS], itertools.starmap(row, tasks))


def stage_lists(connection: Connection, lists: Iterable[tuple[int, ListLine]]) -> None:
    rows = ((number, line.person, line.name, list_key(line.name)) for number, line in lists)
    _copy(connection, "imported_lists", ["line", "person", "name", "key"], rows)


def _copy(connection: Connection, table: str, columns: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
    with driver_of(connection).cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _stage(connection: Connection, file: IO[bytes]) -> int:
    """Load the file's lines into temporary tables, and return how many people it has."""
    people, lists, members, numbers, hand_overs = [], [], [], [], []

    def read_tasks() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in read_lines(file):
            if isinstance(line, TaskLine):
                yield number, vars(line) | vars(line.provenance)
            elif isinstance(line, PersonLine):
                people.append((number, *vars(line).values()))
            elif isinstance(line, ListLine):
                lists.append((number, line))
            elif isinstance(line, MemberLine):
                members.append((line.list_creator, list_key(line.list), line.person))
            elif isinstance(line, MemberNumberLine):
                numbers.append((line.task, line.person, line.number))
            elif isinstance(line, HandOverLine):
                hand_overs.append(tuple(vars(line).values()))

    connection.execute(STAGE)
    stage_tasks(connection, read_tasks())
    stage_lists(connection, lists)
    _copy(connection, "imported_people", ["line", *PersonLine.model_fields], people)
    _copy(connection, "imported_members", ["list_creator", "list_key", "person"], members)
    _copy(connection, "imported_numbers", ["task_id", "person", "number"], numbers)
    _copy(connection, "imported_hand_overs", list(HandOverLine.model_fields), hand_overs)
    return len(people)


def _refuse_doubles(connection: Connection) -> None:
    """Raise a PlainError if two lines have the same name, id or number."""
    for field, (staged, key) in UNIQUE.items():
        doubles = f"SELECT min(line), max(line) FROM {staged} GROUP BY {key} HAVING count(*) > 1 ORDER BY 2 LIMIT 1"
        for first, last in connection.exec_driver_sql(doubles):
            raise bad_line(last, f"`{field}` is the same as on line {first}")


def _match_people(connection: Connection) -> None:
    """Note who each of the file's people is here, and raise a PlainError if two of them would be the same."""
    connection.execute(MATCH_PEOPLE)
    doubles = "SELECT min(line), max(line) FROM imported_people WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1"
    for first, last in connection.exec_driver_sql(doubles):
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
