"""Finds the table in a CSV file or a workbook, below whatever titles it has."""

import datetime
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from sayso.text import tidy
from sayso_cli.data.csv_files import DELIMITERS, HEADER_WITHIN_ROWS, Row, heading_key, read_rows
from sayso_cli.moving_in.dates import is_plain_date
from sayso_shared.errors import PlainError

MOST_CELLS = 5_000_000
MOST_TITLES_OF_A_LIST = 3
# A table that was copied out of a chat stands between two fences, and a line may tell Excel the delimiter.
NO_ROWS = ("```", "sep=")
ZERO_DECIMALS = re.compile(r"(?<=[0-9])[.,]0+$")

Rating = Callable[[list[str]], int]
"""How much a row looks like the header. A row that cannot be it gets 0."""


@dataclass(frozen=True)
class Table:
    """A header, and the rows below it that are not empty. No row is shorter than the header."""

    headings: list[str]
    rows: list[Row]
    titles: int = 0
    """How many rows stand above the header."""

    @property
    def keys(self) -> list[str]:
        return [heading_key(heading) for heading in self.headings]

    def records(self) -> list[dict[str, str]]:
        """Return each row's cells by the keys of their headings."""
        keys = self.keys
        return [dict(zip(keys, cells, strict=False)) for _, cells in self.rows]

    def cells(self, *keys: str) -> Iterator[tuple[int, str]]:
        """Yield the line and the text of each cell in these columns."""
        columns = [index for index, key in enumerate(self.keys) if key in keys]
        return ((line, cells[index]) for line, cells in self.rows for index in columns)


def code(cell: str) -> str:
    """Return a cell that holds a keyword or a whole number as its app wrote it, whatever a spreadsheet did to it."""
    return ZERO_DECIMALS.sub("", tidy(cell).lower()).removesuffix(".")


def find_csv_table(text: str, rate: Rating) -> Table | None:
    """Return the table whose header is the best early row, under whichever delimiter makes it so."""
    best, delimiter = (0, 0), ""
    for each in DELIMITERS:
        for _, cells in itertools.islice(read_rows(text, each), HEADER_WITHIN_ROWS):
            if (rating := (rate(cells), len(cells))) > best:
                best, delimiter = rating, each
    if not best[0]:
        return None
    # In a file with one column, a comma belongs to the text.
    return find_table(read_rows(text, delimiter if best[1] > 1 else "\t", strict=True), rate)


def find_table(rows: Iterable[Row], rate: Rating) -> Table | None:
    filled = filled_rows(rows)
    ratings = [rate(cells) for _, cells in filled[:HEADER_WITHIN_ROWS]]
    if not any(ratings):
        return None
    start = ratings.index(max(ratings))
    widths = [sum(map(bool, cells)) for _, cells in filled[:HEADER_WITHIN_ROWS]]
    if widths[start : start + 2] == [1, 1] and heading_key("".join(filled[start + 1][1])) == "task":
        start += 1  # The title "To do" stands above the heading "Task".
    if ratings[start] == 1 and max(widths[:start], default=0) >= max(widths[start], 3):
        return None  # It is a row with the status "todo", say, under a header that is not known.
    if ratings[start] == 1 and any(map(is_plain_date, filled[start][1])) and not rate(filled[start][1][:1]):
        return None  # It is such a row under no header.
    if widths[start] == 1 and start > MOST_TITLES_OF_A_LIST:
        return None  # It is one word of a bare list.
    headings = filled[start][1]
    below = padded(filled[start + 1 :], len(headings))
    # Lists that are pasted together repeat the header.
    return Table(headings, [(line, cells) for line, cells in below if cells != headings], start)


def filled_rows(rows: Iterable[Row]) -> list[Row]:
    return [(line, cells) for line, cells in rows if "".join(cells) and not cells[0].startswith(NO_ROWS)]


def padded(rows: list[Row], width: int) -> list[Row]:
    """Return the rows, with empty cells added to those that have fewer than `width`."""
    if width * len(rows) > MOST_CELLS:
        raise _too_many_cells()
    return [(line, cells + [""] * (width - len(cells))) for line, cells in rows]


def read_workbook(content: bytes) -> dict[str, list[Row]]:
    """Return the rows of each sheet of an Excel or OpenDocument file, with each cell as a CSV file would have it."""
    sheets, cells = {}, 0
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in (each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if (cells := cells + sheet.height * sheet.width) > MOST_CELLS:
                raise _too_many_cells()
            first_line = sheet.start[0] + 1 if sheet.start else 1
            sheets[name] = [(line, list(map(_text, row))) for line, row in enumerate(sheet.to_python(), first_line)]
    except CalamineError:
        raise PlainError('The workbook is damaged, too large or has a password; save it as "CSV UTF-8".') from None
    return sheets


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):  # It is stored as a fraction of a day, so it may fall just short.
        return (cell + datetime.timedelta(milliseconds=500)).isoformat(" ", "seconds")
    return str(cell).strip()


def _too_many_cells() -> PlainError:
    return PlainError(f"The spreadsheet spans over {MOST_CELLS:,} cells; split it, or delete its unused columns.")
