"""Loads the lines of an import into temporary tables, where they wait until all of them have been checked."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection

from sayso.search import list_key
from sayso_cli.data.lines import (
    HandOverLine,
    Line,
    ListLine,
    MemberLine,
    MemberNumberLine,
    PersonLine,
    Provenance,
    TaskLine,
)
from sayso_cli.data.table_access import driver_of
from sayso_shared.db.database import load_sql

STAGE_IMPORT = load_sql(__file__, "stage_import")
ARRAYS = ["later_times", "skipped", "moved"]
SCALARS = [name for name in (*TaskLine.model_fields, *Provenance.model_fields) if name not in ("provenance", *ARRAYS)]


def stage_lines(connection: Connection, lines: Iterable[tuple[int, Line]]) -> None:
    """Load an export's numbered lines. Each run of one kind is passed on as it is read, so none is kept in memory."""
    for kind, run in itertools.groupby(lines, lambda numbered: type(numbered[1])):
        STAGERS[kind](connection, run)


def stage_tasks(connection: Connection, tasks: Iterable[tuple[int, Mapping[str, Any]]]) -> None:
    """Load tasks, each as its line's number and all of its fields, after STAGE_IMPORT has made the tables."""
    scalars, arrays = operator.itemgetter(*SCALARS), operator.itemgetter(*ARRAYS)
    key_of = functools.cache(list_key)

    def row(number: int, task: Mapping[str, Any]) -> tuple[Any, ...]:
        written = [list(each) if each else "{}" for each in arrays(task)]  # psycopg is slow with empty arrays.
        return number, task["list"] and key_of(task["list"]), *scalars(task), *written

    _copy(connection, "imported_tasks", ["line", "list_key", *SCALARS, *ARRAYS], itertools.starmap(row, tasks))


def stage_lists(connection: Connection, lists: Iterable[tuple[int, ListLine]]) -> None:
    rows = ((number, line.person, line.name, list_key(line.name)) for number, line in lists)
    _copy(connection, "imported_lists", ["line", "person", "name", "key"], rows)


def _stage_task_lines(connection: Connection, tasks: Iterable[tuple[int, TaskLine]]) -> None:
    stage_tasks(connection, ((number, vars(line) | vars(line.provenance)) for number, line in tasks))


def _stage_people(connection: Connection, people: Iterable[tuple[int, PersonLine]]) -> None:
    rows = ((number, *vars(line).values()) for number, line in people)
    _copy(connection, "imported_people", ["line", *PersonLine.model_fields], rows)


def _stage_members(connection: Connection, members: Iterable[tuple[int, MemberLine]]) -> None:
    rows = ((line.list_creator, list_key(line.list), line.person) for _, line in members)
    _copy(connection, "imported_members", ["list_creator", "list_key", "person"], rows)


def _stage_member_numbers(connection: Connection, numbers: Iterable[tuple[int, MemberNumberLine]]) -> None:
    rows = ((line.task, line.person, line.number) for _, line in numbers)
    _copy(connection, "imported_numbers", ["task_id", "person", "number"], rows)


def _stage_hand_overs(connection: Connection, hand_overs: Iterable[tuple[int, HandOverLine]]) -> None:
    rows = (tuple(vars(line).values()) for _, line in hand_overs)
    _copy(connection, "imported_hand_overs", list(HandOverLine.model_fields), rows)


def _copy(connection: Connection, table: str, columns: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
    with driver_of(connection).cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


STAGERS: dict[type[Line], Callable[[Connection, Any], None]] = {
    PersonLine: _stage_people,
    ListLine: stage_lists,
    MemberLine: _stage_members,
    TaskLine: _stage_task_lines,
    MemberNumberLine: _stage_member_numbers,
    HandOverLine: _stage_hand_overs,
}
