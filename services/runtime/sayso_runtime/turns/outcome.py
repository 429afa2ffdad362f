"""Everything that a turn changes, gathered in memory and then committed in one statement."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self
from uuid import UUID

from sayso_runtime.turns.events import Event, SaysoSaid
from sayso_runtime.turns.turn import Draft, Shown, Summary, Turn
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import STORE_REPLIES, Choice, Replies
from sayso_shared.chat.sights import TALK
from sayso_shared.db.database import Database, load_sql
from sayso_shared.records import record

FINISH_TURNS = load_sql(__file__, "finish_turns", store_replies=STORE_REPLIES)

ClosedState = Literal["superseded", "expired", "canceled", "conflicted"]


@record
class NewEvent:
    """An event to add to the conversation, and the draft that it is about, if any."""

    body: Event
    draft_id: UUID | None = None


@record
class Closing:
    """A set of buttons to revoke, and a proposal to close in this state."""

    presentation_id: UUID | None
    proposal_id: UUID | None
    state: ClosedState


@dataclass
class TurnOutcome:
    """All that one turn changes. Its steps add to it, and nothing is stored until `finish_turns`."""

    chat_id: int
    lease_generation: int
    revision: int
    first: int
    """The revision of the first input that this outcome answers."""
    answered: int
    """The revision of the last input that this outcome answers."""
    unapplied: int
    """The chat's new value for `Turn.unapplied`."""
    conversation_id: UUID
    from_model: bool = False
    """Whether this outcome rests on the model, in which case any newer input makes it stale."""
    consumes_load: bool = False
    """Whether this outcome uses up the turn's load receipt, and stands only while that is active."""
    failure: str | None = None
    """The safe code of what went wrong, if the turn has failed."""
    calls: list[dict[str, Any]] = field(default_factory=list)
    """The context receipt of each model call."""
    input_tokens: int = 0
    """With `output_tokens`, what the turn has cost. It counts towards the person's day even if the outcome is stale."""
    output_tokens: int = 0
    events: list[NewEvent] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    closings: list[Closing] = field(default_factory=list)
    replies: Replies = field(default_factory=Replies)

    @classmethod
    def of(cls, turn: Turn, answered: int) -> Self:
        """Return an outcome that changes nothing yet, and answers the inputs up to this revision."""
        return cls(
            turn.id,
            turn.lease_generation,
            turn.revision,
            turn.answered + 1,
            answered,
            turn.unapplied,
            turn.conversation_id,
        )

    def count_calls(self) -> None:
        """Add the tokens on the context receipts to what the turn has cost."""
        for call in self.calls:
            self.input_tokens += call["input_tokens"]
            self.output_tokens += call["output_tokens"]

    def show(self, message: Message | str, source: str = "") -> None:
        """Show the person a message. The model will see it too, as an excerpt, only if it has a `source`."""
        self.replies.say(message, source=source)

    def show_buttons(
        self, message: Message, choices: Sequence[Choice], draft_id: UUID | None = None, source: str = ""
    ) -> Shown:
        """Show the person a message with buttons. `source` is as in `show`."""
        presentation = self.replies.offer(message, choices, draft_id, source=source)
        return Shown(presentation.message_id, presentation.id, None)

    def remember(self, event: Event, draft_id: UUID | None = None) -> None:
        """Add an event to what the model will remember. The person does not see it."""
        self.events.append(NewEvent(event, draft_id))

    def show_and_remember(self, text: str, draft_id: UUID | None = None) -> None:
        """Show the person some of Sayso's fixed words, which the model will also remember."""
        self.replies.say(text, source=TALK, draft_id=draft_id)
        self.remember(SaysoSaid(text), draft_id)


class Finished(NamedTuple):
    """What became of an outcome that was handed to `finish_turns`."""

    stored: bool
    is_due: bool
    """Whether the chat has more inputs to answer."""


def finish_turns(db: Database, outcomes: Sequence[TurnOutcome]) -> list[Finished]:
    """Store these outcomes and release their chats. One that is stale, or has lost its lease, is not stored."""
    rows = {row["id"]: Finished(row["stands"], row["is_due"]) for row in db.run(FINISH_TURNS, outcomes=list(outcomes))}
    return [rows.get(outcome.chat_id, Finished(False, False)) for outcome in outcomes]
