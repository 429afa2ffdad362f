"""Delivers one row to Telegram, so that it outlasts an outage and is shown at most twice.

A send without a clear response is unsure: it may have been shown. A message gets only two of those, so a repeat, and
any send during an outage, waits until Telegram responds to a probe.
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
from sayso_shared.telegram.client import UNSURE, ErrorKind, Telegram, TelegramError
from sayso_shared.workers.worker import FROZEN_SECONDS, LONGEST_WAIT

MOST_UNSURE = 2
# An edit is safe to repeat, but one that always fails would hold up its chat.
MOST_EDIT_TRIES = 10
LONGEST_BACKOFF = 8
PROBE_SECONDS = 5
OUTAGES: set[ErrorKind] = {*UNSURE, "unreachable", "unauthorized"}
# How long a ring and a digest stay true. An older ring is made anew, as a late one, from what is still open.
RING_LIFE = datetime.timedelta(minutes=10)
DIGEST_LIFE = datetime.timedelta(days=1)
# Any other message's life. It is under 30 days, after which retention would delete it without telling anybody.
MESSAGE_LIFE = datetime.timedelta(days=28)


class Sender:
    """Makes a delivery's Bot API calls. `begin_send` records that a send begins, and returns whether it may."""

    def __init__(self, telegram: Telegram, begin_send: Callable[[Lease], bool]) -> None:
        self._telegram = telegram
        self._begin_send = begin_send
        self._outage = Outage("telegram")
        self._failed_at = 0.0

    def deliver(self, delivery: Delivery) -> Settlement:
        """Make one try, and return how it ended. Raise Undeliverable if the message must be given up on."""
        try:
            if delivery.unsure or delivery.in_outage or self._failed_at > delivery.claimed_at:
                self._probe(delivery)
            if _may_send(delivery) and _is_stale(delivery):
                raise Undeliverable("too_old")
            if time.monotonic() - delivery.claimed_at > FROZEN_SECONDS - 3:  # Another notifier may have it by now.
                return delivery.postponed()
            return self._clear(delivery) if delivery.verb == "clear" else self._show(delivery)
        except TelegramError as error:
            return self._settle_failure(error, delivery)

    def _probe(self, delivery: Delivery) -> None:
        """Check on a fresh connection that Telegram responds for this chat, and raise TelegramError if it does not.

        It shows "typing", which travels the same way as a message. `getMe` would prove nothing, since Telegram's
        gateway answers that by itself.
        """
        self._telegram.reconnect()
        try:
            self._call("sendChatAction", delivery, timeout=PROBE_SECONDS, action="typing")
        except TelegramError as error:
            if error.kind != "refused":
                raise

    def _clear(self, delivery: Delivery) -> Settlement:
        """Take the buttons off the message, or off a tapped copy of it."""
        if delivery.copy_id != delivery.target:
            no_buttons: dict[str, Any] = {"reply_markup": {"inline_keyboard": []}}
            self._edit("editMessageReplyMarkup", delivery, delivery.copy_id or delivery.target, no_buttons)
        return delivery.sent(delivery.target)

    def _show(self, delivery: Delivery) -> Settlement:
        """Edit the message if there is one to edit, and otherwise send it."""
        message = read_message(delivery.body)
        if delivery.target:
            if delivery.is_late and _may_send(delivery):
                # An edit makes no sound, so a late one is sent as well. Only the new message then has the buttons.
                self._edit("editMessageText", delivery, delivery.target, render(replace(message, buttons=[])))
            elif self._edit("editMessageText", delivery, delivery.target, render(message)):
                return delivery.sent(delivery.target)
        return self._send(delivery, message)

    def _edit(self, method: str, delivery: Delivery, external_id: str | None, content: dict[str, Any]) -> bool:
        """Change a message that was sent earlier. Return False if it cannot be changed."""
        bot, _, message_id = (external_id or "").partition(":")
        if bot != str(self._telegram.bot_id):  # Message ids mean nothing to another bot.
            return False
        try:
            self._call(method, delivery, message_id=int(message_id), **content)
        except TelegramError as error:
            # After so many tries a probe has just succeeded, so the fault lies with this edit, and not with Telegram.
            keeps_failing = error.kind in UNSURE and delivery.tries >= MOST_EDIT_TRIES
            if error.kind not in ("not_modified", "not_editable", "refused") and not keeps_failing:
                raise
            return error.kind == "not_modified"
        return True

    def _send(self, delivery: Delivery, message: Message) -> Settlement:
        """Send a new message, once the outbox has recorded that its send begins."""
        if not _may_send(delivery):
            raise Undeliverable("unsure_twice")
        if not (delivery.sending or self._begin_send(delivery.lease)):
            return delivery.postponed()
        try:
            shown = self._send_in_thread(delivery, render(message))
        except TelegramError as error:
            return self._settle_failure(error, delivery, unsure=error.kind in UNSURE)
        return delivery.sent(f"{self._telegram.bot_id}:{int(shown['message_id'])}")

    def _send_in_thread(self, delivery: Delivery, content: dict[str, Any]) -> Any:
        """Call `sendMessage` in the chat's topic, or outside it if there is none or it has gone."""
        if delivery.thread_id:
            try:
                return self._call("sendMessage", delivery, message_thread_id=delivery.thread_id, **content)
            except TelegramError as error:
                if error.kind != "no_thread":
                    raise
        return self._call("sendMessage", delivery, **content)

    def _call(self, method: str, delivery: Delivery, timeout: float = 10, **parameters: Any) -> Any:
        result = self._telegram.call(method, {"chat_id": int(delivery.address or 0), **parameters}, timeout=timeout)
        self._outage.end()
        return result

    def _settle_failure(self, error: TelegramError, delivery: Delivery, *, unsure: bool = False) -> Settlement:
        """Return when to try again after a failed call, or raise Undeliverable if waiting would not help."""
        if error.kind == "throttled":
            return retry(delivery, error.retry_after)
        if error.kind not in OUTAGES:
            raise Undeliverable("blocked" if error.kind == "blocked" else "refused")
        self._outage.begin(error.kind)
        self._failed_at = time.monotonic()
        backoff = min(0.5 * 2 ** min(delivery.tries - 1, 10), LONGEST_BACKOFF)
        return retry(delivery, backoff, unsure=unsure, stalled=True)


def retry(delivery: Delivery, seconds: float, *, unsure: bool = False, stalled: bool = False) -> Settlement:
    """Return the settlement that asks for another try in so many seconds. Raise Undeliverable after four weeks."""
    if delivery.age > MESSAGE_LIFE:
        raise Undeliverable("too_old")
    return delivery.postponed(min(seconds, LONGEST_WAIT), unsure=unsure, stalled=stalled)


def _may_send(delivery: Delivery) -> bool:
    return delivery.unsure < MOST_UNSURE


def _is_stale(delivery: Delivery) -> bool:
    return delivery.unasked and delivery.age > (RING_LIFE if delivery.task_ids else DIGEST_LIFE)
