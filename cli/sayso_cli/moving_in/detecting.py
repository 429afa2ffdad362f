"""Tells from a file's content which reader it needs."""

import io
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import orjson

from sayso_cli.data import backups, lines
from sayso_cli.data.csv_files import decode, heading_key, unguard
from sayso_cli.moving_in.bare import bare_csv_table, bare_table
from sayso_cli.moving_in.formats import google, own, sheets, ticktick, todoist
from sayso_cli.moving_in.found import Choices, FoundFile
from sayso_cli.moving_in.tables import Table, find_csv_table, find_table, read_workbook
from sayso_shared.errors import PlainError

LARGEST_MEGABYTES, MOST_MEMBERS = 50, 5000
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
IN_A_WORKBOOK = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
READ_IN_A_ZIP = (".csv", ".json", ".ics")
APPS_COLUMNS = (todoist.COLUMNS, ticktick.COLUMNS, own.COLUMNS)
UNKNOWN = (
    "Sayso cannot tell where this file's todos are. In a spreadsheet, write the heading Task above them, or name "
    "their heading with --column. Sayso also reads Todoist, Google Tasks, TickTick and iCalendar files."
)


def read_file(name: str, content: bytes, choices: Choices) -> FoundFile:
    """Return what the file holds, or raise a PlainError that says why it cannot be read."""
    if not content.strip():
        raise PlainError("The file is empty; export it again.")
    if content.startswith(ZIP):
        found = _read_zip(name, content, choices)
    elif content.startswith(OLD_EXCEL):
        found = _read_sheets(name, content, choices)
    else:
        found = _read_text(name, content, choices)
    if found is None:
        raise PlainError(UNKNOWN)
    return found


def _read_text(name: str, content: bytes, choices: Choices, *, only_apps: bool = False) -> FoundFile | None:
    text = decode(content).lstrip("\ufeff")
    start = text.lstrip()[:15].upper()
    if start == "BEGIN:VCALENDAR":
        from sayso_cli.moving_in.formats.ical import read_ical  # Its library is slow to load.

        return read_ical(text.lstrip(), choices)
    if start.startswith("{"):
        return _read_json(text, content, choices, only_apps=only_apps)
    table = find_csv_table(text, partial(_rate, choices=choices, only_apps=only_apps))
    if not (table or only_apps or choices.column):
        table = bare_csv_table(text)
    return _read_table(name, table, choices) if table else None


def _read_json(text: str, content: bytes, choices: Choices, *, only_apps: bool) -> FoundFile | None:
    whole = _json_object(text)
    first = whole or _json_object(text.lstrip().partition("\n")[0])
    if whole.get("kind") == google.KIND:
        return google.read_google(whole, choices)
    if first.get("format") == lines.FORMAT:
        return own.read_export(content, choices)
    if first.keys() >= own.COLUMNS:
        return own.read_json_lines(content, choices)
    if not first and (google.KIND in text or not only_apps):
        raise PlainError("The file starts as JSON does, but is cut short or damaged; export it again.")
    return None


def _json_object(text: str) -> dict[str, Any]:
    """Return the JSON object that is the whole of this text, or an empty one if the text is anything else."""
    with suppress(ValueError):
        return dict(orjson.loads(text))  # Unlike strict JSON, orjson allows a key twice, which Takeout has.
    return {}


def _rate(cells: list[str], choices: Choices, only_apps: bool = False) -> int:
    """Return how much a row looks like a header. One of a known app beats any other."""
    keys = set(map(heading_key, cells))
    if any(keys >= columns for columns in APPS_COLUMNS):
        return len(sheets.HEADINGS) + 1
    return 0 if only_apps else len(sheets.find_columns(cells, choices.column))


def _read_table(name: str, table: Table, choices: Choices) -> FoundFile:
    keys = set(table.keys)
    if keys >= todoist.COLUMNS:
        return todoist.read_todoist(table, name, choices)
    if keys >= ticktick.COLUMNS:
        return ticktick.read_ticktick(table, choices)
    table = replace(table, rows=[(line, list(map(unguard, cells))) for line, cells in table.rows])
    return own.read_own(table, choices) if keys >= own.COLUMNS else sheets.read_sheet(table, choices)


def _read_sheets(name: str, content: bytes, choices: Choices) -> FoundFile | None:
    """Read each sheet of a workbook that has tasks. If there are several, each is a list."""
    rate = partial(_rate, choices=choices)
    filled = {sheet: rows for sheet, rows in read_workbook(content).items() if rows}
    tables = {sheet: find_table(rows, rate) for sheet, rows in filled.items()}
    if not (any(tables.values()) or choices.column):  # Beside a sheet with headings, one without is rarely of tasks.
        tables = {sheet: bare_table(rows) for sheet, rows in filled.items()}
    parts = {sheet: _read_table(name, table, choices) for sheet, table in tables.items() if table}
    if len(parts) > 1:
        for sheet, part in parts.items():
            for todo in part.todos:
                todo.list_name = todo.list_name or sheet
    return _joined(list(parts.values()), "sheets that have no column of tasks", len(tables))


def _read_zip(name: str, content: bytes, choices: Choices) -> FoundFile | None:
    """Read a workbook, or the todo apps' files in a ZIP. Takeout's other files, such as contacts, are no todos."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content), metadata_encoding="utf-8")
        files = [each for each in archive.infolist() if not (each.is_dir() or each.filename.startswith("__MACOSX/"))]
        names = {each.filename for each in files}
        if {backups.MANIFEST, "tables/tasks.tsv"} <= names:
            raise PlainError("This is a backup of Sayso, which `sayso restore` reads; give this command an export.")
        is_workbook = bool(names & IN_A_WORKBOOK)
        wanted = [each for each in files if is_workbook or each.filename.lower().endswith(READ_IN_A_ZIP)]
        if len(wanted) > MOST_MEMBERS or sum(each.file_size for each in wanted) > LARGEST_MEGABYTES * 2**20:
            raise PlainError(f"The file unpacks to over {LARGEST_MEGABYTES} MB or {MOST_MEMBERS} files; split it.")
        members = [(each.filename, _unpack(archive, each)) for each in wanted]
    except backups.READ_ERRORS:
        raise PlainError("The ZIP file is damaged, cut short or has a password; download it again.") from None
    if is_workbook:
        return _read_sheets(name, content, choices)
    parts = [part for path, member in members if (part := _read_member(path, member, choices))]
    return _joined(parts, "files in the ZIP that are no todo app's", len(files))


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Return a member's bytes. One that is larger than it says fails its checksum before more is unpacked."""
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _read_member(path: str, content: bytes, choices: Choices) -> FoundFile | None:
    try:
        return _read_text(PurePosixPath(path).name, content, choices, only_apps=True)
    except PlainError as error:
        raise PlainError(f"In {path[:100]!r}: {error}") from None


def _joined(parts: list[FoundFile], others: str, total: int) -> FoundFile | None:
    """Join the sheets or files that were read. The rest of the `total` count as left out, under the label `others`."""
    if not parts:
        return None
    whole = FoundFile(" and ".join(dict.fromkeys(part.kind for part in parts)))
    for part in parts:
        whole.extend(part)
    whole.left_out[others] += total - len(parts)
    return whole
