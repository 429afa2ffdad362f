"""What the runtime asks of a model. The HTTP client and the built-in interpreter both answer to it."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

SELECT_TOOL = "skill_load"
INVOKE_TOOL = "skill_invoke"
BUILT_IN = "built-in"

ErrorCode = Literal[
    "model_timeout",
    "model_rate_limited",
    "model_unavailable",
    "model_invalid_output",
    "model_policy_rejected",
    "model_config_error",
]


class ModelError(Exception):
    """A failed call. It carries a safe code, and of what the provider said only its error's number."""

    def __init__(self, code: ErrorCode, number: int | None = None) -> None:
        super().__init__(code)
        self.code, self.number = code, number


@dataclass(frozen=True)
class Said:
    """One message from the person."""

    text: str
    """Their own words. Empty if they only forwarded something."""
    day: datetime.date
    """When they sent it, in their own time zone."""
    excerpt: str = ""
    """Somebody else's words, forwarded or quoted: data, never a command."""
    time: datetime.time = datetime.time()
    """On that day, by their own clock."""
    reply_to: str | None = None
    """The outbox's external id of the message of ours that it answers."""


@dataclass(frozen=True)
class OpenDraft:
    """A draft as the model may know it."""

    name: str
    """What `revises` calls it."""
    plugin: str
    action: str
    fields: dict[str, Any]
    awaiting: str | None
    """The field that Sayso asked for, "changes" after Request changes or a reply to its preview, or None."""


@dataclass(frozen=True)
class Situation:
    """The facts behind a request's prose, for a provider that works by rules."""

    said: Sequence[Said]
    """The unanswered messages, oldest first."""
    drafts: Sequence[OpenDraft]
    """The most recently touched first."""
    catalog: Sequence[str]
    """The plugins that this person may load."""
    earlier: Sequence[str] = ()
    """The recent events before `said`, oldest first, the person's and Sayso's in turn, ending with Sayso's."""
    plugin: str | None = None
    """In the second call: the loaded plugin."""
    nonce: str | None = None


@dataclass(frozen=True)
class ModelRequest:
    system: str
    messages: list[dict[str, str]]
    tool: dict[str, Any]
    """The one tool on offer: name, description and input_schema."""
    max_tokens: int
    situation: Situation


@dataclass(frozen=True)
class ToolCall:
    """A call of the request's tool. The arguments have not been validated."""

    arguments: dict[str, Any]


@dataclass(frozen=True)
class Discard:
    """The person's wish to discard a draft. Only the built-in interpreter can return one."""

    draft: str
    """The draft's name."""


class Provider(Protocol):
    name: str
    model: str

    def ask(self, request: ModelRequest) -> ToolCall | Discard | str:
        """Make one call and return the tool call, or else the text. Raises ModelError."""
        ...
