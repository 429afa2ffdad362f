"""Field types for an action's input. A value that is missing or unclear becomes a question to the person."""

import datetime
import enum
import functools
import operator
import re
from typing import Annotated, Any, Final, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
)
from pydantic_core import CoreSchema, core_schema

from sayso import repeats
from sayso.errors import Unclear
from sayso.horizon import FIRST_DAY, LAST_DAY, is_within_horizon
from sayso.text import hidden_character, tidy

QUESTION = "x-question"
"""The key under which a field's schema holds its question."""
REMOVABLE = "x-removable"
"""The key that marks the schema of a `Removable` field."""

T = TypeVar("T")


class Unset(enum.Enum):
    """The type of `UNSET`."""

    UNSET = None


UNSET: Final = Unset.UNSET
"""The value of a `Removable` field whose stored value is to be taken off. In JSON it is null."""


class _NullAsUnset:
    """The annotation that reads null as UNSET. A field that is left out is not validated, and so stays None."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        kinds = [kind for kind in get_args(source) if kind not in (Unset, type(None))]
        schema = core_schema.nullable_schema(handler(functools.reduce(operator.or_, kinds)))
        as_null = core_schema.wrap_serializer_function_ser_schema(
            lambda value, write: None if value is UNSET else write(value), schema=schema
        )
        return core_schema.no_info_after_validator_function(
            lambda value: UNSET if value is None else value, schema, serialization=as_null
        )

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return handler(schema) | {REMOVABLE: True}


def ask(question: str, **constraints: Any) -> Any:
    """Return a field with the question to ask when it is missing or unclear.

    It also takes the arguments of pydantic's `Field`.
    """
    return Field(json_schema_extra={QUESTION: question}, **constraints)


def show_day(day: datetime.date) -> str:
    """Return the day as a preview shows it, such as "Monday 2027-01-04"."""
    return f"{repeats.WEEKDAYS[day.weekday()]} {day.isoformat()}"


def _line(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return _visible(tidy(value))


def _text(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return _visible(re.sub("\r\n?|[\u2028\u2029]", "\n", value).replace("\t", " ").strip())


def _visible(text: str) -> str:
    if not text:
        raise Unclear
    if hidden := hidden_character(text.replace("\n", " ")):
        raise Unclear(f"That has {hidden}, which a preview cannot show.")
    return text


def _day(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Both pydantic and `fromisoformat` accept other spellings, such as a timestamp or a week number.
    if not re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
        raise Unclear
    try:
        day = datetime.date.fromisoformat(value)
    except ValueError:
        raise Unclear(f"There is no {value} in the calendar.") from None
    if not 1 < day.year < 9999:  # Date arithmetic overflows at either end.
        raise Unclear(f"The year {day.year} is too far off.")
    return day


def _within_horizon(day: datetime.date) -> datetime.date:
    if not is_within_horizon(day):
        raise Unclear(f"I keep to the years {FIRST_DAY.year} to {LAST_DAY.year}.")
    return day


def _clock(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (found := re.fullmatch("([01]?[0-9]|2[0-3]):([0-5][0-9])(?::00)?", value)):
        raise Unclear
    return datetime.time(int(found[1]), int(found[2]))


def _later_times(times: list[datetime.time]) -> list[datetime.time]:
    if len(times) >= repeats.MOST_TIMES:
        raise Unclear(f"I can ring up to {repeats.MOST_TIMES} times a day.")
    return sorted(set(times))


def _repeat(rule: str) -> str:
    try:
        rule = repeats.normalize(rule)
    except ValueError:
        raise Unclear("I can repeat by days, weeks, months or years, but not like that.") from None
    if until := rule.partition(";UNTIL=")[2]:
        _within_horizon(datetime.date.fromisoformat(until))
    return rule


def _not_past(day: datetime.date, info: ValidationInfo) -> datetime.date:
    # An approved proposal is read back without a person, so midnight cannot undo an approval.
    if info.context and day < info.context.today:
        raise Unclear(f"{show_day(day)} has already passed.")
    return day


Line = Annotated[str, BeforeValidator(_line)]
"""One tidy line of visible text."""
Text = Annotated[str, BeforeValidator(_text)]
"""Visible text, with its line breaks."""
Secret = Annotated[str, Field(json_schema_extra={"writeOnly": True})]
"""A setting that only the host sees. Give it the default "", which is what the plugin reads."""
Day = Annotated[datetime.date, BeforeValidator(_day)]
"""An existing day, written YYYY-MM-DD."""
DueDay = Annotated[Day, AfterValidator(_not_past), AfterValidator(_within_horizon)]
"""A day that is neither in the person's past nor after the year 2199."""
Clock = Annotated[
    datetime.time,
    BeforeValidator(_clock),
    PlainSerializer(lambda time: f"{time:%H:%M}"),
    WithJsonSchema({"type": "string"}),
]
"""A time of day, written HH:MM."""
LaterTimes = Annotated[list[Clock], AfterValidator(_later_times)]
"""A reminder's further times on each of its days. `Todo.at` takes them together with the first."""
Repeat = Annotated[str, Field(max_length=200), AfterValidator(_repeat)]
"""An RRULE in whole days, weeks, months or years."""
Removable = Annotated[T | Unset | None, _NullAsUnset()]
"""A change to a stored value: a new value, `UNSET` to take it off, or the default None to leave it as it is."""
