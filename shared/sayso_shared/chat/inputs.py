"""What a person can send, once a channel has taken its own details off."""

import re
from typing import Any, ClassVar, Literal
from uuid import UUID

from sayso.stale import Staleness
from sayso_shared.records import record

LONGEST_TEXT = 4096
MOST_PIXELS = 20_000_000
# z.ai takes 6,000 pixels a side and 5 MB, perhaps counted after base64.
VISION_SIDE, VISION_BYTES = 6000, 3_500_000
COMMAND = re.compile(r"/([A-Za-z0-9_]{1,32})(?:\s+(.*))?", re.DOTALL)


@record
class Text:
    """A written message."""

    text: str
    excerpt: str = ""
    """Somebody else's words, forwarded or quoted."""
    reply_to: str | None = None
    """The outbox's external id of the message of ours that the person replied to."""
    is_caption: bool = False
    """Whether the words came with a file that Sayso cannot read."""
    sender: str = ""
    """Who wrote the excerpt, if it was forwarded."""
    quote: str = ""
    """The part of that message of ours which they picked out."""
    kind: Literal["message"] = "message"
    needs_model: ClassVar[bool] = True


@record
class Media:
    """A voice note or a photo, which is still to be fetched and put into words."""

    what: Literal["voice", "photo"]
    file_id: str
    caption: str = ""
    """The words sent with it, which are somebody else's if the message was forwarded."""
    forwarded: bool = False
    in_album: bool = False
    reply_to: str | None = None
    sender: str = ""
    """Who it is from, if it was forwarded."""
    kind: Literal["media"] = "media"
    needs_model: ClassVar[bool] = True

    @property
    def without_file(self) -> Text | None:
        """The message that is left if the file cannot be read, or None if it has no caption."""
        text, excerpt = ("", self.caption) if self.forwarded else (self.caption, "")
        return Text(text, excerpt, self.reply_to, is_caption=True, sender=self.sender) if self.caption.strip() else None


@record
class SlashCommand:
    """A command such as `/done 3`: its name, and the words after it."""

    name: str
    words: str = ""
    kind: Literal["command"] = "command"
    needs_model: ClassVar[bool] = False


@record
class Call:
    """An action, asked for by a button or a form and so without the model. A proposal still gets its preview."""

    plugin: str
    action: str
    input: dict[str, Any]
    kind: Literal["call"] = "call"
    needs_model: ClassVar[bool] = False


@record
class Unsupported:
    """Something that Sayso cannot take, kept so that the person is told why."""

    what: Literal["edit", "long", "other", "unreadable"]
    kind: Literal["unsupported"] = "unsupported"
    needs_model: ClassVar[bool] = False


@record
class Tap:
    """A press of a button that the runtime must handle. Its presentation is already closed, so it comes only once."""

    action: str
    value: Any
    message_id: UUID | None
    draft_id: UUID | None
    obstacle: Literal["expired", "conflicted", "unapplied"] | Staleness | None
    """The reason why nothing was run, if the button was Approve."""
    kind: Literal["tap"] = "tap"
    needs_model: ClassVar[bool] = False
    """This counts only for the web page's own buttons. For those of a presentation, `take_taps` decides."""


Body = Text | Media | SlashCommand | Call | Unsupported | Tap


def read_typed(text: str) -> Text | SlashCommand:
    """Return typed text as a command or a message, for a channel that does not mark commands itself."""
    command = COMMAND.fullmatch(text)
    return SlashCommand(command[1].lower(), command[2] or "") if command else Text(text)
