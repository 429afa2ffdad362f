"""How exports write stored values, in JSON and in a spreadsheet's cells."""

import datetime
from typing import Any

import orjson


def json_line(fields: dict[str, Any]) -> bytes:
    return orjson.dumps(fields, _as_text, orjson.OPT_APPEND_NEWLINE | orjson.OPT_PASSTHROUGH_DATETIME)


def _as_text(value: datetime.date | datetime.time) -> str:
    """Return a day, a time or a moment as exports write it. A time has seconds only if an import gave it some."""
    if isinstance(value, datetime.time) and not (value.second or value.microsecond):
        return value.isoformat("minutes")
    return value.isoformat()


def as_cell(value: object) -> str:
    """Return the value of a task's field as the text of a spreadsheet's cell."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case list() | tuple():
            return " ".join(
                _as_text(each) if isinstance(each, datetime.date | datetime.time) else str(each) for each in value
            )
        case datetime.time():
            return _as_text(value)
    return str(value)
