"""What Sayso says, in a form that any channel can show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple
from uuid import UUID

from pydantic import TypeAdapter

from shared.ids import new_id

# In UTF-16 units. Telegram allows 4,096; the rest is room for a title, a text and a note.
PART_SIZE = 3300
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Verb = Literal["send", "edit", "clear"]


@dataclass(frozen=True)
class Button:
    label: str
    data: str
    primary: bool = False


@dataclass(frozen=True)
class Message:
    """Shown in this order. Only a field's value and the quote may hold words that are not ours; they stay inert."""

    title: str = ""
    text: str = ""
    fields: list[tuple[str, str]] = field(default_factory=list)
    quote: str = ""
    note: str = ""
    buttons: list[Button] = field(default_factory=list)
    kind: Literal["plain", "preview", "result", "closed"] = "plain"


read_message = TypeAdapter(Message).validate_python


@dataclass(frozen=True)
class Outgoing:
    """A row for the outbox."""

    body: Message | None
    message_id: UUID = field(default_factory=new_id)
    verb: Verb = "send"
    draft_id: UUID | None = None


@dataclass(frozen=True)
class Choice:
    """What a button will mean when it is pressed."""

    label: str
    action: str
    value: Any = None


@dataclass(frozen=True)
class Presentation:
    """Buttons, of which one can be pressed once."""

    id: UUID
    message_id: UUID
    draft_id: UUID | None
    proposal_id: UUID | None
    choices: list[Choice]


class Press(NamedTuple):
    """What a button's data stands for."""

    presentation_id: UUID
    choice: int


def present(
    choices: Sequence[Choice], message_id: UUID, draft_id: UUID | None = None, proposal_id: UUID | None = None
) -> tuple[Presentation, list[Button]]:
    """A button carries only its presentation's id and its place in it. What it means stays in the database."""
    id = new_id()
    buttons = [Button(choice.label, f"{id.hex}{n:02x}", choice.action == "approve") for n, choice in enumerate(choices)]
    return Presentation(id, message_id, draft_id, proposal_id, list(choices)), buttons


def read_button_data(data: str) -> Press | None:
    return Press(UUID(data[:32]), int(data[32:], 16)) if re.fullmatch("[0-9a-f]{34}", data) else None


def storable(text: str) -> str:
    """Postgres holds neither a NUL nor half a surrogate pair."""
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def shorten(text: str, length: int) -> str:
    """One line of at most this many characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def split(message: Message) -> list[Message]:
    """Parts that each fit one Telegram message, with the title on the first and the buttons on the last."""
    parts = [Message(message.title, message.text, kind=message.kind)]
    room = PART_SIZE
    pieces = [(label, piece) for label, value in message.fields for piece in _cut(value)]
    for label, piece in pieces:
        size = utf16_length(label + piece) + len(": \n")
        if size > room and parts[-1].fields:
            parts.append(Message(kind=message.kind))
            room = PART_SIZE
        parts[-1].fields.append((label, piece))
        room -= size
    for piece in _cut(message.quote) if message.quote else ():
        if parts[-1].quote or utf16_length(piece) > room:
            parts.append(Message(kind=message.kind))
        parts[-1] = replace(parts[-1], quote=piece)
    if len(parts) == 1:
        return [message]
    return [*parts[:-1], replace(parts[-1], note=message.note, buttons=message.buttons)]


def _cut(text: str) -> list[str]:
    pieces: list[str] = []
    start = 0
    while True:
        # Decoding drops a character that the limit cuts in half.
        piece = text[start : start + PART_SIZE].encode("utf-16-le")[: 2 * PART_SIZE].decode("utf-16-le", "ignore")
        if start + len(piece) == len(text):
            return [*pieces, piece]
        piece = piece[: piece.rfind(" ", len(piece) // 2) + 1] or piece
        pieces.append(piece)
        start += len(piece)
