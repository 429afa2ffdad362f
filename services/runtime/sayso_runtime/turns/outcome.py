"""Everything that a turn changes, gathered in memory and then committed in one statement."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self
from uuid import UUID

from sayso_runtime.turns.turn import Draft, Shown, Summary, Turn
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import STORE_REPLIES, Choice, Replies
from sayso_shared.db.database import Database, load_sql
from sayso_shared.text import storable

FINISH_TURNS = load_sql(__file__, "finish_turns", store_replies=STORE_REPLIES)

ClosedState = Literal["superseded", "expired", "canceled", "conflicted"]


@dataclass(frozen=True)
class NewEvent:
    role: Literal["user", "assistant"]
    text: str
    excerpt: str = ""
    day: datetime.date | None = None
    draft_id: UUID | None = None


@dataclass(frozen=True)
class Closing:
    presentation_id: UUID | None
    proposal_id: UUID | None
    state: ClosedState


@dataclass
class TurnOutcome:
    chat_id: int
    lease_generation: int
    revision: int
    first: int
    answered: int
    """The first and the last input that this outcome answers."""
    unapplied: int
    conversation_id: UUID
    from_model: bool = False
    """If so, any newer input makes it stale."""
    consumes_load: bool = False
    calls: list[dict[str, Any]] = field(default_factory=list)
    """Context receipts."""
    events: list[NewEvent] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    closings: list[Closing] = field(default_factory=list)
    replies: Replies = field(default_factory=Replies)

    @classmethod
    def of(cls, turn: Turn, answered: int) -> Self:
        return cls(
            turn.id,
            turn.lease_generation,
            turn.revision,
            turn.answered + 1,
            answered,
            turn.unapplied,
            turn.conversation_id,
        )

    def say(self, message: Message | str) -> None:
        self.replies.say(message)

    def tell(self, text: str, draft_id: UUID | None = None) -> None:
        """Say it, and have the model remember it."""
        text = storable(text)  # It may be a plugin's refusal.
        self.replies.say(text, draft_id=draft_id)
        self.note(text, draft_id)

    def offer(self, message: Message, choices: Sequence[Choice], draft_id: UUID | None = None) -> Shown:
        presentation = self.replies.offer(message, choices, draft_id)
        return Shown(presentation.message_id, presentation.id, None)

    def note(self, text: str, draft_id: UUID | None = None) -> None:
        """Add to what the model will remember Sayso as having said."""
        self.events.append(NewEvent("assistant", text, draft_id=draft_id))


class Finished(NamedTuple):
    stored: bool
    is_due: bool
    """The chat has more to answer."""


def finish_turns(db: Database, outcomes: Sequence[TurnOutcome]) -> list[Finished]:
    """An outcome that is not stored was stale, or its lease has passed to another worker."""
    rows = {row["id"]: Finished(row["stands"], row["is_due"]) for row in db.run(FINISH_TURNS, outcomes=list(outcomes))}
    return [rows.get(outcome.chat_id, Finished(False, False)) for outcome in outcomes]
