"""What a model may later be told of a message that the person saw.

Only a message that is sent with a source has a sight. So an alert, a sign-in link or a feed's address never has one.
"""

from dataclasses import field
from uuid import UUID

from sayso.text import shorten
from sayso_shared.chat.messages import Message
from sayso_shared.records import record

LONGEST_SIGHT = 12_000
# The two sources that are no action, and that anybody may read.
COMMAND = "command"
"""The reply to one of Sayso's own commands."""
TALK = "talk"
"""Words that the conversation's events hold too. Their sight serves only a reply to them."""


@record
class Sight:
    """The content of one message, or of one edit of it."""

    source: str
    """The action that it comes from. The model is not told the sight once the person may no longer use that."""
    kind: str
    """The kind of the message."""
    lines: list[str]
    presentations: list[str] = field(default_factory=list)
    """The ids of its sets of buttons, which know what was tapped."""


def source_of(plugin: str, action: str | None) -> str:
    return f"{plugin}.{action}"


def source_of_attempt(plugin: str, action: str | None, request_id: UUID | None) -> str:
    """Return the source of what an attempt tells its person, or none if a model would mistake whose words it has.

    A person's request is carried out by `team`, whose text is foreign to every other plugin. An agent's may be by any.
    """
    return "" if request_id and plugin != "team" else source_of(plugin, action)


def sight_of(message: Message, source: str) -> Sight | None:
    """Return the message's sight, which holds no button's data, or None if it has no source."""
    if not source:
        return None
    fields = (f"{label}: {value}" if value else label for label, value in message.fields)
    lines, room = [], LONGEST_SIGHT
    for line in filter(None, [message.title, message.text, *fields, message.quote]):
        if room > 1:
            lines.append(line if len(line) <= room else shorten(line, room))
        room -= len(line)
    # The buttons of other messages are the same each time, or repeat the lines.
    if message.buttons and message.kind in ("plain", "answer") and not message.fields:
        lines.append("Buttons: " + ", ".join(button.label for button in message.buttons))
    return Sight(source, message.kind, lines, list(dict.fromkeys(button.data[:32] for button in message.buttons)))
