"""The lines of a portable export, and what each field may hold."""

import datetime
import functools
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic_core import CoreSchema, core_schema

from sayso import repeats
from sayso.series import MOST_EXCEPTIONS
from sayso.text import hidden_character, tidy
from sayso.todos import LONGEST_DESCRIPTION, LONGEST_LIST_NAME, LONGEST_NOTE
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import PERMISSIONS, to_use
from sayso_shared.people.validation import check_name
from sayso_shared.people.zones import check_stored_zone, find_zone
from sayso_shared.plugin_host.checks import NAME

FORMAT = "sayso-export"
VERSION = 2
DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
# Far enough from the calendar's ends for any time zone and any next day.
FIRST_RING, LAST_RING = datetime.date(1, 1, 4), datetime.date(9999, 12, 28)


def _written(pattern: str, parse: Callable[[str], Any] | None, expected: str) -> GetPydanticSchema:
    """Return a validator of text of this pattern, which says what is `expected` of any other value.

    `parse` converts the text, or raises a ValueError. The rest is left to pydantic's core, for speed.
    """
    schema: CoreSchema = core_schema.str_schema(pattern=f"(?s)^(?:{pattern})$", strict=True)
    if parse:
        schema = core_schema.no_info_after_validator_function(parse, schema)
    schema = core_schema.custom_error_schema(schema, "written", custom_error_message=f"should be {expected}")
    return GetPydanticSchema(lambda _type, _handler: schema)


