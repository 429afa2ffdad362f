"""Gives headings to a sheet or a list that has none, by what its columns hold."""

import re
from contextlib import suppress

from sayso_cli.data.csv_files import DELIMITERS, Row, read_rows
from sayso_cli.moving_in.dates import is_plain_date
from sayso_cli.moving_in.formats.sheets import DONE, OPEN, WANTED
from sayso_cli.moving_in.tables import Table, code, filled_rows, padded
from sayso_shared.errors import PlainError

TASK, DUE, TIME, STATUS, OTHER = "Task", "Due", "Time", "Done", ""
# A web page, XML, JSON or PDF by its start, and a file that is not text by its control characters.
NO_LIST = re.compile(r'\A\s*(?:<[!?]|<html|\[\s*[{\["]|%PDF)|[\x00-\x08]', re.IGNORECASE)
CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?", re.IGNORECASE)
LETTER = re.compile(r"[^\W\d_]")
PUNCTUATION = re.compile(r", (?!\d+[-/.]\d+[-/.]\d)")  # A comma and a space, unless a date follows.
ROWS_JUDGED = 200


def bare_csv_table(text: str) -> Table | None:
    """Return the table of a text that has no headings. Unless most lines are split alike, each line is one task."""
    if NO_LIST.search(text):
        return None
    lines = [(number, line.strip(" ")) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    first = [PUNCTUATION.sub(" ", line) for _, line in lines[:ROWS_JUDGED]]
    splits = {each: sum(each in line for line in first) for each in DELIMITERS}
    if splits[delimiter := max(splits, key=splits.__getitem__)] > len(first) / 2:
        return bare_table(list(read_rows(text, delimiter, strict=True)))
    with suppress(PlainError):  # A spreadsheet puts quotation marks around a cell, and a person around any words.
        lines = [(number, " ".join(cells)) for number, cells in read_rows(text, "\t", strict=True)]
    return bare_table([(number, [line.strip()]) for number, line in lines])


def bare_table(rows: list[Row]) -> Table | None:
    """Return the rows under the headings that fit them, or None if it is unclear which column has the tasks."""
    rows = filled_rows(rows)
    rows = padded(rows, max((len(cells) for _, cells in rows), default=0))
    columns = list(zip(*(cells for _, cells in rows[:ROWS_JUDGED]), strict=True))
    headings = [_heading(column) for column in columns]
    worded = [index for index, heading in enumerate(headings) if heading == TASK]
    if not worded or _may_have_header(rows, columns):
        return None
    tasks = max(worded, key=lambda index: sum(map(len, set(columns[index]))))
    for index in worded:
        headings[index] = TASK if index == tasks else OTHER
    return Table(headings, rows)


def _may_have_header(rows: list[Row], columns: list[tuple[str, ...]]) -> bool:
    """Return whether the first row with several cells could be a header, in words that Sayso does not know."""
    top = next((cells for _, cells in rows if sum(map(bool, cells)) > 1), [])
    kinds = [_kind(cell) for cell in top]
    # "Done" is a heading, unless other rows say so too.
    has_heading = any(
        code(cell) in WANTED["status"] and column.count(cell) == 1 for cell, column in zip(top, columns, strict=False)
    )
    return DUE not in kinds and (kinds.count(TASK) > 1 or has_heading)


def _heading(column: tuple[str, ...]) -> str:
    """Return the heading that fits most of a column's cells."""
    kinds = [_kind(cell) for cell in column if cell]
    return max(dict.fromkeys(kinds), key=kinds.count, default=OTHER)


def _kind(cell: str) -> str:
    if is_plain_date(cell):
        return DUE
    if CLOCK.fullmatch(cell):
        return TIME
    if code(cell) in DONE or code(cell) in OPEN:
        return OTHER if cell.isdigit() else STATUS  # A 1 is as likely an amount.
    return TASK if LETTER.search(cell) else OTHER
