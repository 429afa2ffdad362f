"""A turn: one chat under lease, with everything that is needed to answer its next inputs.

While a chat has unanswered inputs nothing in it can be approved, so the turn alone changes its drafts.
"""

import datetime
from dataclasses import field
from typing import Annotated, Any, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from pydantic import Field

from sayso_runtime.turns.events import Event
from sayso_shared.chat.errands import Errand
from sayso_shared.chat.inputs import Body
from sayso_shared.chat.sights import Sight, source_of
from sayso_shared.plugin_host.contracts import Authority
from sayso_shared.records import record

DraftState = Literal["collecting", "ready", "submitted", "abandoned", "answered"]
# The two values of `Draft.awaiting` that name no field, and so have a space. They are stored, and a model reads them.
AWAITING_CHANGES = "a correction"
AWAITING_RETRY = "another try"


@record
class Input:
    """A message, command or tap that has not been answered yet."""

    revision: int
    body: Annotated[Body, Field(discriminator="kind")]
    sent_at: datetime.datetime


@record
class PastEvent:
    """An event from an earlier turn, with the present state of the draft that it is about, if any."""

    id: int
    body: Annotated[Event, Field(discriminator="kind")]
    created_at: datetime.datetime
    draft_id: UUID | None = None
    draft_state: DraftState | None = None


@record
class PastSight:
    """A message that the person was shown, or an edit of one, with the labels of the buttons that they tapped."""

    id: int
    message_id: UUID
    sight: Sight
    created_at: datetime.datetime
    tapped: list[str] = field(default_factory=list)


@record
class Summary:
    """The lines that stand for a conversation's older events."""

    id: UUID
    through_event_id: int
    lines: list[tuple[datetime.datetime, str]]
    """A line for each of the latest exchanges that led to a plugin."""
    created_at: datetime.datetime
    talk: list[tuple[datetime.datetime, str]] = field(default_factory=list)
    """What else the person said."""


@record
class Shown:
    """A message from Sayso that has buttons."""

    message_id: UUID | None
    presentation_id: UUID
    proposal_id: UUID | None
    about: str = ""
    """Enough of a preview for the person to tell which one it was."""


@record
class Draft:
    """An action's input while it is being completed or corrected."""

    id: UUID
    name: str
    """The name by which the model knows this draft."""
    plugin: str
    action: str
    fields: dict[str, Any]
    state: DraftState = "collecting"
    revision: int = 0
    version: int = 0
    """The version of the draft's latest proposal."""
    awaiting: str | None = None
    """What Sayso waits for: the name of a field that it asked for, AWAITING_CHANGES or AWAITING_RETRY."""
    clock_time: str | None = None
    """A time that the person named, and has not yet agreed to leave out."""
    shown: Shown | None = None
    onward: Errand | None = None
    """The errand to go on with, if the person asked for more than this draft does."""
    has_foreign_text: bool = False
    """Whether foreign text may have shaped it. If so, even an MCP tool that only reads needs an approval."""

    @property
    def source(self) -> str:
        """The source of the messages about it."""
        return source_of(self.plugin, self.action)

    @property
    def is_open(self) -> bool:
        return self.state in ("collecting", "ready")

    @property
    def is_stored(self) -> bool:
        """Whether it has been shown before. A draft that is refused or answered at once is never stored."""
        return self.revision > 0

    @property
    def has_preview(self) -> bool:
        """Whether the message that it last showed is a preview, rather than a question."""
        return bool(self.shown and self.shown.proposal_id)


@record
class AwaitedReason:
    """The reason for declining a request, which the person has offered to give."""

    request_id: UUID
    revision: int
    """The revision of the one input that can give it."""
    until: datetime.datetime
    message_id: UUID
    """The message that asks for it."""


@record
class Turn:
    """A leased chat, as `claim_turns` read it: its unanswered inputs, its recent events and its open drafts."""

    id: int
    """The id of the chat."""
    lease_generation: int
    tries: int
    """How often the chat has been claimed since a turn last finished, this claim included."""
    now: datetime.datetime
    needs_model: bool
    revision: int
    """The revision of the chat's latest input."""
    answered: int
    """The revision of the latest input that has been answered."""
    unapplied: int
    """The revision of the latest message that was not acted on. Previews from before it cannot be approved."""
    conversation_id: UUID
    address: str | None
    thread_id: int | None
    person_id: int
    timezone: str
    authority: Authority
    summary: Summary | None
    inputs: list[Input]
    events: list[PastEvent]
    drafts: list[Draft]
    """The open drafts, the most recently touched first."""
    name: str = ""
    """The person's name."""
    paused: list[str] = field(default_factory=list)
    """The names of the pauses that are in force."""
    tokens_today: int = 0
    """The tokens that the person has used in all their chats since the day began in UTC."""
    unreadable_drafts: list[Draft] = field(default_factory=list)
    """What is left of the open drafts that could not be read."""
    sights: list[PastSight] = field(default_factory=list)
    """What the person has lately been shown, oldest first. It is read only for a turn that needs the model."""
    awaited_reason: AwaitedReason | None = None

    @property
    def latest_draft_state(self) -> DraftState | None:
        """The state of the draft that was last spoken of. If that ended unapproved, the latest open draft's."""
        state = next((event.draft_state for event in reversed(self.events) if event.draft_id), None)
        if state in ("submitted", "ready", "collecting"):
            return state
        return self.drafts[0].state if self.drafts else None

    def local(self, moment: datetime.datetime) -> datetime.datetime:
        """Return the moment in the person's time zone."""
        return moment.astimezone(ZoneInfo(self.timezone))