def _recurring(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """Return `parse` for a field whose few values come again and again, and with a PlainError as a ValueError."""

    @functools.lru_cache(4096)
    def remembered(value: str) -> Any:
        try:
            return parse(value)
        except (OverflowError, PlainError):
            raise ValueError from None

    return remembered


def _text(longest: int, clean: Callable[[str], str]) -> GetPydanticSchema:
    """Return a validator of text that a preview could show once it is cleaned."""

    def parse(value: str) -> str:
        text = clean(value)
        if not 1 <= len(text) <= longest or hidden_character(text.replace("\n", " ")):
            raise ValueError
        return text

    return _written(".+", parse, f"1 to {longest} characters, with no control or invisible ones")


def _moment(value: str) -> datetime.datetime:
    try:
        return datetime.datetime.fromisoformat(value).astimezone(datetime.UTC)
    except OverflowError:
        raise ValueError from None


Name = Annotated[str, _written(".+", _recurring(check_name), "1 to 100 characters, with no control or invisible ones")]
Description = Annotated[str, _text(LONGEST_DESCRIPTION, tidy)]
ListName = Annotated[str, _text(LONGEST_LIST_NAME, tidy)]
Note = Annotated[str, _text(LONGEST_NOTE, str)]
ZONE = "a time zone such as Europe/Berlin"
# An approved moment keeps its zone, even a fixed one such as EST. A person's zone is looked up as everywhere else.
Zone = Annotated[str, _written(".+", _recurring(check_stored_zone), ZONE)]
PersonsZone = Annotated[str, _written(".+", _recurring(lambda name: find_zone(name) or check_stored_zone(name)), ZONE)]
Repeat = Annotated[str, _written(".+", _recurring(repeats.normalize), "a repeat such as FREQ=WEEKLY;BYDAY=MO")]
# A file that another program wrote may have codes of its own, which come out again in exports. Tokens are longer.
SHORT_CODE = "[!-~]{1,20}"
Permission = Annotated[
    str,
    _written("|".join([*PERMISSIONS, to_use(NAME.pattern), SHORT_CODE]), None, "a permission such as todo:read:self"),
]
Source = Annotated[
    str, _written(SHORT_CODE + "|[a-z]{1,15}([_.-][a-z]{1,15}){1,9}", None, "1 to 20 ASCII characters without spaces")
]
Hash = Annotated[str, _written(f"sha256:[0-9a-f]{{64}}|{SHORT_CODE}", None, "sha256: and 64 lowercase hex digits")]
Id = Annotated[str, _written("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", None, "a UUID")]
Day = Annotated[datetime.date, _written(DAY, datetime.date.fromisoformat, "a day, written YYYY-MM-DD")]
Time = Annotated[
    datetime.time, _written("[0-9]{2}:[0-9]{2}(:[0-9.]{2,9})?", datetime.time.fromisoformat, "a time such as 08:30")
]
Moment = Annotated[
    datetime.datetime,
    _written(DAY + "[T ][0-9:.]+(Z|[+-][0-9:]+)", _moment, "a moment with its offset, such as 2027-01-12T08:30:00Z"),
]
Occurrence = Annotated[
    datetime.datetime,
    _written(
        "(19|2[01])[0-9]{2}-[0-9]{2}-[0-9]{2}T[0-9:.]+",
        datetime.datetime.fromisoformat,
        "a local time, such as 2027-01-12T08:30:00",
    ),
]
Occurrences = Annotated[list[Occurrence], Field(max_length=MOST_EXCEPTIONS)]
Times = Annotated[list[Time], Field(max_length=repeats.MOST_TIMES - 1)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Number = Annotated[int, Field(ge=1, le=10**9)]


class Line(BaseModel):
    """The base of an export's lines, which converts no types and allows no unknown field."""

    model_config = ConfigDict(strict=True, extra="forbid")


class PersonLine(Line):
    """An export's line for one person."""

    name: Name
    role: Literal["operator", "admin"]
    timezone: PersonsZone
    active: bool
    revoked: list[Permission]
    digest_time: Time | None
    last_number: Count


class ListLine(Line):
    """An export's line for one list, which may be empty."""

    name: ListName
    person: Name


class MemberLine(Line):
    """An export's line for one person who is on somebody else's list."""

    list: ListName
    list_creator: Name
    person: Name


class MemberNumberLine(Line):
    """An export's line for one person's short number for somebody else's item on a shared list."""

    task: Id
    person: Name
    number: Number


class HandOverLine(Line):
    """An export's line for a task that was handed over, as its sender knows it."""

    task: Id
    sender: Name
    receiver: Name
    description: Description
    date: Day | None


class Provenance(Line):
    """The approval from which a task came."""

    attempt_id: Id
    proposal_id: Id
    proposal_version: Count
    payload_hash: Hash


class TaskLine(Line):
    """An export's line for one todo."""

    id: Id
    number: Number
    revision: Number
    description: Description
    time: Time | None
    date: Day | None
    repeat: Repeat | None
    timezone: Zone
    status: Literal["todo", "done"]
    source: Source
    assignee: Name
    created_by: Name
    created_at: Moment
    updated_at: Moment
    rings_on: Day | None
    rang_on: Day | None
    snoozed_until: Moment | None
    provenance: Provenance
    # Version 1 has none of these.
    list: ListName | None = None
    note: Note | None = None
    important: bool = False
    finished_at: Moment | None = Field(
        default_factory=lambda task: task.get("updated_at") if task.get("status") == "done" else None
    )
    later_times: Times = []
    skipped: Occurrences = []
    moved: Occurrences = []
    ring_time: Time | None = None
    rang_time: Time | None = None
    list_creator: Name | None = None
    left_by: Name | None = None

    @model_validator(mode="after")
    def _check_schedule(self) -> Self:
        if self.time and not self.date:
            raise ValueError("`date` should be a day, since the task has a time")
        if self.repeat and not self.date:
            raise ValueError("`repeat` should be null, since the task has no date")
        if self.time or self.repeat:
            for field, day in (("date", self.date), ("rings_on", self.rings_on), ("rang_on", self.rang_on)):
                if day and not FIRST_RING <= day <= LAST_RING:
                    raise ValueError(f"`{field}` should be from {FIRST_RING} to {LAST_RING}")
        if self.later_times:
            if not (self.time and self.time < min(self.later_times)):
                raise ValueError("`later_times` should be after the task's time")
            self.later_times = sorted(set(self.later_times))
        return self


class End(Line):
    """An export's last line, whose counts show that the file is whole."""

    people: Count
    tasks: Count
