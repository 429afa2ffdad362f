"""Registering the webhook, and noticing that it has gone."""

import gevent

from sayso_ingress.telegram import connection
from sayso_ingress.telegram.content import Bot
from tests.fakes.telegram_faults import throttle
from tests.kit.waiting import until


def test_the_webhook_is_set_despite_throttling_and_one_that_replaces_it_is_named_and_left(telegram, bot, monkeypatch):
    monkeypatch.setattr(connection, "CHECK_SECONDS", 0.01)
    telegram.fail("setWebhook", throttle(0.01))
    ours = connection.BotConnection(bot, Bot(bot.bot_id), {})
    running = gevent.spawn(ours.by_webhook, "https://sayso.example", "secret")
    try:
        until(lambda: gevent.sleep(0.01) or ours.link.state == "connected")
        assert telegram.api.webhook_url == "https://sayso.example/telegram/webhook"
        telegram.api.webhook_url = "https://another.example"
        until(lambda: gevent.sleep(0.01) or ours.link.state == "telegram_webhook_replaced")
    finally:
        running.kill()
    assert (len(telegram.calls_to("setWebhook")), telegram.violations) == (2, [])
