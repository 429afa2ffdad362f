"""Delivers one row to Telegram, so that it outlasts an outage and is shown at most twice.

A send without a clear answer is unsure: it may have been shown. Since a message gets only two of those, none is spent
in doubt. A repeat, and any send during an outage, waits until Telegram answers a probe.
"""

import datetime
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sayso_notifier.channels.telegram.rendering import render
from sayso_notifier.giving_up import Undeliverable
from sayso_notifier.outbox import Delivery, Lease, Settlement
from sayso_shared.chat.messages import Message, read_message
from sayso_shared.logs import Outage
from sayso_shared.telegram.client import ErrorKind, Telegram, TelegramError
from sayso_shared.workers.worker import FROZEN_SECONDS, LONGEST_WAIT

MOST_UNSURE = 2
# An edit is safe to repeat, but one that always fails would hold up its chat.
MOST_EDIT_TRIES = 10
LONGEST_BACKOFF = 8
PROBE_SECONDS = 5
UNSURE: set[ErrorKind] = {"no_reply", "unavailable"}
OUTAGES: set[ErrorKind] = {*UNSURE, "unreachable", "unauthorized"}
# How long each stays true. An older ring is made anew, as a late one, from what is still open.
RING_LIFE = datetime.timedelta(minutes=10)
DIGEST_LIFE = datetime.timedelta(days=1)
# Short of the 30 days after which retention would delete it, and tell nobody.
MESSAGE_LIFE = datetime.timedelta(days=28)


class Sender:
    def __init__(
        self, telegram: Telegram, wait_for_turn: Callable[[Delivery], None], begin_send: Callable[[Lease], bool]
    ) -> None:
        """`begin_send` records that a send begins, and returns whether it still may."""
        self._telegram = telegram
        self._wait_for_turn = wait_for_turn
        self._begin_send = begin_send
        self._outage = Outage("telegram")
        self._failed_at = 0.0

    def deliver(self, delivery: Delivery) -> Settlement:
        """Makes one try, and returns how it ended. Raises Undeliverable."""
        try:
            self._wait_for_turn(delivery)
            if delivery.unsure or delivery.in_outage or self._failed_at > delivery.claimed_at:
                self._probe(delivery)
            if delivery.unsure < MOST_UNSURE and _is_stale(delivery):
                raise Undeliverable("too_old")
            if time.monotonic() - delivery.claimed_at > FROZEN_SECONDS - 3:  # Another notifier may have it by now.
                return delivery.result("pending")
            return self._clear(delivery) if delivery.verb == "clear" else self._show(delivery)
        except TelegramError as error:
            return self._after(error, delivery)

    def _probe(self, delivery: Delivery) -> None:
        """Raises TelegramError unless Telegram answers for this chat, on a fresh connection.

        It shows "typing", which travels the same way as a message. `getMe` is answered from the gateway's own memory.
        """
        self._telegram.reconnect()
        try:
            self._call("sendChatAction", delivery, timeout=PROBE_SECONDS, action="typing")
        except TelegramError as error:
            if error.kind != "refused":
                raise

    def _clear(self, delivery: Delivery) -> Settlement:
        if delivery.copy_id != delivery.target:
            no_buttons: dict[str, Any] = {"reply_markup": {"inline_keyboard": []}}
            self._edit("editMessageReplyMarkup", delivery, delivery.copy_id or delivery.target, no_buttons)
        return delivery.result("sent", external_id=delivery.target)

    def _show(self, delivery: Delivery) -> Settlement:
        """Edits the message if there is one to edit, and otherwise sends it."""
        message, may_send = read_message(delivery.body), delivery.unsure < MOST_UNSURE
        # An edit makes no sound, so a late one is sent as well. Only the new message then has the buttons.
        sends_too = delivery.is_late and may_send
        edited = replace(message, buttons=[]) if sends_too else message
        if (
            delivery.target
            and self._edit("editMessageText", delivery, delivery.target, render(edited))
            and not sends_too
        ):
            return delivery.result("sent", external_id=delivery.target)
        if not may_send:
            raise Undeliverable("unsure_twice")
        if not (delivery.sending or self._begin_send(delivery.lease)):
            return delivery.result("pending")
        try:
            return delivery.result("sent", external_id=f"{self._telegram.bot_id}:{self._send(delivery, message)}")
        except TelegramError as error:
            return self._after(error, delivery, unsure=error.kind in UNSURE)

    def _edit(self, method: str, delivery: Delivery, external_id: str | None, content: dict[str, Any]) -> bool:
        """Returns False if that message cannot be changed."""
        bot, _, message_id = (external_id or "").partition(":")
        if bot != str(self._telegram.bot_id):  # Message ids mean nothing to another bot.
            return False
        try:
            self._call(method, delivery, message_id=int(message_id), **content)
        except TelegramError as error:
            # A try this late follows a probe, so Telegram itself has just answered.
            keeps_failing = error.kind in UNSURE and delivery.tries >= MOST_EDIT_TRIES
            if error.kind not in ("not_modified", "not_editable", "refused") and not keeps_failing:
                raise
            return error.kind == "not_modified"
        return True

    def _send(self, delivery: Delivery, message: Message) -> int:
        content = render(message)
        if thread_id := delivery.thread_id:
            try:
                return int(self._call("sendMessage", delivery, message_thread_id=thread_id, **content)["message_id"])
            except TelegramError as error:
                if error.kind != "no_thread":
                    raise
        return int(self._call("sendMessage", delivery, **content)["message_id"])

    def _call(self, method: str, delivery: Delivery, timeout: float = 10, **parameters: Any) -> Any:
        result = self._telegram.call(method, {"chat_id": int(delivery.address or 0), **parameters}, timeout=timeout)
        self._outage.end()
        return result

    def _after(self, error: TelegramError, delivery: Delivery, *, unsure: bool = False) -> Settlement:
        if error.kind == "throttled":
            return retry(delivery, error.retry_after)
        if error.kind not in OUTAGES:
            raise Undeliverable("blocked" if error.kind == "blocked" else "refused")
        self._outage.begin(error.kind)
        self._failed_at = time.monotonic()
        backoff = min(0.5 * 2 ** min(delivery.tries - 1, 10), LONGEST_BACKOFF)
        return retry(delivery, backoff, unsure=unsure, stalled=True)


def retry(delivery: Delivery, seconds: float, **details: bool) -> Settlement:
    """Returns the result that has a delivery tried again in so many seconds. Raises Undeliverable after four weeks."""
    if delivery.age > MESSAGE_LIFE:
        raise Undeliverable("too_old")
    return delivery.result("pending", retry_in=min(seconds, LONGEST_WAIT), **details)


def _is_stale(delivery: Delivery) -> bool:
    return delivery.unasked and delivery.age > (RING_LIFE if delivery.task_ids else DIGEST_LIFE)
