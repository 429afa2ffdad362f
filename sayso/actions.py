"""The two kinds of action, and what they take and give. An action's fields are its input."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, with_config

Recovery = Literal["provider_idempotency", "correlation_lookup", "operator_reconciliation_only"]
Operation = Literal["create", "update", "delete"]
Trigger = Literal["todo_due", "daily"]
HERE = "sayso"
"""The `destination` of an action whose effect lands in Sayso's own database."""

T = TypeVar("T")
# A service's ids are often numbers, and refusing one after the effect would make a success an unknown outcome.
_numbers_as_text = with_config(ConfigDict(coerce_numbers_to_str=True))


@dataclass(frozen=True)
class Person:
    """The person whom an action is for."""

    timezone: str
    """The name of their time zone, such as "Europe/Berlin"."""
    now: datetime.datetime
    """The moment when they asked, on their own clock."""
    plugins: Sequence[str] = ()
    """The ids of the plugins that this person may use. Empty during `execute`."""
    id: int = 0
    """A number that is theirs for good, in every channel. It is 0 where a call is for nobody."""
    name: str = ""
    """Their name in Sayso, which an admin can change."""

    @property
    def today(self) -> datetime.date:
        """The day on which they asked, on their own clock."""
        return self.now.date()


@dataclass(frozen=True)
class Attempt:
    """The carrying out of one approval. It is the same for every try and every lookup."""

    key: str
    """A UUID to give to a service that takes an idempotency key."""
    started_at: datetime.datetime
    """The moment of the approval."""

    @property
    def marker(self) -> str:
        """Letters and digits to leave in what is made, so that it can be found again."""
        return marker_of(self.key)


def marker_of(key: str) -> str:
    """Return the marker of the attempt that has this key."""
    return key.replace("-", "")[-16:]


@dataclass(frozen=True)
class Found(Generic[T]):
    """The thing that `resolve` has found for a proposal to act on."""

    target: T
    """The thing itself. It is bound into the proposal, and passed to any parameter named `target`."""
    input: dict[str, Any] = field(default_factory=dict)
    """Exact values that replace vague fields of the action's input."""


@dataclass(frozen=True)
class Shortcut:
    """A button that calls an action: one of this plugin's by name, or another's as `plugin.action`.

    With a target, which must be shown beside it, a proposal is approved by the tap itself, for 30 days.
    """

    label: str
    action: str
    input: dict[str, Any] = field(default_factory=dict)
    target: Any = None


@dataclass(frozen=True)
class Single:
    """The proposal that one item of a batch would be alone. The item is held to that action's rules and guards."""

    number: int
    """The item's place in the batch, counted from 1."""
    about: str
    """The words by which a refusal names the item."""
    plugin: str
    action: str
    input: dict[str, Any] | None
    """What the guards are told. With None they are told nothing, but the person must still be allowed the action."""


@_numbers_as_text
@dataclass(frozen=True)
class Preview:
    """The title and lines that the person approves. Sayso adds a line for any input that these leave out."""

    title: str
    lines: dict[str, str]
    lapses_at: AwareDatetime | None = None
    """When it should first take effect, as a reminder's ring does. If it is unapproved then, the person is told."""


@_numbers_as_text
@dataclass(frozen=True)
class Receipt:
    """The account of what a proposal did, which is shown under the action's `success` title."""

    lines: dict[str, str]
    reference: str
    """The id of what was made. It is kept for a year, so it must hold none of the person's words."""
    shortcuts: Sequence[Shortcut] = ()
    title: str = ""
    """A title to show in place of `success`, such as its plural."""


@_numbers_as_text
@dataclass(frozen=True)
class Answer:
    """The result of a read action.

    Only the lines' values may hold the person's words. A line with no value is a heading.
    """

    title: str
    lines: Sequence[tuple[str, str]] = ()
    text: str = ""
    shortcuts: Sequence[Shortcut] = ()
    closes: bool = False
    """Whether a tap turns this message into its result. If not, results come as new messages."""


class Settings(BaseModel):
    """A plugin's settings, which an admin gives. A method asks for them by annotating a parameter with its subclass."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Account(BaseModel):
    """A plugin's settings and secrets that each person gives for themselves, on a web page.

    A method asks for them by annotating a parameter with its subclass.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Action(BaseModel):
    """The base of everything that Sayso can call in a plugin. Its fields are its input.

    The class's name becomes the action's, in snake case, and its docstring tells the model what it does.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, hide_input_in_errors=True, serialize_by_alias=True
    )

    permission: ClassVar[str] = ""
    """The permission that a person needs to use the action: "plugin:ID:use". A proposal must have it."""
    hidden: ClassVar[bool] = False
    """Whether the action is kept from the model. Shortcuts and triggers still call it."""
    requires: ClassVar[str] = ""
    """The name of a setting without which the action is absent."""
    command: ClassVar[str] = ""
    """A chat command that calls the action without the model. Any words after the command fill its first field."""


class Read(Action):
    """An action that answers at once, with no approval. Define `answer(self, ...) -> Answer | None`."""

    trigger: ClassVar[Trigger | None] = None
    """When Sayso calls the action unasked: as a reminder rings, with a `Ring`, or at each person's digest time."""


class Proposal(Action):
    """An action that runs once, after the person has approved its preview.

    Define a pure `preview(self, ...) -> Preview`, and `execute(self, ...) -> Receipt`.

    To act on something that exists, also define a read-only `resolve(self, ...) -> Found[Its type]`.
    A built-in one that creates several `items` also defines a pure `as_singles(self) -> Sequence[Single]`.
    A method's parameters are its request for access: Sayso passes what their annotations name.
    """

    success: ClassVar[str] = "Done"
    """The title of the result. No other message may claim it."""
    operation: ClassVar[Operation] = "create"
    """The kind of change that the action makes."""
    destination: ClassVar[str] = HERE
    """Where the effect lands. Any other place than Sayso's own database needs a `recovery`."""
    recovery: ClassVar[Recovery | None] = None
    """How an unclear outcome is settled: by a repeat under the same key, by `reconcile`, or by an admin."""
    check: ClassVar[str] = ""
    """What the person should check if the outcome is unknown."""
    date_only: ClassVar[bool] = False
    """Whether the action takes a day but no time. If the person named a time, Sayso asks before leaving it out."""
