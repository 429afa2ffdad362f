"""What a person wants, in terms that name no plugin. None stands for what they did not say."""

import datetime
import enum
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from sayso_runtime.model.provider import Discard
from sayso_runtime.turns.events import FixedReply


class Vague(enum.Enum):
    """A date, time or repeat that the person spoke of, but that has no one certain value."""

    DATE = enum.auto()
    TIME = enum.auto()
    REPEAT = enum.auto()


class Removed(enum.Enum):
    """A time or a repeat that the person no longer wants. The value is the plugins' word for that."""

    NONE = "none"


When = datetime.date | Vague
Verb = Literal["complete", "reopen", "change", "delete"]


@dataclass(frozen=True)
class Schedule:
    """The day on which a todo is due, its time and its repeat, as far as the person has said them."""

    date: When | None = None
    time: datetime.time | Vague | Removed | None = None
    repeat: str | Vague | Removed | None = None
    """The repeat, as an RRULE."""
    later_times: tuple[datetime.time, ...] | None = None
    """The times on each of its days after `time`. They come and go with it."""

    def __bool__(self) -> bool:
        return bool(self.date or self.time or self.repeat)

    def __or__(self, newer: "Schedule") -> "Schedule":
        # Where one time replaces several, the empty tuple says that the others go.
        later_times = (newer.later_times or (() if self.later_times else None)) if newer.time else self.later_times
        return Schedule(newer.date or self.date, newer.time or self.time, newer.repeat or self.repeat, later_times)

    @property
    def rings(self) -> bool:
        """Whether it has a time or a repeat, and so needs a reminder."""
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
    """The todo's number, or some of its words."""
    change: TodoWish = field(default_factory=TodoWish)
    """What the todo is to become. An empty description is one to ask for."""
    revises: str | None = None


@dataclass(frozen=True)
class ListWish:
    """The saved todos to show."""

    text: str | None = None
    start: datetime.date | None = None
    end: datetime.date | None = None
    done: bool = False


Wish = TodoWish | EditWish | ListWish | FixedReply | Discard
