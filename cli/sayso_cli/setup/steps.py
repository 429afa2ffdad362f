"""`sayso init`, which leads from nothing to a linked bot.

Each value is tried before it is kept, and it is safe to run again.
"""

import os
from collections.abc import Callable

import typer

from sayso_cli import stores
from sayso_cli.connecting import database
from sayso_cli.launcher.welcome import add_first_admin
from sayso_cli.setup.model import ask_for_model
from sayso_cli.setup.questions import keep, prompt
from sayso_cli.upgrading import upgrade_database
from sayso_ingress.telegram.connection import link_code
from sayso_shared.admin.troubles import ADVICE
from sayso_shared.db.tables import people
from sayso_shared.errors import PlainError
from sayso_shared.logs import configure_logs
from sayso_shared.people.people import list_people
from sayso_shared.people.sign_in import issue_invite
from sayso_shared.settings.env_file import read_env_file
from sayso_shared.settings.groups import CoreSettings, WebhookSettings, load
from sayso_shared.telegram.client import Telegram, TelegramError


def set_up() -> None:
    """Ask for each setting, prepare the database with its first admin, and print their invite."""
    configure_logs("init", "error")
    read_env_file()  # A bad line would have every value refused, so it is reported before the first question.
    print("In Telegram, send /newbot to @BotFather. It answers with a token.")
    _ask("SAYSO_TELEGRAM_TOKEN", "Bot token", lambda: f"That is @{_bot_name()}.", secret=True)
    ask_for_model()
    _ask(
        "SAYSO_TIMEZONE",
        f"\nTime zone (Enter for {load(CoreSettings).timezone})",
        lambda: f"New people start in {load(CoreSettings).timezone}.",
    )

    settings, bot = load(CoreSettings), _bot_name()
    with stores.running(settings, redis=False) as urls:
        upgrade_database(settings, urls.database)
        with database() as connection:
            add_first_admin(connection, settings)
            admins = list_people(connection, people.c.role == "admin", people.c.active)
            code = issue_invite(connection, admins[0].id) if bot and admins and not admins[0].telegram_id else None
    if bot:
        _offer_to_delete_webhook()
    print("\nAll set. Start Sayso with `sayso up`.")
    if code:
        print("Then open this link to become its admin. It works once, for a day:")
        print(f"\n    https://t.me/{bot}?start={code}")


def _ask(setting: str, question: str, check: Callable[[], str], *, secret: bool = False) -> None:
    """Ask for a setting until a value works or the question is skipped, and write the value to .env.

    `check` tries the value, and returns a sentence about what it found.
    """
    while typed := prompt(question, secret=secret):
        before, os.environ[setting] = os.environ.get(setting, ""), typed
        try:
            print(check())
        except PlainError as error:
            os.environ[setting] = before
            print(error)
            continue
        keep(setting, typed, before)
        return


def _bot_name() -> str | None:
    """Return the bot's user name, or None if no token is set."""
    settings = load(WebhookSettings)
    try:
        return Telegram(settings).call("getMe")["username"] if settings.telegram_token else None
    except TelegramError as error:
        raise PlainError(ADVICE[link_code(error)]) from None


def _offer_to_delete_webhook() -> None:
    settings = load(WebhookSettings)
    telegram = Telegram(settings)
    question = "\nAnother program has set this bot's webhook. Remove it, so that Sayso can poll?"
    try:
        if not settings.public_url and telegram.call("getWebhookInfo")["url"] and typer.confirm(question):
            telegram.call("deleteWebhook")
    except TelegramError:
        print("Telegram cannot be reached. Run `sayso doctor` later.")
