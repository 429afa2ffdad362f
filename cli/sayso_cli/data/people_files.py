"""Reads a list of people from a CSV file, as spreadsheets save them."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sayso_cli.data.csv_files import (
    DELIMITERS,
    HEADER_WITHIN_ROWS,
    REMARK,
    Row,
    decode,
    heading_key,
    read_limited,
    read_rows,
)
from sayso_shared.errors import PlainError
from sayso_shared.people.validation import PersonDetails, check_details

LARGEST_MEGABYTES = 20
# Each column's headings, without letter case, spaces, punctuation, or a remark in brackets.
HEADINGS = {
    "name": re.compile("(full|display|person|persons)?names?|person"),
    "telegram_id": re.compile("(telegram|tg)(user|chat|account)?ids?"),
    "role": re.compile("(user|sayso)?roles?"),
    "timezone": re.compile("(iana|user|local)?(timezone|tz)s?(name|id|iana)?"),
}
# A number format may add thousands separators and zero decimals. A zero in front marks a phone number.
WHOLE_NUMBER = re.compile(
    r"(?!0)(?P<digits>-?\d{1,20}|\d{1,3}(?P<mark>[,.'\u2019 ])\d{3}(?:(?P=mark)\d{3}){1,5})(?:[.,]00?)?", re.ASCII
)
ROUNDED_NUMBER = re.compile(r"\d+([.,]\d+)?e\+?\d+", re.IGNORECASE)
# A spreadsheet drops the + from a phone number, which leaves one of these. Telegram's ids are shorter so far, but it
# allows itself 52 bits, so they cannot be refused.
PHONE_LIKE = range(12_000_000_000, 10**15)


@dataclass(frozen=True)
class PeopleFile:
    """The people in a file, and a label for each column that holds something and was not read."""

    entries: list[PersonDetails]
    unread_columns: list[str]

    @property
    def phone_like(self) -> list[str]:
        """The names of those whose id looks more like a phone number with its country's code."""
        return [person.name for person in self.entries if (person.telegram_id or 0) in PHONE_LIKE]


def read_people(path: Path) -> PeopleFile:
    """Read every person in the file, or raise a PlainError that names the first bad line."""
    headings, rows = _find_header(decode(read_limited(path, LARGEST_MEGABYTES)))
    header, keys = _columns(headings), list(map(heading_key, headings))
    entries, unread = [], set[int]()
    for line, cells in rows:
        if not any(cells) or list(map(heading_key, cells)) == keys:  # Lists that are pasted together repeat the header.
            continue
        try:
            entries.append(_read_person(header, cells))
        except PlainError as error:
            raise PlainError(f"Nothing was imported because of line {line}: {error}") from None
        unread.update(index for index, cell in enumerate(cells) if cell and not header[index])
    return PeopleFile(entries, [_label(headings, index) for index in sorted(unread)])


def _find_header(text: str) -> tuple[list[str], Iterator[Row]]:
    """Return the headings and the rows below them. Rows above them are titles.

    The delimiter is the one under which some early row names the required columns.
    """
    for delimiter in DELIMITERS:
        for index, (line, cells) in enumerate(itertools.islice(read_rows(text, delimiter), HEADER_WITHIN_ROWS)):
            header = _columns(cells)
            if "name" in header and "telegram_id" in header:
                if twice := [column for column in header if column and header.count(column) > 1]:
                    raise PlainError(f"Line {line} has two {twice[0]} columns; remove one.")
                return cells, itertools.islice(read_rows(text, delimiter, strict=True), index + 1, None)
    raise PlainError("The file needs a header row with the columns name and telegram_id.")


def _columns(cells: list[str]) -> list[str | None]:
    """Return the column that each of these headings names, or None for one that is not read."""
    columns: dict[int, str] = {}
    for column, known in HEADINGS.items():
        exact = [index for index, cell in enumerate(cells) if heading_key(cell) == heading_key(column)]
        alike = [index for index, cell in enumerate(cells) if known.fullmatch(heading_key(REMARK.sub("", cell)))]
        columns |= dict.fromkeys(exact or alike, column)  # Beside "Name", "Display name" is some other column.
    return [columns.get(index) for index in range(len(cells))]


def _label(headings: list[str], index: int) -> str:
    """Return a column's heading, quoted so that it cannot steer the terminal, or its number if it has none."""
    return repr(headings[index][:40]) if headings[index] else f"column {index + 1}"


def _read_person(header: list[str | None], cells: list[str]) -> PersonDetails:
    if any(cells[len(header) :]):
        raise PlainError("It has more cells than the header; put quotation marks around a value with a comma.")
    values = dict(zip(header, cells, strict=False))
    telegram_id = read_telegram_id(values.get("telegram_id", ""))
    return check_details(
        values.get("name", ""), telegram_id, values.get("role") or None, values.get("timezone") or None
    )


def read_telegram_id(cell: str) -> int:
    """Return the id in this text, or raise a PlainError if it is missing, rounded or a phone number."""
    # '123 and ="123" are how people keep a spreadsheet from rounding a long number.
    text = " ".join(cell.strip("'=\"").split())
    if not text:
        raise PlainError("The Telegram id is missing; fill it in, or use `sayso user add` for this person.")
    if ROUNDED_NUMBER.fullmatch(text):
        raise PlainError(
            "The spreadsheet has rounded the Telegram id to a form like 5E+09; format that column as text and enter"
            " the ids again."
        )
    if not (number := WHOLE_NUMBER.fullmatch(text)):
        raise PlainError("A Telegram id must be a number in plain digits, not a @username or a phone number.")
    return int(re.sub(r"[^-\d]", "", number["digits"]))
