"""Writes every todo for other programs, as JSON lines, as CSV or as iCalendar."""

import codecs
import csv
import datetime
from collections.abc import Callable
from typing import IO, Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Select, Text, Uuid, cast, select

from sayso_cli.data.csv_files import guard
from sayso_cli.data.exporting import LIST_CREATOR, PROVENANCE, ROWS_AT_ONCE, name_of, nest_provenance, stream_fields
from sayso_cli.data.values import as_cell, json_line
from sayso_shared.db.tables import alarms, people, tasks
from sayso_shared.todos.calendar import export_calendar
from sayso_shared.todos.store import LIST_NAME, TIMEZONE, WITH_ALARMS, select_todos, todo_of

# The description is first, where its quotes hold even in a spreadsheet that splits lines at semicolons.
CSV_COLUMNS = (
    *("description", "date", "time", "repeat", "timezone", "status", "assignee", "number", "revision", "id", "source"),
    *("assignee_id", "created_by", "created_at", "updated_at", *PROVENANCE),
    *("list", "note", "important", "finished_at", "later_times", "skipped", "moved", "rings_on"),
    *("created_by_name", "list_creator"),
)
TASKS = (
    select(
        *(column for column in tasks.c if column.name not in ("timezone", "list_id", "left_by")),
        TIMEZONE.label("timezone"),
        people.c.name.label("assignee"),
        LIST_NAME,
        alarms.c.day.label("rings_on"),
        name_of(tasks.c.created_by).label("created_by_name"),
        LIST_CREATOR,
    )
    .select_from(WITH_ALARMS)
    .join(people, people.c.id == tasks.c.assignee_id)
)
"""Each task's columns, with its people, its list, its next ring and the time zone that applies to it."""


def write_jsonl(connection: Connection, file: IO[bytes]) -> None:
    file.writelines(json_line(nest_provenance(task)) for task in stream_fields(connection, _oldest_first(TASKS)))


def write_csv(connection: Connection, file: IO[bytes]) -> None:
    columns = [TASKS.selected_columns[name] for name in CSV_COLUMNS]
    # Python is slow to write a UUID as text.
    selected = (cast(column, Text) if isinstance(column.type, Uuid) else column for column in columns)
    formatters = [(index, formatter) for index, column in enumerate(columns) if (formatter := _formatter(column))]
    # Without a byte order mark, Excel does not read it as UTF-8.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_ALL)
    writer.writerow(CSV_COLUMNS)
    for row in connection.execute(_oldest_first(TASKS.with_only_columns(*selected))):
        cells = list(row)
        for index, formatter in formatters:
            if (value := cells[index]) is not None:
                cells[index] = formatter(value)
        writer.writerow(cells)


def write_ics(connection: Connection, file: IO[bytes]) -> None:
    rows = connection.execute(_oldest_first(select_todos().add_columns(people.c.name.label("assignee"))))
    file.writelines(export_calendar((todo_of(row), row.assignee) for row in rows))


def _formatter(column: ColumnElement[Any]) -> Callable[[Any], str] | None:
    """Return the function that makes a cell of this column's value, or None if the csv module writes it well."""
    kind = column.type.python_type
    if kind in (bool, list, datetime.time):
        return as_cell
    return None if kind in (int, UUID, datetime.date, datetime.datetime) else guard


def _oldest_first(query: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    return query.order_by(tasks.c.created_at, tasks.c.number, tasks.c.id).execution_options(yield_per=ROWS_AT_ONCE)
