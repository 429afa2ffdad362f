"""What a person wants, in terms that name no plugin. None stands for what they did not say."""

import datetime
import enum
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from sayso_runtime.model.provider import Discard


class Vague(enum.Enum):
    """They spoke of it, and it has no one certain value."""

    DATE = enum.auto()
    TIME = enum.auto()
    REPEAT = enum.auto()


class Removed(enum.Enum):
    """They want no time, or no repeat, any more. The value is the plugins' word for that."""

    NONE = "none"


When = datetime.date | Vague
Verb = Literal["complete", "reopen", "change", "delete"]


@dataclass(frozen=True)
class Schedule:
    date: When | None = None
    time: datetime.time | Vague | Removed | None = None
    repeat: str | Vague | Removed | None = None
    """An RRULE."""

    def __bool__(self) -> bool:
        return bool(self.date or self.time or self.repeat)

    def __or__(self, newer: "Schedule") -> "Schedule":
        return Schedule(newer.date or self.date, newer.time or self.time, newer.repeat or self.repeat)

    @property
    def rings(self) -> bool:
        return bool({self.time, self.repeat} - {None, Removed.NONE})


@dataclass(frozen=True)
class TodoWish:
    """A todo to propose."""

    description: str | None = None
    schedule: Schedule = field(default_factory=Schedule)
    revises: str | None = None
    """The name of the draft that this changes."""

    def updated(self, schedule: Schedule, description: str | None = None) -> Self:
        return replace(self, description=description or self.description, schedule=self.schedule | schedule)


@dataclass(frozen=True)
class EditWish:
    """Something to do to a saved todo."""

    verb: Verb
    reference: str | None = None
    """Its number, or some of its words."""
    change: TodoWish = field(default_factory=TodoWish)
    """What it is to become. An empty description is one to ask for."""
    revises: str | None = None


@dataclass(frozen=True)
class ListWish:
    """The saved todos to show."""

    text: str | None = None
    start: datetime.date | None = None
    end: datetime.date | None = None
    done: bool = False


@dataclass(frozen=True)
class FixedReply:
    """Nothing to do but answer. The text is one of `replies`, so it never holds the person's words."""

    text: str


Wish = TodoWish | EditWish | ListWish | FixedReply | Discard
