"""Reads Sayso's own exports: that of `sayso export`, and those of `sayso task export` as JSON lines or CSV."""

import datetime
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from uuid import UUID

from sayso.text import tidy
from sayso_cli.data.lines import ListLine, TaskLine
from sayso_cli.data.reading import read_lines, read_objects
from sayso_cli.data.values import as_cell
from sayso_cli.moving_in.dates import DateReader, read_moment
from sayso_cli.moving_in.formats.sheets import read_todos
from sayso_cli.moving_in.found import Choices, FoundFile, FoundTodo
from sayso_cli.moving_in.tables import Table
from sayso_shared.errors import PlainError

COLUMNS = {"description", "status", "assignee", "revision", "id"}
FIELDS = [*sorted(COLUMNS), "date", "time", "repeat", "timezone", "list", "note", "important", "finished_at"]
FIELDS += ["created_at", "updated_at", "later_times", "skipped", "moved", "rings_on"]
# Columns that stay out of the note: those that this module reads, and those that mean nothing in another installation.
NOT_FOR_THE_NOTE = {
    *("id", "assignee", "createdat", "latertimes", "skipped", "moved", "ringson"),
    *("number", "revision", "source", "assigneeid", "createdby", "updatedat", "createdbyname", "listcreator"),
    *("attemptid", "proposalid", "proposalversion", "payloadhash"),
}


def read_export(content: bytes, choices: Choices) -> FoundFile:
    """Read the file of `sayso export`, which is checked as `sayso import` checks it."""
    lines = list(read_lines(io.BytesIO(content)))
    tasks = [(number, vars(line)) for number, line in lines if isinstance(line, TaskLine)]
    return read_tasks(tasks, choices, [line for _, line in lines if isinstance(line, ListLine)])


def read_json_lines(content: bytes, choices: Choices) -> FoundFile:
    return read_tasks(list(read_objects(io.BytesIO(content))), choices)


def read_tasks(tasks: list[tuple[int, dict[str, Any]]], choices: Choices, lists: Sequence[ListLine] = ()) -> FoundFile:
    """Read tasks that are given as their fields, each with the number of its line."""
    given = COLUMNS.union(*(task for _, task in tasks))
    names = [name for name in FIELDS if name in given]
    rows = [(number, [as_cell(task.get(name)) for name in names]) for number, task in tasks]
    return read_own(Table(names, rows), choices, lists)


def read_own(table: Table, choices: Choices, lists: Sequence[ListLine] = ()) -> FoundFile:
    """Read the tasks and lists of one of the people in an export."""
    rows = table.records()
    owner = _choose_owner({row["assignee"] for row in rows} or {each.person for each in lists}, choices)
    found = FoundFile("an export of Sayso's", lists=[each.name for each in lists if _key(each.person) == owner])
    dates = DateReader(table.cells("date", "ringson"), choices)
    for row, (todo, _) in zip(
        rows, read_todos(table, replace(choices, column="description"), NOT_FOR_THE_NOTE), strict=True
    ):
        if _key(row["assignee"]) in (owner, ""):
            _read_rest(todo, row, dates)
            found.todos.append(todo)
        else:
            found.left_out["other people's todos"] += 1
    return found


def _choose_owner(names: set[str], choices: Choices) -> str:
    """Return the key of the person whose todos to take. Nobody is given several people's at once."""
    keys, wanted = {_key(name) for name in names if name}, _key(choices.owner or choices.person)
    if wanted in keys:
        return wanted
    if len(keys) <= 1 and not choices.owner:
        return min(keys, default="")
    some = ", ".join(repr(name[:100]) for name in sorted(filter(None, names))[:10]) or "nobody that it names"
    raise PlainError(f"The file has the todos of {some}; say whose to take with --of NAME.")


def _key(name: str) -> str:
    return tidy(name).lower()


def _read_rest(todo: FoundTodo, row: dict[str, str], dates: DateReader) -> None:
    with suppress(ValueError):
        todo.key = UUID(row["id"])
    todo.created_at = read_moment(row.get("createdat", ""))
    if "finishedat" not in row:  # Release 0.2.0 wrote none, and `sayso import` takes the last change for it too.
        todo.finished_at = read_moment(row.get("updatedat", ""))
    if todo.repeat and (next_ring := dates.moment(row.get("ringson", ""))):
        todo.open_from = next_ring.date()
    later_times = row.get("latertimes", "")
    try:
        todo.later_times = tuple(datetime.time.fromisoformat(each[:5]) for each in later_times.split())
    except ValueError:
        todo.keep("Later times", later_times)
    todo.skipped, todo.moved = (_read_occurrences(todo, row, name) for name in ("skipped", "moved"))
    if todo.repeat or todo.later_times:  # These follow their person to a new time zone.
        todo.zone = None


def _read_occurrences(todo: FoundTodo, row: dict[str, str], name: str) -> tuple[datetime.datetime, ...]:
    words = row.get(name, "").split()
    found = tuple(moment for each in words if (moment := read_moment(each)) and not moment.tzinfo)
    if len(found) == len(words):
        return found
    todo.keep(name.title(), row[name])
    return ()
