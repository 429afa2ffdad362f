"""Reads a file of conversations. The head of `conversations.toml` describes the format."""

import datetime
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from sayso.todos import LONGEST_DESCRIPTION, LONGEST_LIST_NAME, LONGEST_NOTE
from sayso_shared.chat.inputs import LONGEST_TEXT
from sayso_shared.errors import PlainError

BUILT_IN_FILE = Path(__file__).with_name("conversations.toml")
DAY = re.compile(r"\{(date|weekday|day)([+-][0-9]{1,3})\}")
ANYTHING, NOTHING = ".", "^$"
SPELLINGS = {"date": "{0:%Y-%m-%d}", "weekday": "{0:%A}", "day": "{0.day} {0:%B}"}


def _compile(written: object) -> re.Pattern[str]:
    """Return the pattern for a value in the file. True stands for anything, and false or "" for nothing."""
    try:
        return re.compile(ANYTHING if written is True else str(written or NOTHING), re.IGNORECASE | re.DOTALL)
    except re.error as error:
        raise ValueError(f"that is no regular expression ({error})") from None


Pattern = Annotated[re.Pattern[str], BeforeValidator(_compile)]
Fact = Literal["description", "date", "time", "repeat", "list", "note", "important", "done"]
Wanted = dict[Fact, Pattern]


class ScriptPart(BaseModel):
    """A part of the file. A misspelt key is refused, since it would be a check that cannot fail."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class FirstTodo(ScriptPart):
    """A todo that the person has at the start."""

    description: str = Field(min_length=1, max_length=LONGEST_DESCRIPTION)
    date: datetime.date | None = None
    time: datetime.time | None = None
    repeat: str | None = None
    list: str | None = Field(default=None, min_length=1, max_length=LONGEST_LIST_NAME)
    note: str | None = Field(default=None, min_length=1, max_length=LONGEST_NOTE)
    important: bool = False

    @model_validator(mode="after")
    def _has_a_day(self) -> Self:
        if (self.time or self.repeat) and not self.date:
            raise ValueError("a time or a repeat needs a date")
        return self


class ScriptStep(ScriptPart):
    """One message or tap of the person's, and what they must then be shown."""

    say: str = Field(default="", max_length=LONGEST_TEXT)
    forward: str = Field(default="", max_length=LONGEST_TEXT)
    sender: str = ""
    reply_to: Pattern | None = None
    tap: str = ""
    if_asked: str = ""
    shows: list[Pattern] = []
    hides: list[Pattern] = []
    only_words: bool = False

    @property
    def is_message(self) -> bool:
        return bool(self.say or self.forward)

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if self.is_message == bool(self.tap):
            raise ValueError("a step has either `tap`, or `say` or `forward`")
        return self


class Script(ScriptPart):
    """A conversation as it goes at best, and how the todos must differ at its end."""

    name: str
    todos: list[FirstTodo] = []
    others: list[str] = []
    steps: list[ScriptStep] = Field(min_length=1)
    added: list[Wanted] = []
    theirs: list[Wanted] = []
    changed: dict[int, Wanted] = {}
    deleted: list[int] = []

    @model_validator(mode="after")
    def _names_its_own_todos(self) -> Self:
        if not all(1 <= number <= len(self.todos) for number in (*self.changed, *self.deleted)):
            raise ValueError("`changed` and `deleted` take the numbers of `todos`, which count from 1")
        return self


class ScriptFile(ScriptPart):
    """A whole file of conversations."""

    conversation: list[Script] = Field(min_length=1)


def read_scripts(path: Path, today: datetime.date) -> list[Script]:
    """Return a file's conversations, with their days counted from `today`. Raises PlainError."""

    def spell(found: re.Match[str]) -> str:
        return SPELLINGS[found[1]].format(today + datetime.timedelta(int(found[2])))

    try:
        return ScriptFile.model_validate(tomllib.loads(DAY.sub(spell, path.read_text("utf-8-sig")))).conversation
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise PlainError(f"{path}, {place}: {first['msg'].removeprefix('Value error, ')}.") from None
    except ValueError as error:
        raise PlainError(f"{path} must be TOML in UTF-8 ({error}).") from None
