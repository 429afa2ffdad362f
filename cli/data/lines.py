"""The lines of a portable export, and their reading. No error quotes the file."""

import datetime
import functools
import re
from collections.abc import Callable, Iterator
from typing import IO, Annotated, Any, Literal, TypeVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError, ValidationInfo, field_validator

from sayso import repeats
from sayso.text import hidden_character, tidy
from shared import strict_json
from shared.errors import OperatorError
from shared.people import check_entry

FORMAT = "sayso-export"
VERSION = 1
LONGEST_LINE = 65_536
DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
# Far enough from the calendar's ends for any time zone and any next day.
RINGING_YEARS = range(1970, 9999)


def _written(pattern: str, parse: Callable[[str], Any], expected: str) -> PlainValidator:
    matches = re.compile(pattern, re.DOTALL).fullmatch

    def check(value: object) -> Any:
        try:
            if isinstance(value, str) and matches(value):
                return parse(value)
        except (ValueError, OverflowError, OperatorError):
            pass
        raise ValueError(f"should be {expected}")

    return PlainValidator(check)


@functools.lru_cache(4096)
def _name(value: str) -> str:
    return check_entry(value, None, None, None).name


@functools.lru_cache(4096)
def _zone(value: str) -> str | None:
    return check_entry("anybody", None, None, value).timezone


def _description(value: str) -> str:
    text = tidy(value)
    if not 1 <= len(text) <= 500 or hidden_character(text):
        raise ValueError
    return text


def _moment(value: str) -> datetime.datetime:
    return datetime.datetime.fromisoformat(value).astimezone(datetime.UTC)


Name = Annotated[str, _written(".+", _name, "1 to 100 characters, with no control or invisible ones")]
Description = Annotated[str, _written(".+", _description, "1 to 500 characters, with no control or invisible ones")]
Zone = Annotated[str, _written(".+", _zone, "a time zone such as Europe/Berlin")]
Repeat = Annotated[str, _written(".+", repeats.normalize, "a repeat such as FREQ=WEEKLY;BYDAY=MO")]
Code = Annotated[str, _written("[!-~]{1,200}", str, "1 to 200 ASCII characters without spaces")]
Id = Annotated[UUID, _written("[0-9a-fA-F-]{36}", UUID, "a UUID")]
Day = Annotated[datetime.date, _written(DAY, datetime.date.fromisoformat, "a day, written YYYY-MM-DD")]
Time = Annotated[
    datetime.time, _written("[0-9]{2}:[0-9]{2}(:00)?", datetime.time.fromisoformat, "a time such as 08:30")
]
Moment = Annotated[
    datetime.datetime,
    _written(DAY + "[T ][0-9:.]+(Z|[+-][0-9:]+)", _moment, "a moment with its offset, such as 2027-01-12T08:30:00Z"),
]
Count = Annotated[int, Field(ge=0, le=10**9)]
Number = Annotated[int, Field(ge=1, le=10**9)]


class Line(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class Person(Line):
    name: Name
    role: Literal["operator", "admin"]
    timezone: Zone
    active: bool
    revoked: list[Code]
    digest_time: Time | None
    last_number: Count


class Provenance(Line):
    attempt_id: Id
    proposal_id: Id
    proposal_version: Count
    payload_hash: Code


class Task(Line):
    id: Id
    number: Number
    revision: Number
    description: Description
    time: Time | None
    date: Day
    repeat: Repeat | None
    timezone: Zone
    status: Literal["todo", "done"]
    source: Code
    assignee: Name
    created_by: Name
    created_at: Moment
    updated_at: Moment
    rings_on: Day | None
    rang_on: Day | None
    snoozed_until: Moment | None
    provenance: Provenance

    @field_validator("repeat")
    @classmethod
    def _has_a_time(cls, repeat: str | None, info: ValidationInfo) -> str | None:
        if repeat and not info.data.get("time"):
            raise ValueError("should be null, since the task has no time")
        return repeat

    @field_validator("date", "rings_on", "rang_on")
    @classmethod
    def _can_ring(cls, day: datetime.date | None, info: ValidationInfo) -> datetime.date | None:
        if day and info.data.get("time") and day.year not in RINGING_YEARS:
            raise ValueError(f"should be in the years {RINGING_YEARS[0]} to {RINGING_YEARS[-1]}")
        return day


class End(Line):
    people: Count
    tasks: Count


Kind = TypeVar("Kind", bound=Line)


def bad_line(number: int, fault: str) -> OperatorError:
    return OperatorError(f"Line {number}: {fault}; nothing was imported, so correct it or export again.")


def read_lines(file: IO[bytes]) -> Iterator[tuple[int, Person | Task]]:
    """Each person and task with its line's number. Only reaching the end shows that the file is whole."""
    objects = _objects(file)
    _check_header(*next(objects, (1, {})))
    names: set[str] = set()
    people = tasks = 0
    for number, members in objects:
        match members.pop("type", None):
            case "person":
                person = _checked(number, Person, members)
                names.add(person.name)
                people += 1
                yield number, person
            case "task":
                task = _checked(number, Task, members)
                for field in ("assignee", "created_by"):
                    if getattr(task, field) not in names:
                        raise bad_line(number, f"`{field}` should be the name of a person on an earlier line")
                tasks += 1
                yield number, task
            case "end":
                if _checked(number, End, members) != End(people=people, tasks=tasks):
                    raise bad_line(number, f"the counts differ from the {people} people and {tasks} tasks above")
                if extra := next(objects, None):
                    raise bad_line(extra[0], "it comes after the end line")
                return
            case _:
                raise bad_line(number, "`type` should be person, task or end")
    raise OperatorError("The file is cut short, since it has no end line; nothing was imported, so export again.")


def _objects(file: IO[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), 1):
        if len(line) > LONGEST_LINE:
            raise bad_line(number, f"it is longer than {LONGEST_LINE} bytes")
        if not line.strip():
            continue
        try:
            members = strict_json.loads(line.decode("utf-8-sig"))
        except UnicodeError:
            raise bad_line(number, "it is not UTF-8 text (a backup is read by `sayso restore`)") from None
        except ValueError:
            members = None
        if not isinstance(members, dict):
            raise bad_line(number, "it is cut short, or is not exactly one object in strict JSON, with each field once")
        yield number, members


def _check_header(number: int, header: dict[str, Any]) -> None:
    if header.get("format") != FORMAT:
        raise OperatorError("This file does not start as a Sayso export does; make one with `sayso export FILE`.")
    if type(version := header.get("version")) is not int or version < 1:
        raise bad_line(number, "`version` should be a whole number from 1")
    if version > VERSION:
        raise OperatorError("This export is from a newer Sayso; upgrade Sayso, then import it.")


def _checked(number: int, kind: type[Kind], members: dict[str, Any]) -> Kind:
    try:
        return kind.model_validate(members)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
    field = ".".join(map(str, first["loc"]))
    if first["type"] == "missing":
        raise bad_line(number, f"`{field}` is missing")
    if first["type"] == "extra_forbidden" or not field:  # The field's name is the file's own text.
        raise bad_line(number, "it has a field that an export does not have")
    if first["type"] == "model_type":
        raise bad_line(number, f"`{field}` should be an object")
    raise bad_line(number, f"`{field}` {first['msg'].removeprefix('Value error, ').removeprefix('Input ')}")
