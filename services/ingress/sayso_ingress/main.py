"""Starts the ingress: connects to Telegram, adds the other routes, and serves them."""

from functools import partial

import gevent
from flask import Flask
from gevent.event import Event

from sayso_ingress.agents.routes import AgentApi
from sayso_ingress.agents.waiting import Waiting
from sayso_ingress.feed import add_feed
from sayso_ingress.health import add_health
from sayso_ingress.telegram.alerting import watch_notifier
from sayso_ingress.telegram.calls import BackgroundCalls
from sayso_ingress.telegram.connection import BotConnection
from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.handling import CHANNEL, UpdateHandler
from sayso_ingress.telegram.link_state import Link, record_bot
from sayso_ingress.telegram.polling import Poller
from sayso_ingress.telegram.webhook import add_webhook
from sayso_shared.bootstrap import Bootstrap
from sayso_shared.chat.intake import Intake
from sayso_shared.chat.menu import menu_of
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.settings.groups import WebhookSettings, load
from sayso_shared.telegram.client import Telegram
from sayso_shared.workers.loops import keep_running, run_until_done
from sayso_shared.workers.serving import new_app, serve


def main(boot: Bootstrap) -> None:
    app = new_app(__name__, static_folder=None)
    registry, stopping = boot.registry(), Event()
    link = _connect_telegram(app, boot, registry)
    gevent.spawn(run_until_done, "record_bot", partial(record_bot, boot.db, has_bot=link is not None), pause=10)
    add_feed(app, boot.db)
    AgentApi(boot.db, registry, Waiting(boot.changes, stopping), boot.settings.agent_requests_per_minute).add_to(app)
    add_health(app, boot.health, link)
    serve(app, boot.settings.host, boot.settings.port, "SAYSO_PORT", stopping)


def _connect_telegram(app: Flask, boot: Bootstrap, registry: Registry) -> Link | None:
    """Start to receive updates: by webhook if Sayso has a public address, or else by polling. With no bot, do not."""
    settings = load(WebhookSettings)
    if not (settings.telegram_token and (secret := settings.webhook_secret)):
        return None
    telegram = Telegram(settings)
    bot = Bot(telegram.bot_id)
    intake = Intake(boot.db, boot.doorbells, registry, CHANNEL, boot.settings.user_messages_per_minute)
    handler = UpdateHandler(boot.db, intake)
    add_webhook(app, secret, bot, handler, BackgroundCalls(telegram))
    connection = BotConnection(telegram, bot, menu_of(registry, CHANNEL))
    if settings.public_url:
        keep_running("webhook", partial(connection.by_webhook, settings.public_url, secret))
    else:
        keep_running("polling", partial(connection.by_polling, Poller(boot.db, telegram, bot, handler)))
    keep_running("alerts", watch_notifier(boot.db, telegram).run)
    keep_running("link_state", partial(connection.link.keep_shown, boot.db))
    return connection.link
