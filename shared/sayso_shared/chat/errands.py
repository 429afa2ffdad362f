"""An errand that takes more than one step, and goes on only after the person's tap."""

import datetime
from dataclasses import replace
from typing import Literal, Self
from uuid import UUID

from sayso.text import shorten
from sayso_shared.chat.inputs import Text
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.records import record

LONGEST_QUOTE = 300
NOT_GONE_ON = "I have not gone on with the rest of your message."

Fate = Literal["done", "left out", "unknown"]


@record
class Step:
    """One action that an errand has led to."""

    action: str
    """Its plugin's id and its own name, with a dot between."""
    input_hash: str
    fate: Fate


@record
class Errand:
    """All that a later turn needs to go on with an errand."""

    messages: list[tuple[Text, datetime.datetime]]
    """What the person asked for, and when they sent it."""
    conversation_id: UUID
    steps: tuple[Step, ...] = ()
    since: int | None = None
    """If set, anything that the person writes after this revision cancels it."""

    @property
    def quote(self) -> str:
        """Enough of the request for the person to tell what was left undone."""
        return shorten(" ".join(body.text or body.excerpt for body, _ in self.messages), LONGEST_QUOTE)

    def ended(self, fate: Fate) -> Self:
        """Return the errand with this fate for its latest step."""
        return replace(self, steps=(*self.steps[:-1], replace(self.steps[-1], fate=fate)))

    def button(self, label: str = "Go on") -> Choice:
        return Choice(label, "go_on", self)

    def left_undone(self) -> Message:
        """Return the message which says that the errand has stopped short."""
        return Message(text=NOT_GONE_ON, quote=self.quote)


@record
class Attempted:
    """What stands for a proposal's errand in the executor, which may not read the person's messages."""

    proposal_id: UUID
    fate: Fate

    def button(self, label: str = "Go on") -> Choice:
        return Choice(label, "go_on", self)
