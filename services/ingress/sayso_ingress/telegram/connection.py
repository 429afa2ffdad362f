"""Introduces Sayso to Telegram, and keeps track of whether updates can reach it."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

import gevent

from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.link_state import Link
from sayso_ingress.telegram.polling import Poller
from sayso_ingress.telegram.updates import KINDS
from sayso_ingress.telegram.webhook import PATH
from sayso_shared.admin.shown_states import LinkState
from sayso_shared.admin.troubles import ADVICE, LinkCode
from sayso_shared.logs import log
from sayso_shared.telegram.client import ErrorKind, Telegram, TelegramError

# Every other failure means that Telegram cannot be reached.
LINK_CODES: dict[ErrorKind, LinkCode] = {
    "unauthorized": "telegram_token_refused",
    "other_poller": "telegram_other_poller",
    "webhook_active": "telegram_webhook_active",
    "refused": "telegram_webhook_refused",
}
WEBHOOK_OPTIONS = {"allowed_updates": KINDS, "max_connections": 100}
CHECK_SECONDS = 8
# Telegram goes on reporting its last error long after its posts get through again.
ERROR_COUNTS_FOR_SECONDS = 120


def link_code(error: TelegramError) -> LinkCode:
    """Return the code of the trouble that a failed call shows."""
    return LINK_CODES.get(error.kind, "telegram_unreachable")


def judge_webhook(info: dict[str, Any], ours: str) -> LinkState:
    """Return the state of the link, given the result of `getWebhookInfo` and the address of our webhook."""
    if info.get("url") != ours:
        return "telegram_webhook_replaced"
    has_just_failed = time.time() - info.get("last_error_date", 0) < ERROR_COUNTS_FOR_SECONDS
    return "telegram_webhook_failing" if has_just_failed and info.get("pending_update_count") else "connected"


class BotConnection:
    """The way by which the bot's updates come, and what is wrong with it."""

    def __init__(self, telegram: Telegram, bot: Bot, menu: dict[str, str]) -> None:
        self._telegram = telegram
        self._bot = bot
        self._menu = menu
        self.link = Link()

    def by_webhook(self, public_url: str, secret: str) -> None:
        """Set the webhook, and then keep checking that it is still ours, and that it works. This never returns."""
        url = public_url + PATH
        with self._noting_failure():
            self._introduce()
            self._insist("setWebhook", {"url": url, "secret_token": secret, **WEBHOOK_OPTIONS})
            self._note("connected")
            while True:
                gevent.sleep(2 if self.link.state == "telegram_unreachable" else CHECK_SECONDS)
                try:
                    self._note(judge_webhook(self._telegram.call("getWebhookInfo", timeout=5), url))
                except TelegramError as error:
                    self._report(error)

    def by_polling(self, poller: Poller) -> None:
        """Poll for updates. This never returns."""
        with self._noting_failure():
            self._introduce()
            poller.run(self._report)

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        """Count the link as broken if its loop raises, so that a loop that keeps failing does not look well."""
        try:
            yield
        except Exception:
            self._note("telegram_unreachable")
            raise

    def _introduce(self) -> None:
        self._bot.username = self._insist("getMe", {}).get("username")
        gevent.spawn(self._set_menu)

    def _set_menu(self) -> None:
        commands = [{"command": name, "description": purpose} for name, purpose in self._menu.items()]
        with contextlib.suppress(TelegramError):  # The commands work without their menu.
            self._telegram.call("setMyCommands", {"commands": commands})

    def _insist(self, method: str, parameters: dict[str, Any]) -> Any:
        """Repeat a call until it succeeds, and return its result."""
        wait = 0.5
        while True:
            try:
                return self._telegram.call(method, parameters)
            except TelegramError as error:
                self._report(error)
                gevent.sleep(error.retry_after or wait)
                wait = min(2 * wait, 15)

    def _report(self, error: TelegramError | None) -> None:
        self._note(link_code(error) if error else "connected")

    def _note(self, state: LinkState) -> None:
        if state == self.link.state:
            return
        self.link.change_to(state)
        if state == "connected":
            log.info("telegram_connected", bot=self._bot.username)
        else:
            log.warning("telegram_trouble", advice=ADVICE[state])
