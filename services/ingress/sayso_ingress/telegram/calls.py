"""Bot API calls whose result does not matter: toasts, "typing", and fixed notices. None of them is retried."""

import contextlib
from typing import Any

from gevent.pool import Pool

from sayso_shared.telegram.client import Telegram, TelegramError

BotCall = dict[str, Any]
"""A Bot API call's parameters, with its `method`."""


def notice_to(address: int, text: str, thread_id: int | None = None) -> BotCall:
    """Return the call that sends a fixed text to a chat, without going through the outbox."""
    call = {"method": "sendMessage", "chat_id": address, "text": text, "link_preview_options": {"is_disabled": True}}
    return call | ({"message_thread_id": thread_id} if thread_id else {})


def toast(query_id: str, text: str) -> BotCall:
    """Return the call that acknowledges a tap, and shows this text for a moment."""
    return {"method": "answerCallbackQuery", "callback_query_id": query_id, "text": text}


class BackgroundCalls:
    """A pool that makes calls while its caller goes on, and ignores their failures."""

    def __init__(self, telegram: Telegram) -> None:
        self._telegram = telegram
        self._pool = Pool(200)

    def send(self, call: BotCall) -> None:
        # Under a backlog, "typing" is not worth waiting for.
        if not (call["method"] == "sendChatAction" and self._pool.full()):
            self._pool.spawn(self._call, call)

    def _call(self, call: BotCall) -> None:
        with contextlib.suppress(TelegramError):
            self._telegram.call(call.pop("method"), call)
