"""The events of a conversation: what happened in it, kept as data in `events.body`.

Code decides by an event's type and fields. The sentence that a model reads is made in `model/context/wording.py`.
What a plugin had to say is no part of that sentence: the model gets it from the message's sight.
The field names and each `kind` are stored, so a field that is added later needs a default.
"""

import datetime
from dataclasses import field
from typing import Literal

from sayso_shared.records import record

SOMEBODY_ELSE = "somebody else"
"""The origin of text that is no plugin's. No plugin can have this id."""

Mistake = Literal[
    "several_calls",
    "unknown_tool",
    "unknown_plugin",
    "wrong_plugin",
    "unknown_action",
    "unknown_draft",
    "bad_arguments",
    "refused_input",
]


@record
class PersonSaid:
    """A message from the person. Every other event is on Sayso's side of the conversation."""

    text: str
    day: datetime.date | None = None
    """The person's own day when they sent it, which their "tomorrow" counts from."""
    excerpt: str = ""
    """Somebody else's words, forwarded or quoted."""
    sender: str = ""
    """Who wrote the excerpt, if it was forwarded."""
    kind: Literal["person_said"] = "person_said"


@record
class SaysoSaid:
    """Words from Sayso on which nothing later depends, which are a model's small talk or a fixed sentence."""

    text: str
    origins: tuple[str, ...] = ()
    """Whose text these words, or the draft that they end, may repeat: plugins' ids, or SOMEBODY_ELSE."""
    kind: Literal["sayso_said"] = "sayso_said"


@record
class FixedReply:
    """One of the built-in interpreter's replies. Two with the same name are equal, however they are worded."""

    name: str
    text: str = field(compare=False)
    kind: Literal["fixed_reply"] = "fixed_reply"


@record
class Asked:
    """A question about one field of a draft."""

    field: str
    text: str
    kind: Literal["asked"] = "asked"


@record
class Previewed:
    """A preview of a draft, shown for approval."""

    draft_name: str
    kind: Literal["previewed"] = "previewed"


@record
class Canceled:
    """A tap on Cancel proposal, which keeps the draft."""

    draft_name: str
    kind: Literal["canceled"] = "canceled"


@record
class Answered:
    """The answer of a read action."""

    action: str
    kind: Literal["answered"] = "answered"


@record
class Refused:
    """A plugin's or a hook's refusal of an input, or a read's question about it."""

    kind: Literal["refused"] = "refused"


@record
class TurnFailed:
    """A turn that could not act on the person's messages."""

    mistake: Mistake | None = None
    """What the model did wrong, if that was the cause."""
    plugin: str = ""
    """The plugin that the model had loaded by then."""
    kind: Literal["failed"] = "failed"


Event = PersonSaid | SaysoSaid | FixedReply | Asked | Previewed | Canceled | Answered | Refused | TurnFailed
