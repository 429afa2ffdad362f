"""How commands print lists."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import orjson


def print_json(value: object) -> None:
    print(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


def print_table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], if_empty: str) -> None:
    """Print these columns of the rows under their headings, or print `if_empty` if there are no rows."""
    if not rows:
        print(if_empty)
        return
    lines = [
        [name.replace("_", " ").upper() for name in columns],
        *([_cell(row[name]) for name in columns] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    return "-" if value is None else str(value)
