"""`sayso task`, which exports the stored todos for other programs."""

import codecs
import csv
import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from sqlalchemy import Connection, Result, Select

app = typer.Typer(help="Get at the stored todos.")

PROVENANCE = ("attempt_id", "proposal_id", "proposal_version", "payload_hash")
# The description is first, where its quotes hold even in a spreadsheet that splits lines at semicolons.
COLUMNS = (
    *("description", "date", "time", "repeat", "timezone", "status", "assignee", "number", "revision", "id", "source"),
    *("assignee_id", "created_by", "created_at", "updated_at", *PROVENANCE),
)
FORMULA_STARTS = ("=", "+", "-", "@")


class Format(StrEnum):
    jsonl = auto()
    csv = auto()
    ics = auto()


@app.command()
def export(
    format: Annotated[
        Format, typer.Option(help="jsonl is one JSON object a line, csv is for spreadsheets, ics for calendars.")
    ] = Format.jsonl,
) -> None:
    """Write every todo to stdout, oldest first."""
    from sayso_cli.connecting import database

    write = {Format.jsonl: _write_jsonl, Format.csv: _write_csv, Format.ics: _write_ics}[format]
    with database() as connection:
        write(connection)
    sys.stdout.flush()


def _write_jsonl(connection: "Connection") -> None:
    import orjson

    for task in _tasks(connection):
        task["provenance"] = {name: task.pop(name) for name in PROVENANCE}
        sys.stdout.buffer.write(orjson.dumps(task, option=orjson.OPT_APPEND_NEWLINE))


def _write_csv(connection: "Connection") -> None:
    # Without a byte order mark, Excel does not read it as UTF-8.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(sys.stdout.buffer), quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows(_inert(task[name] for name in COLUMNS) for task in _tasks(connection))


def _write_ics(connection: "Connection") -> None:
    from sayso_shared.todos.calendar import write_calendar
    from sayso_shared.todos.store import select_todos, todo_of

    sys.stdout.buffer.writelines(write_calendar(map(todo_of, _stream(connection, select_todos()))))


def _tasks(connection: "Connection") -> Iterator[dict[str, Any]]:
    """Yield each task's columns, with its assignee's name and the time zone that applies to it."""
    from sqlalchemy import select

    from sayso_shared.db.tables import people, tasks
    from sayso_shared.todos.store import TIMEZONE

    stored = [column for column in tasks.c if column.name != "timezone"]
    query = select(*stored, TIMEZONE.label("timezone"), people.c.name.label("assignee"))
    rows = _stream(connection, query.join_from(tasks, people, people.c.id == tasks.c.assignee_id))
    names = [str(name) for name in rows.keys()]  # noqa: SIM118
    for row in rows:
        yield dict(zip(names, row, strict=True), time=row.time and row.time.isoformat("minutes"))


def _stream(connection: "Connection", query: "Select[Any]") -> "Result[Any]":
    from sayso_shared.db.tables import tasks

    return connection.execute(query.order_by(tasks.c.created_at, tasks.c.id).execution_options(yield_per=1000))


def _inert(cells: Iterable[object]) -> list[object]:
    """Return the cells, with an apostrophe before any that a spreadsheet would run as a formula.

    Quotation marks alone do not stop that.
    """
    return [
        f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell for cell in cells
    ]
