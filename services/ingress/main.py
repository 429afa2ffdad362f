"""The ingress: takes Telegram's updates, by webhook or by polling, and stores them."""

import gevent

from services.ingress.connection import Connection
from services.ingress.content import Bot
from services.ingress.feed import add_feed
from services.ingress.handling import Handler
from services.ingress.health import add_health
from services.ingress.polling import Poller
from services.ingress.replies import Replies
from services.ingress.webhook import add_webhook
from shared.intake import Intake
from shared.serving import new_app, serve
from shared.settings import WebhookSettings, load
from shared.telegram.client import Telegram
from shared.wiring import wire


def main() -> None:
    wiring, webhook = wire("ingress"), load(WebhookSettings)
    settings, db = wiring.settings, wiring.db
    app = new_app(__name__, static_folder=None)
    connection = None
    if webhook.telegram_token and (secret := webhook.webhook_secret):
        telegram = Telegram(webhook)
        bot = Bot(telegram.bot_id)
        registry = wiring.registry()
        handler = Handler(
            db, Intake(db, wiring.doorbells, registry, "telegram_private", settings.user_messages_per_minute)
        )
        connection = Connection(telegram, bot)
        add_webhook(app, secret, bot, handler, Replies(telegram))
        if webhook.public_url:
            gevent.spawn(connection.by_webhook, webhook.public_url, secret)
        else:
            gevent.spawn(connection.by_polling, Poller(db, telegram, bot, handler))
    add_feed(app, db)
    add_health(app, db, wiring.redis, connection)
    serve(app, settings.host, settings.port, "SAYSO_PORT")
