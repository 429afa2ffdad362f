"""Everything that a turn changes, gathered in memory and then committed in one statement."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self
from uuid import UUID

from services.runtime.turn import Draft, Shown, Summary, Turn
from shared.database import Database, load_sql
from shared.ids import new_id
from shared.messages import Choice, Message, Outgoing, Presentation, present, split

FINISH_TURNS = load_sql(__file__, "finish_turns")

ClosedState = Literal["superseded", "expired", "canceled", "conflicted"]


@dataclass(frozen=True)
class NewEvent:
    role: Literal["user", "assistant"]
    text: str
    excerpt: str = ""
    day: datetime.date | None = None
    draft_id: UUID | None = None


@dataclass(frozen=True)
class NewProposal:
    id: UUID
    draft_id: UUID
    version: int
    payload: str
    payload_hash: str
    preview_hash: str
    contract_digest: str
    permission: str
    roles: list[str]
    expires_at: datetime.datetime


@dataclass(frozen=True)
class Closing:
    presentation_id: UUID
    proposal_id: UUID | None
    state: ClosedState


@dataclass
class Outcome:
    chat_id: int
    lease_generation: int
    revision: int
    answered: int
    """The last input that this outcome answers."""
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
    proposals: list[NewProposal] = field(default_factory=list)
    presentations: list[Presentation] = field(default_factory=list)
    closings: list[Closing] = field(default_factory=list)
    messages: list[Outgoing] = field(default_factory=list)

    @classmethod
    def of(cls, turn: Turn, answered: int) -> Self:
        return cls(turn.id, turn.lease_generation, turn.revision, answered, turn.unapplied, turn.conversation_id)

    def say(self, message: Message | str) -> None:
        whole = Message(text=message) if isinstance(message, str) else message
        self.messages += [Outgoing(part) for part in split(whole)]

    def offer(
        self, message: Message, choices: Sequence[Choice], draft_id: UUID | None = None, proposal_id: UUID | None = None
    ) -> Shown:
        """Say something with buttons."""
        message_id = new_id()
        presentation, buttons = present(choices, message_id, draft_id, proposal_id)
        *first, last = split(replace(message, buttons=buttons))
        self.messages += [Outgoing(part, draft_id=draft_id) for part in first]
        self.messages.append(Outgoing(last, message_id, draft_id=draft_id))
        self.presentations.append(presentation)
        return Shown(message_id, presentation.id, proposal_id)

    def edit(self, message_id: UUID, message: Message | None) -> None:
        """With no message, only its buttons go."""
        self.messages.append(Outgoing(message, message_id, "edit" if message else "clear"))

    def note(self, text: str, draft_id: UUID | None = None) -> None:
        """Add to what the model will remember Sayso as having said."""
        self.events.append(NewEvent("assistant", text, draft_id=draft_id))


class Finished(NamedTuple):
    stored: bool
    is_due: bool
    """The chat has more to answer."""


def finish_turns(db: Database, outcomes: Sequence[Outcome]) -> list[Finished]:
    """An outcome that is not stored was stale, or its lease has passed to another worker."""
    rows = {row["id"]: Finished(row["stands"], row["is_due"]) for row in db.run(FINISH_TURNS, outcomes=list(outcomes))}
    return [rows.get(outcome.chat_id, Finished(False, False)) for outcome in outcomes]
