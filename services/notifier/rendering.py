"""A message as Telegram takes it: plain text with entities, never markup."""

from typing import Any

from shared.messages import Message, utf16_length

BUTTONS_IN_A_ROW = 2


def render(message: Message) -> dict[str, Any]:
    """Other people's words go inside `code` or `pre`, where Telegram makes no links or commands of them."""
    lines: list[list[tuple[str, str | None]]] = [[(message.title, "bold")], [(message.text, None)]]
    lines += [[(f"{label}: ", None), (value, "pre" if "\n" in value else "code")] for label, value in message.fields]
    lines += [[(message.quote, "code")], [(message.note, "italic")]]
    text, offset, entities = "", 0, []
    for line in lines:
        if not line[0][0]:
            continue
        for piece, style in [("\n", None), *line] if text else line:
            length = utf16_length(piece)
            if style and length:
                entities.append({"type": style, "offset": offset, "length": length})
            text += piece
            offset += length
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
