"""The rest of a job: a request that asks for more than one step, and goes on only after the person's tap."""

import datetime
from dataclasses import dataclass, replace
from typing import Any, Literal, Self
from uuid import UUID

from pydantic import TypeAdapter, ValidationError

from sayso.text import shorten
from sayso_shared.chat.inputs import Text
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice

LONGEST_QUOTE = 300
NOT_GONE_ON = "I have not gone on with the rest of your message."

Fate = Literal["done", "left out", "unknown"]


@dataclass(frozen=True)
class Step:
    """One action that a job has led to."""

    action: str
    """Its plugin's id and its own name, with a dot between."""
    input_hash: str
    fate: Fate


@dataclass(frozen=True)
class Onward:
    """All that a later turn needs to go on with a job."""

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
        """Return the job with this fate for its latest step."""
        return replace(self, steps=(*self.steps[:-1], replace(self.steps[-1], fate=fate)))

    def button(self, label: str = "Go on") -> Choice:
        return Choice(label, "go_on", self)

    def left_undone(self, why: str = "") -> Message:
        """Return the message which says that the job has stopped, after the words in `why`."""
        return Message(text=f"{why} {NOT_GONE_ON}".strip(), quote=self.quote)


_read_onward = TypeAdapter(Onward).validate_python


def read_onward(stored: Any) -> Onward | None:
    """Return the stored job, or None if there is none or it cannot be read."""
    try:
        return _read_onward(stored) if stored else None
    except ValidationError:
        return None
