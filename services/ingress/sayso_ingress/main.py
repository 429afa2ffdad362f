"""The ingress: takes Telegram's updates, by webhook or by polling, and stores them."""

import gevent

from sayso_ingress.feed import add_feed
from sayso_ingress.health import add_health
from sayso_ingress.telegram.connection import BotConnection
from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.handling import UpdateHandler
from sayso_ingress.telegram.polling import Poller
from sayso_ingress.telegram.replies import Replies
from sayso_ingress.telegram.webhook import add_webhook
from sayso_shared.bootstrap import bootstrap
from sayso_shared.chat.intake import Intake
from sayso_shared.settings.groups import WebhookSettings, load
from sayso_shared.telegram.client import Telegram
from sayso_shared.workers.serving import new_app, serve


def main() -> None:
    boot, webhook = bootstrap("ingress"), load(WebhookSettings)
    settings, db = boot.settings, boot.db
    app = new_app(__name__, static_folder=None)
    connection = None
    if webhook.telegram_token and (secret := webhook.webhook_secret):
        telegram = Telegram(webhook)
        bot = Bot(telegram.bot_id)
        registry = boot.registry()
        handler = UpdateHandler(
            db, Intake(db, boot.doorbells, registry, "telegram_private", settings.user_messages_per_minute)
        )
        connection = BotConnection(telegram, bot)
        add_webhook(app, secret, bot, handler, Replies(telegram))
        if webhook.public_url:
            gevent.spawn(connection.by_webhook, webhook.public_url, secret)
        else:
            gevent.spawn(connection.by_polling, Poller(db, telegram, bot, handler))
    add_feed(app, db)
    add_health(app, db, boot.redis, connection)
    serve(app, settings.host, settings.port, "SAYSO_PORT")
