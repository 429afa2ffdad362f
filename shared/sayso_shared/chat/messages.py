"""What Sayso says, in a form that any channel can show."""

from dataclasses import field, replace
from typing import Literal

from pydantic import TypeAdapter

from sayso_shared.records import record
from sayso_shared.text import utf16_length

# In UTF-16 units. Telegram allows 4,096; the rest is room for a title and a note.
PART_SIZE = 3300

Verb = Literal["send", "edit", "clear"]


@record
class Button:
    """A button as it is shown. A press sends its `data` back."""

    label: str
    data: str
    primary: bool = False


@record
class Message:
    """One message, whose parts are shown in the order below.

    Only a field's value and the quote may hold words that are not ours, and they stay inert. A field with no value is
    a heading.
    """

    title: str = ""
    text: str = ""
    fields: list[tuple[str, str]] = field(default_factory=list)
    quote: str = ""
    note: str = ""
    buttons: list[Button] = field(default_factory=list)
    kind: Literal["plain", "preview", "result", "closed", "answer"] = "plain"
    link: str = ""
    """An address of Sayso's own with which the text ends. The web chat makes a link of nothing else."""


read_message = TypeAdapter(Message).validate_python


def split(message: Message) -> list[Message]:
    """Return parts that each fit one Telegram message, with the title on the first and the buttons on the last."""
    whole = "".join([message.text, *(f"{label}: {value}\n" for label, value in message.fields), message.quote])
    if utf16_length(whole) <= PART_SIZE:
        return [message]
    parts = [Message(text=piece, kind=message.kind) for piece in _cut(message.text)]
    parts[0] = replace(parts[0], title=message.title)
    room = PART_SIZE - utf16_length(parts[-1].text)
    pieces = [(label, piece) for label, value in message.fields for piece in _cut(value)]
    for label, piece in pieces:
        size = utf16_length(label + piece) + len(": \n")
        if size > room and (parts[-1].fields or parts[-1].text):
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
    """Return the text in pieces of at most PART_SIZE. Empty text is one empty piece."""
    pieces: list[str] = []
    start = 0
    while True:
        # Decoding drops a character that the limit cuts in half.
        piece = text[start : start + PART_SIZE].encode("utf-16-le")[: 2 * PART_SIZE].decode("utf-16-le", "ignore")
        if start + len(piece) == len(text):
            return [*pieces, piece]
        # Cut after a line if one ends in the second half, so that indentation stays whole, or else after a word.
        half = len(piece) // 2
        end = piece.rfind("\n", half) + 1 or piece.rfind(" ", half) + 1 or len(piece)
        pieces.append(piece[:end])
        start += end
