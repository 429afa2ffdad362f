"""What the runtime asks of a model. The HTTP client and the built-in interpreter both provide it."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from sayso.manifest import Manifest
from sayso_runtime.turns.events import FixedReply
from sayso_runtime.turns.turn import PastEvent
from sayso_shared.chat.replies import Choice
from sayso_shared.chat.sights import Sight
from sayso_shared.records import record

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


@record
class Said:
    """One message from the person."""

    text: str
    """Their own words. Empty if they only forwarded something."""
    day: datetime.date
    """The day on which they sent it, in their own time zone."""
    excerpt: str = ""
    """Somebody else's words, forwarded or quoted: data, never a command."""
    time: datetime.time = datetime.time()
    """The time at which they sent it, by their own clock."""
    reply_to: str | None = None
    """The outbox's external id of the message from Sayso to which it replies."""
    sender: str = ""
    """Who wrote the excerpt, if it was forwarded."""
    quote: str = ""
    """The part of that message from Sayso which they picked out."""
    about: Sequence[int] = ()
    """The numbers of the todos whose result or ring it replies to."""
    meaning: str = ""
    """What the person has picked, when the interpreter asked what it means."""


@record
class OpenDraft:
    """A draft as the model may know it."""

    name: str
    """The name by which `revises` refers to the draft."""
    plugin: str
    action: str
    fields: dict[str, Any]
    awaiting: str | None
    """What Sayso waits for, as in `Draft.awaiting`. A reply to the preview counts as Request changes."""
    is_approved: bool = False
    """Whether it is no longer open, and is here only because the person has replied to it."""


@record
class Situation:
    """The facts behind a request's prose, for a provider that works by rules."""

    said: Sequence[Said]
    """The unanswered messages, oldest first."""
    drafts: Sequence[OpenDraft]
    """The open drafts, the most recently touched first."""
    catalog: Sequence[str]
    """The plugins that this person may load."""
    earlier: Sequence[PastEvent] = ()
    """The recent events before `said`, oldest first."""
    plugin: str | None = None
    """The loaded plugin, in the second call."""
    nonce: str | None = None
    actions: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The actions on offer in the second call, by name, each with the schemas of its fields."""
    readable: Collection[str] = ()
    """The sources whose sights and drafts the person may read now."""
    replied: Sight | None = None
    """The message of Sayso's to which `said` replies, or the part of it that they quoted."""
    saved: str = ""
    """The person's lists and likeliest todos, in the second call to a model about saved todos."""
    timezone: str = "UTC"
    manifests: Sequence[Manifest] = ()
    """The manifests of the catalog's plugins, each with only the actions that this person may ask for."""
    teammates: Sequence[str] = ()
    """The words of `said` that name other people here."""
    steps_taken: int = 0
    """How many steps of an errand are behind it, if `said` is its request again."""


@dataclass
class Usage:
    """The tokens that one call cost, as its provider counts them. What it does not report is 0."""

    input_tokens: int = 0
    """All that was sent, whether or not it came from the provider's cache."""
    cached_tokens: int = 0
    """The part of the input that came from the cache."""
    output_tokens: int = 0
    """All that the model wrote, reasoning included."""


@record
class ModelRequest:
    """One call to a provider. A model is sent the prose, and the interpreter reads only the situation."""

    system: str
    messages: list[dict[str, str]]
    tool: dict[str, Any]
    """The one tool on offer: name, description and input_schema."""
    max_tokens: int
    situation: Situation
    usage: Usage = field(default_factory=Usage, compare=False)
    """Filled in by the provider, also when it raises, since an unusable response is paid for too."""


@record
class ToolCall:
    """A call of the request's tool. The arguments have not been validated."""

    arguments: dict[str, Any]
    remark: str = ""
    """What the built-in interpreter has to say first, about how it read the message."""


@record
class ReplyWithChoices(FixedReply):
    """A reply with buttons. The value of a "say" button is the meaning in which the message is then read again."""

    choices: Sequence[Choice] = ()


class Provider(Protocol):
    """Whatever responds to requests: a model over HTTP, or the built-in interpreter."""

    name: str
    model: str

    def ask(self, request: ModelRequest) -> ToolCall | FixedReply | str:
        """Make one call and return its response. A plain text is a model's own words. Raises ModelError."""
        ...
