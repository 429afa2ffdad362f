"""Telegram's "typing…" line."""

from typing import Any


def typing_action(address: str, thread_id: int | None) -> dict[str, Any]:
    """The parameters of `sendChatAction`."""
    return {"chat_id": int(address), "action": "typing"} | ({"message_thread_id": thread_id} if thread_id else {})
