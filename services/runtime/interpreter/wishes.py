"""What a person wants, in terms that name no plugin."""

import datetime
import enum
from dataclasses import dataclass


class Unclear(enum.Enum):
    DATE = enum.auto()
    """They spoke of a time, and it is not one certain day."""


When = datetime.date | Unclear


@dataclass(frozen=True)
class Todo:
    """A todo to propose. None stands for what the person did not say."""

    description: str | None = None
    date: When | None = None
    revises: str | None = None
    """The name of the draft that this changes."""


@dataclass(frozen=True)
class Reply:
    """Nothing to do but answer. The text is one of `replies`, so it never holds the person's words."""

    text: str


Wish = Todo | Reply
