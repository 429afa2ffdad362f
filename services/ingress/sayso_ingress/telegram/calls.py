"""Bot API calls whose result does not matter: toasts, "typing", and fixed notices. None of them is retried."""

import contextlib
from typing import Any

from gevent.pool import Pool

from sayso_shared.telegram.client import Telegram, TelegramError

BotCall = dict[str, Any]
"""A Bot API call's parameters, with its `method`."""


class BackgroundCalls:
    """A pool that makes such calls while its caller goes on."""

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
