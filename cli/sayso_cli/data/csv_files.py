"""What every reader and writer of CSV files shares: their text, their rows, their headings and their formulas."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from sayso_shared.errors import PlainError

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 50
REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
"""What stands in brackets in a heading."""
# Text that only looks guarded gets an apostrophe too, so that taking one off always gives the text back.
FORMULA = re.compile(r"['\s]*[=+@-]")

Row = tuple[int, list[str]]  # A line number and its cells.


def read_limited(path: Path, megabytes: int) -> bytes:
    with path.open("rb") as file:
        content = file.read(megabytes * 2**20 + 1)
    if len(content) > megabytes * 2**20:
        raise PlainError(f"The file is over {megabytes} MB; split it.")
    return content


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        raise PlainError('The file is not UTF-8 text; save it as "CSV UTF-8".') from None


def read_rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    """Yield each row's cells, with the number of the line on which it starts.

    Unless it is `strict`, a quotation mark that is never closed swallows the rows below it.
    """
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise PlainError(f"Line {line} has a quotation mark out of place, or a huge cell; correct it.") from None


def heading_key(heading: str) -> str:
    """Return a heading without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", heading).lower()


def guard(text: str) -> str:
    """Return the text with an apostrophe before it if a spreadsheet would run it. Quotation marks do not stop that."""
    return f"'{text}" if FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
