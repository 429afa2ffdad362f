"""The two kinds of action, and what they take and give. An action's fields are its input."""

import datetime
from dataclasses import dataclass
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict

Recovery = Literal["provider_idempotency", "correlation_lookup", "operator_reconciliation_only"]
HERE = "sayso"


@dataclass(frozen=True)
class Person:
    """Whom an action is for."""

    timezone: str
    today: datetime.date
    """The day on which they asked, in their own time zone."""


@dataclass(frozen=True)
class Preview:
    """What the person approves. Sayso adds a line for any input that these lines leave out."""

    title: str
    lines: dict[str, str]


@dataclass(frozen=True)
class Receipt:
    """What was done, shown under the action's `success` title."""

    lines: dict[str, str]
    reference: str
    """The id of what was made. It is kept for a year, so it must hold none of the person's words."""


@dataclass(frozen=True)
class Answer:
    """What a read action found."""

    title: str
    lines: dict[str, str]


class Action(BaseModel):
    """The class's name becomes the action's, in snake case, and its docstring tells the model what it does."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, hide_input_in_errors=True)

    permission: ClassVar[str] = ""


class Read(Action):
    """Answers at once, with no approval. Define `answer(self, ...) -> Answer`."""


class Proposal(Action):
    """Runs once, after approval. Define a pure `preview(self, ...) -> Preview`, and `execute(self, ...) -> Receipt`.

    A method's parameters are its request for access: Sayso passes what their annotations name.
    """

    success: ClassVar[str] = "Done"
    """The title of the result. No other message may claim it."""
    operation: ClassVar[Literal["create", "update", "delete"]] = "create"
    destination: ClassVar[str] = HERE
    """Where the effect lands. Any other place than Sayso's own database needs a `recovery`."""
    recovery: ClassVar[Recovery | None] = None
    date_only: ClassVar[bool] = False
    """If the person named a clock time, Sayso asks before leaving it out."""
