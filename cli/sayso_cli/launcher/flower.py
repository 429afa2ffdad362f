"""Runs Flower, read-only. It sees only doorbells, which carry nobody's words.

Do not import this module under gevent's patches.
"""

import contextlib
import os
import signal
from typing import Any

import redis.asyncio
from flower.api.tasks import GetQueueLengths
from flower.app import Flower
from flower.options import options
from flower.urls import settings as tornado_settings
from flower.views import BaseHandler
from flower.views.broker import BrokerView
from flower.views.monitor import Metrics
from tornado.httputil import HTTPServerRequest
from tornado.web import ErrorHandler, RequestHandler

from sayso_cli import stores
from sayso_cli.launcher.checks import check_flower
from sayso_shared.logs import configure_logs, log
from sayso_shared.settings.groups import MonitoringSettings, load
from sayso_shared.settings.values import LOOPBACK
from sayso_shared.workers.doorbells import KINDS, celery_app
from sayso_shared.workers.redis_address import RedisAddress


class EveryQueue(BaseHandler):
    """Makes one of Flower's pages count the doorbells of every kind."""

    def initialize(self, address: RedisAddress) -> None:
        self._address = address

    def get_broker(self) -> Any:
        """Return Flower's broker, with a Redis client that is made from Sayso's reading of the address.

        Flower's own reading loses a socket's database and user name.
        """
        broker = super().get_broker()  # type: ignore[no-untyped-call]
        broker.redis = redis.asyncio.Redis(**self._address.client_options(seconds=2))
        return broker

    def get_active_queue_names(self) -> list[str]:
        """Return every queue's name.

        Flower lists only the queues of workers that it has met, but a queue without one matters most.
        """
        return list(KINDS)


class QueuesPage(EveryQueue, BrokerView):
    pass


class QueuesApi(EveryQueue, GetQueueLengths):
    pass


class GuardedMetrics(Metrics):
    """Flower's metrics behind the password, for which its own handler does not ask."""

    def prepare(self) -> None:
        """Refuse the request unless it has the password, or none is set."""
        self.get_current_user()


class GuardedFlower(Flower):
    """Flower with a check of the host name, and without a log of requests."""

    def find_handler(self, request: HTTPServerRequest, **kwargs: Any) -> Any:
        """Return the request's handler. If no password is set, every host name but a loopback one is refused.

        Another site could otherwise read the pages by pointing its own name at this machine.
        """
        if not options.basic_auth and request.host_name.strip("[]") not in LOOPBACK:
            return self.get_handler_delegate(request, ErrorHandler, {"status_code": 403})
        return super().find_handler(request, **kwargs)

    def log_request(self, handler: RequestHandler) -> None:
        """Log nothing, since an open page polls every second and would bury the services' lines."""


def main() -> None:
    settings = load(MonitoringSettings)
    configure_logs("flower", settings.log_level)
    check_flower(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        if settings.redis_url:
            _serve(settings, settings.redis_url.get_secret_value())
        else:
            with stores.running(settings) as urls:
                _serve(settings, urls.redis)


def _serve(settings: MonitoringSettings, redis_url: str) -> None:
    os.environ.pop("FLOWER_UNAUTHENTICATED_API", None)  # It would open the API to every origin.
    options.address, options.port = settings.flower_host, settings.flower_port
    options.read_only = True
    options.max_tasks = 10_000
    options.purge_offline_workers = 600  # Each start of a worker has a new name.
    if password := settings.monitoring_password:
        options.basic_auth = [f"sayso:{password.get_secret_value()}"]
    address = RedisAddress.parse(redis_url)
    flower = GuardedFlower(options, celery_app(address), **tornado_settings)
    queues = [("/broker", QueuesPage, {"address": address}), ("/api/queues/length", QueuesApi, {"address": address})]
    flower.add_handlers(".*", [*queues, ("/metrics", GuardedMetrics)])
    flower.start_http_server()
    log.info("listening", host=settings.flower_host, port=settings.flower_port)
    flower.io_loop.add_callback(flower.events.on_enable_events)  # Or the first five seconds' Celery tasks go unseen.
    try:
        flower.start()
    finally:
        flower.stop()
