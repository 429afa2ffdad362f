"""Writes a message as Telegram takes it: plain text with entities, never markup."""

from typing import Any

from sayso_shared.chat.messages import Message
from sayso_shared.text import utf16_length

BUTTONS_IN_A_ROW = 2
MOST_ENTITIES = 100
# Telegram rewrites these, which would move the entities. An approved value never has them.
AS_TELEGRAM_SHOWS = dict.fromkeys([*range(0x0A), *range(0x0B, 0x20)], " ") | dict.fromkeys(
    [0x0D, 0x030A, 0x0333, 0x033F, *range(0x2028, 0x202F)], ""
)


def render(message: Message) -> dict[str, Any]:
    """Return the message as Bot API parameters.

    Other people's words go inside `code`, where Telegram makes no links or commands of them.
    """
    lines: list[list[tuple[str, str | None]]] = [[(message.title, "bold")], [(message.text, None)]]
    lines += [
        [(f"{label}: ", None), _literal(value)] if value else [(label, "bold")] for label, value in message.fields
    ]
    lines += [[_literal(message.quote.lstrip())], [(message.note, "italic")]]
    text, offset, entities = "", 0, []
    for line in lines:
        first_piece, _ = line[0]
        if not first_piece:
            continue
        for piece, style in [("\n", None), *line] if text else line:
            length = utf16_length(piece)
            if style and length:
                entities.append({"type": style, "offset": offset, "length": length})
            text += piece
            offset += length
    if len(entities) > MOST_ENTITIES:  # Telegram takes no more, and a value without its entity would not be inert.
        entities = [{"type": "pre", "offset": 0, "length": offset}]
    keys = [
        {"text": button.label, "callback_data": button.data} | ({"style": "success"} if button.primary else {})
        for button in message.buttons
    ]
    rows = [keys[start : start + BUTTONS_IN_A_ROW] for start in range(0, len(keys), BUTTONS_IN_A_ROW)]
    return {
        "text": text,
        "entities": entities,
        "link_preview_options": {"is_disabled": True},
        "reply_markup": {"inline_keyboard": rows},
    }


def _literal(text: str) -> tuple[str, str]:
    # Only the end is stripped, since a later part of a long value may begin with a line's indentation.
    return text.translate(AS_TELEGRAM_SHOWS).rstrip(), "code"
