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
    "replaced": "Another program has replaced this bot's webhook: stop it, and restart the ingress.",
    "starting": "Telegram has not answered yet.",
}
"""What to tell an admin, by the code of the trouble. Every other failure has the code "unreachable"."""
UNREACHABLE = "Telegram cannot be reached."
CHECK_SECONDS = 20


def advice_for(trouble: str) -> str:
    """Return the sentence that explains a trouble's code to an admin."""
    return TROUBLES.get(trouble, UNREACHABLE)


class BotConnection:
    """The way by which the bot's updates come, and what is wrong with it."""

    def __init__(self, telegram: Telegram, bot: Bot) -> None:
        self._telegram = telegram
        self._bot = bot
        self.trouble: str | None = "starting"
        """The code of what keeps updates from arriving, or None if all is well."""

    def by_webhook(self, public_url: str, secret: str) -> None:
        """Set the webhook, and then keep checking that it is still ours. This never returns."""
        self._introduce()
        webhook = {"url": public_url + PATH, "secret_token": secret, "allowed_updates": KINDS, "max_connections": 100}
        self._insist("setWebhook", webhook)
        self._report(None)
        while True:
            gevent.sleep(2 if self.trouble == "unreachable" else CHECK_SECONDS)
            try:
                is_ours = self._telegram.call("getWebhookInfo").get("url") == webhook["url"]
                self._note(None if is_ours else "replaced")
            except TelegramError as error:
                self._report(error)

    def by_polling(self, poller: Poller) -> None:
        """Poll for updates. This never returns."""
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
        if error is None:
            self._note(None)
        else:
            self._note(error.kind if error.kind in TROUBLES else "unreachable")

    def _note(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            if trouble:
                log.warning("telegram_trouble", advice=advice_for(trouble))
            else:
                log.info("telegram_connected", bot=self._bot.username)
        self.trouble = trouble
