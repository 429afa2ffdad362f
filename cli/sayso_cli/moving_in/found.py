"""What a reader is given, and what it finds in a file, before Sayso's own limits apply."""

from __future__ import annotations

import datetime
from collections import Counter
from dataclasses import dataclass, field
from uuid import UUID

UNREAD_DATE = "Date that was not understood"
UNREAD_REPEAT = "Repeat that Sayso cannot follow"
UNREAD_ZONE = "Time zone that is not known"
GUESSED_DATE = "Date guessed from"


@dataclass(frozen=True)
class Choices:
    """For whom a file is read, and what the admin has said about it."""

    person: str
    now: datetime.datetime
    """The present, in the person's time zone."""
    day_first: bool | None = None
    """Whether 03/04/2027 is in April, or None if the file has to show that."""
    column: str | None = None
    """The heading of a spreadsheet's column of tasks."""
    owner: str | None = None
    """Whose todos to take from one of Sayso's own exports."""


@dataclass
class FoundTodo:
    """A todo as its file has it."""

    title: str
    key: str | UUID | None = None
    """What its app knows it by, if that lasts from one export to the next. A UUID is the id of a task of Sayso's."""
    note: str = ""
    list_name: str = ""
    section: str = ""
    parent: str = ""
    """The title of the todo of which it is a subtask."""
    important: bool = False
    done: bool = False
    created_at: datetime.datetime | None = None
    finished_at: datetime.datetime | None = None
    date: datetime.date | None = None
    time: datetime.time | None = None
    zone: datetime.tzinfo | None = None
    """The zone of its time, or None for the person's own."""
    repeat: str | None = None
    phrase: str = ""
    """The words for its date, if they could mean another day tomorrow."""
    open_from: datetime.date = datetime.date.min
    """The day before which a repeat has been done."""
    later_times: tuple[datetime.time, ...] = ()
    skipped: tuple[datetime.datetime, ...] = ()
    moved: tuple[datetime.datetime, ...] = ()
    extras: list[tuple[str, str]] = field(default_factory=list)
    """The label and value of each thing that Sayso has no place for."""

    def keep(self, label: str, value: str) -> None:
        """Keep a value for the note, unless it is empty."""
        if value:
            self.extras.append((label, value))

    def set_due(self, due: datetime.date) -> None:
        """Take a day or a moment as its date, time and zone."""
        if isinstance(due, datetime.datetime):
            self.date, self.time, self.zone = due.date(), datetime.time(due.hour, due.minute), due.tzinfo
        else:
            self.date = due


@dataclass
class FoundFile:
    """All that was found in a file."""

    kind: str
    """What the file was read as, in words."""
    todos: list[FoundTodo] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    """The names of lists that count even if they are empty."""
    left_out: Counter[str] = field(default_factory=Counter)
    """How many there are of each kind of thing that becomes no todo."""

    def extend(self, other: FoundFile) -> None:
        self.todos += other.todos
        self.lists += other.lists
        self.left_out += other.left_out
