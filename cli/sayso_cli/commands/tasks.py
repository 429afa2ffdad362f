"""`sayso task`, which brings todos in from other programs, and exports them for others."""

import sys
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Bring todos in from another app, or take them out.")


class ExportFormat(StrEnum):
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
    from sayso_cli.moving_in.found import Choices
    from sayso_cli.moving_in.report import describe
    from sayso_cli.moving_in.storing import move_in
    from sayso_cli.progress import progress_bars
    from sayso_shared.people.people import find_person

    with database() as connection, progress_bars() as progress:
        person, day_first = find_person(connection, name), dates == DateOrder.day_first if dates else None
        choices = Choices(person.name, datetime.datetime.now(ZoneInfo(person.timezone)), day_first, column, of)
        moved = move_in(connection, file, person, choices, progress, dry_run=dry_run)
    print("\n".join(describe(moved, dry_run=dry_run)))


@app.command()
def export(
    format: Annotated[
        ExportFormat, typer.Option(help="jsonl is one JSON object a line, csv is for spreadsheets, ics for calendars.")
    ] = ExportFormat.jsonl,
) -> None:
    """Write every todo to stdout, oldest first."""
    from sayso_cli.connecting import database
    from sayso_cli.data.task_export import write_csv, write_ics, write_jsonl

    write = {ExportFormat.jsonl: write_jsonl, ExportFormat.csv: write_csv, ExportFormat.ics: write_ics}[format]
    with database() as connection:
        write(connection, sys.stdout.buffer)
    sys.stdout.flush()
