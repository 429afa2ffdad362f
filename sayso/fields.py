"""Field types for an action's input. A value that is missing or unclear becomes a question to the person."""

import datetime
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from sayso.text import hidden_character, tidy

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
QUESTION = "x-question"


class Unclear(ValueError):
    """Raise this in a field's validator to ask for the field again. Its reason is shown before the question."""


def ask(question: str, **constraints: Any) -> Any:
    """A required field, with the question to ask when it is missing. Takes the arguments of pydantic's `Field`."""
    return Field(json_schema_extra={QUESTION: question}, **constraints)


def show_day(day: datetime.date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {day.isoformat()}"


def _line(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    line = tidy(value)
    if not line:
        raise Unclear
    if hidden := hidden_character(line):
        raise Unclear(f"That has {hidden}, which a preview cannot show.")
    return line


def _day(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Both pydantic and `fromisoformat` accept other spellings, such as a timestamp or a week number.
    if not re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
        raise Unclear
    try:
        return datetime.date.fromisoformat(value)
    except ValueError:
        raise Unclear(f"There is no {value} in the calendar.") from None


def _not_past(day: datetime.date, info: ValidationInfo) -> datetime.date:
    # An approved proposal is read back without a person, so midnight cannot undo an approval.
    if info.context and day < info.context.today:
        raise Unclear(f"{show_day(day)} has already passed.")
    return day


Line = Annotated[str, BeforeValidator(_line)]
"""One tidy line of visible text."""
Day = Annotated[datetime.date, BeforeValidator(_day)]
"""An existing day, written YYYY-MM-DD."""
DueDay = Annotated[Day, AfterValidator(_not_past)]
"""A day that is not in the person's past."""
