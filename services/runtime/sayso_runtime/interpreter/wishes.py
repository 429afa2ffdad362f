"""What a person wants. None stands for what they did not say."""

import datetime
import enum
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from sayso_runtime.turns.events import FixedReply


class Vague(enum.Enum):
    """A date, time or repeat that the person spoke of, but that has no one certain value."""

    DATE = enum.auto()
    TIME = enum.auto()
    REPEAT = enum.auto()


class Removed(enum.Enum):
    """A value that the person does not want, or no longer."""

    NONE = enum.auto()


When = datetime.date | Vague
Verb = Literal["complete", "reopen", "change", "delete"]


@dataclass(frozen=True)
class Schedule:
    """The day on which a todo is due, its time and its repeat, as far as the person has said them."""

    date: When | Removed | None = None
    time: datetime.time | Vague | Removed | None = None
    repeat: str | Vague | Removed | None = None
    """The repeat, as an RRULE."""
    later_times: tuple[datetime.time, ...] | None = None
    """The times on each of its days after `time`. They come and go with it."""
    remark: str | None = field(default=None, compare=False)
    """What to tell the person about how their words were read."""
    relative: bool | None = field(default=None, compare=False)
    """Whether the time was worked out on the person's clock, as "in an hour" is."""

    def __bool__(self) -> bool:
        return bool(self.date or self.time or self.repeat)

    def __or__(self, newer: "Schedule") -> "Schedule":
        # Where one time replaces several, the empty tuple says that the others go.
        later_times = (newer.later_times or (() if self.later_times else None)) if newer.time else self.later_times
        day, hour, rule = newer.date or self.date, newer.time or self.time, newer.repeat or self.repeat
        return Schedule(
            day, hour, rule, later_times, newer.remark or self.remark, (newer if newer.time else self).relative
        )

    @property
    def rings(self) -> bool:
        """Whether it has a time or a repeat, and so needs a reminder."""
        return bool({self.time, self.repeat} - {None, Removed.NONE})


@dataclass(frozen=True)
class Item:
    """The values of a new todo, or those that a saved one is to get."""

    description: str | None = None
    """The todo's words. An empty text is one to ask for."""
    schedule: Schedule = field(default_factory=Schedule)
    list: str | Removed | None = None
    note: str | Removed | None = None
    important: bool | None = None

    def __or__(self, newer: "Item") -> Self:
        said = {name: value for name, value in vars(newer).items() if value is not None}
        return replace(replace(self, **said), schedule=self.schedule | newer.schedule)

    def at(self, schedule: Schedule) -> Self:
        return self | Item(schedule=schedule)


@dataclass(frozen=True, kw_only=True)
class _Correctable:
    """A wish that a later message can correct, once it is a draft."""

    revises: str | None = None
    """The name of the draft that this changes."""
    awaiting: str | None = None
    """What that draft waits for, such as "date" or "items.2.date"."""

    @property
    def awaited(self) -> str:
        """The name of the field that it waits for, whichever item has it."""
        return (self.awaiting or "").rpartition(".")[2]


@dataclass(frozen=True)
class AddWish(_Correctable):
    """One or more todos to propose."""

    items: tuple[Item, ...]
    person: str | None = None
    """Who is to do it, if that is somebody else."""
    is_forwarded: bool = False
    """Whether it is made from a forward whose sender is known, and so needs a note."""


@dataclass(frozen=True)
class EditWish(_Correctable):
    """Something to do to saved todos."""

    verb: Verb
    chosen: dict[str, Any] = field(default_factory=dict)
    """The fields by which the agenda finds the todos, such as `todo` or `overdue`."""
    change: Item = field(default_factory=Item)


@dataclass(frozen=True)
class Call:
    """An action with its input. A wish that no later message corrects is one from the start."""

    plugin: str
    action: str
    input: dict[str, Any]
    revises: str | None = None
    remark: str = ""
    """What to tell the person first, about how their words were read."""


@dataclass(frozen=True)
class Discard:
    """The wish to be rid of a draft."""

    draft: str
    """The draft's name."""


Drafted = AddWish | EditWish
Wish = Drafted | Call | FixedReply | Discard
TODO, REMINDER, AGENDA, LISTS, TEAM = "todo", "reminder", "agenda", "lists", "team"
