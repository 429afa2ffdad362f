"""Telegram's "typing…" line."""

from typing import Any


def typing_action(address: str, thread_id: int | None) -> dict[str, Any]:
    """Return the parameters of `sendChatAction` that show it in this chat."""
    return {"chat_id": int(address), "action": "typing"} | ({"message_thread_id": thread_id} if thread_id else {})
