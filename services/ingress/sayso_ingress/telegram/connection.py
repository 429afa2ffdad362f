"""Introduces Sayso to Telegram, and keeps track of whether updates can reach it."""

import contextlib
from typing import Any

import gevent

from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.polling import Poller
from sayso_ingress.telegram.updates import KINDS
from sayso_ingress.telegram.webhook import PATH
from sayso_shared.chat.menu import MENU
from sayso_shared.logs import log
from sayso_shared.telegram.client import Telegram, TelegramError

TROUBLES = {
    "unauthorized": "Telegram refuses SAYSO_TELEGRAM_TOKEN: get a new one from @BotFather.",
    "other_poller": "Another program is polling with this bot token: stop it, or use another bot.",
    "webhook_active": "This bot has a webhook: set SAYSO_PUBLIC_URL, or run `sayso doctor --delete-webhook`.",
    "refused": "Telegram refuses the webhook: SAYSO_PUBLIC_URL must be a public HTTPS address.",
}
REPLACED = "Another program has replaced this bot's webhook: stop it, and restart the ingress."
CHECK_SECONDS = 20
UNREACHABLE = "Telegram cannot be reached."


class BotConnection:
    def __init__(self, telegram: Telegram, bot: Bot) -> None:
        self._telegram = telegram
        self._bot = bot
        self.trouble: str | None = "Telegram has not answered yet."

    def by_webhook(self, public_url: str, secret: str) -> None:
        self._introduce()
        webhook = {"url": public_url + PATH, "secret_token": secret, "allowed_updates": KINDS, "max_connections": 100}
        self._insist("setWebhook", webhook)
        self._report(None)
        while True:
            gevent.sleep(2 if self.trouble == UNREACHABLE else CHECK_SECONDS)
            try:
                is_ours = self._telegram.call("getWebhookInfo").get("url") == webhook["url"]
                self._note(None if is_ours else REPLACED)
            except TelegramError as error:
                self._report(error)

    def by_polling(self, poller: Poller) -> None:
        self._introduce()
        poller.run(self._report)

    def _introduce(self) -> None:
        self._bot.username = self._insist("getMe", {}).get("username")
        gevent.spawn(self._set_menu)

    def _set_menu(self) -> None:
        commands = [{"command": name, "description": purpose} for name, purpose in MENU.items()]
        with contextlib.suppress(TelegramError):  # The commands work without their menu.
            self._telegram.call("setMyCommands", {"commands": commands})

    def _insist(self, method: str, parameters: dict[str, Any]) -> Any:
        wait = 0.5
        while True:
            try:
                return self._telegram.call(method, parameters)
            except TelegramError as error:
                self._report(error)
                gevent.sleep(error.retry_after or wait)
                wait = min(2 * wait, 15)

    def _report(self, error: TelegramError | None) -> None:
        self._note(TROUBLES.get(error.kind, UNREACHABLE) if error else None)

    def _note(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            if trouble:
                log.warning("telegram_trouble", advice=trouble)
            else:
                log.info("telegram_connected", bot=self._bot.username)
        self.trouble = trouble
