"""`sayso task`, which brings todos in from other programs, and exports them for others."""

import codecs
import csv
import sys
from collections.abc import Iterator
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from sqlalchemy import Connection, Result, Select

app = typer.Typer(help="Bring todos in from another app, or take them out.")

PROVENANCE = ("attempt_id", "proposal_id", "proposal_version", "payload_hash")
# The description is first, where its quotes hold even in a spreadsheet that splits lines at semicolons.
COLUMNS = (
    *("description", "date", "time", "repeat", "timezone", "status", "assignee", "number", "revision", "id", "source"),
    *("assignee_id", "created_by", "created_at", "updated_at", *PROVENANCE),
    *("list", "note", "important", "finished_at", "later_times", "skipped", "moved", "rings_on"),
    *("created_by_name", "list_creator"),
)


class Format(StrEnum):
    jsonl = auto()
    csv = auto()
    ics = auto()


class DateOrder(StrEnum):
    day_first = "day-first"
    month_first = "month-first"


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="The file to read.")],
    name: Annotated[str, typer.Option("--for", metavar="NAME", help="The person who gets the todos.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would come, and change nothing.")] = False,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 03/04/2027.")] = None,
    column: Annotated[str | None, typer.Option(metavar="HEADING", help="A spreadsheet's column of tasks.")] = None,
    of: Annotated[str | None, typer.Option(metavar="NAME", help="Whose todos to take from Sayso's export.")] = None,
) -> None:
    """Give a person the todos in another app's file, all or none.

    It reads Todoist's CSV files and backups, Google Takeout, TickTick's backups, iCalendar files, spreadsheets with a
    column of tasks, and Sayso's own exports. Repeating an import adds only what is new.
    """
    import datetime
    from zoneinfo import ZoneInfo

    from sayso_cli.connecting import database
    from sayso_cli.data.files import progress_bars
    from sayso_cli.moving_in.found import Choices
    from sayso_cli.moving_in.report import describe
    from sayso_cli.moving_in.storing import move_in
    from sayso_shared.people.people import find_person

    with database() as connection, progress_bars() as progress:
        person, day_first = find_person(connection, name), dates == DateOrder.day_first if dates else None
        choices = Choices(person.name, datetime.datetime.now(ZoneInfo(person.timezone)), day_first, column, of)
        moved = move_in(connection, file, person, choices, progress, dry_run=dry_run)
    print("\n".join(describe(moved, dry_run=dry_run)))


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
    from sayso_cli.data.exporting import json_line

    for task in _tasks(connection):
        task["provenance"] = {name: task.pop(name) for name in PROVENANCE}
        sys.stdout.buffer.write(json_line(task))


def _write_csv(connection: "Connection") -> None:
    from sayso_cli.data.csv_files import guard
    from sayso_cli.data.exporting import as_cell

    # Without a byte order mark, Excel does not read it as UTF-8.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(sys.stdout.buffer), quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    writer.writerows([guard(as_cell(task[name])) for name in COLUMNS] for task in _tasks(connection))


def _write_ics(connection: "Connection") -> None:
    from sayso_shared.db.tables import people
    from sayso_shared.todos.calendar import export_calendar
    from sayso_shared.todos.store import select_todos, todo_of

    rows = _stream(connection, select_todos().add_columns(people.c.name.label("assignee")))
    sys.stdout.buffer.writelines(export_calendar((todo_of(row), row.assignee) for row in rows))


def _tasks(connection: "Connection") -> Iterator[dict[str, Any]]:
    """Yield each task's columns, with its people, its list, its next ring and the time zone that applies to it."""
    from sqlalchemy import select

    from sayso_cli.data.exporting import LIST_CREATOR, name_of
    from sayso_shared.db.tables import alarms, people, tasks
    from sayso_shared.todos.store import LIST_NAME, TIMEZONE, WITH_ALARMS

    stored = [column for column in tasks.c if column.name not in ("timezone", "list_id", "left_by")]
    query = select(*stored, TIMEZONE.label("timezone"), people.c.name.label("assignee"), LIST_NAME)
    query = query.add_columns(alarms.c.day.label("rings_on")).select_from(WITH_ALARMS)
    query = query.add_columns(name_of(tasks.c.created_by).label("created_by_name"), LIST_CREATOR)
    rows = _stream(connection, query.join(people, people.c.id == tasks.c.assignee_id))
    names = [str(name) for name in rows.keys()]  # noqa: SIM118
    for row in rows:
        yield dict(zip(names, row, strict=True))


def _stream(connection: "Connection", query: "Select[Any]") -> "Result[Any]":
    from sayso_shared.db.tables import tasks

    return connection.execute(
        query.order_by(tasks.c.created_at, tasks.c.number, tasks.c.id).execution_options(yield_per=1000)
    )
