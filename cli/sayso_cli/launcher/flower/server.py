"""Sets Flower up, and serves it until asked to stop."""

import contextlib
import gc
import os
import signal
from typing import Any

from flower.app import Flower
from flower.options import options
from flower.urls import settings as tornado_settings
from tornado.httputil import HTTPServerRequest
from tornado.ioloop import IOLoop
from tornado.web import ErrorHandler, RequestHandler

from sayso_cli import stores
from sayso_cli.launcher.checks import check_flower
from sayso_cli.launcher.flower.events import JobEvents
from sayso_cli.launcher.flower.pages import list_pages
from sayso_shared.db.database import Database
from sayso_shared.logs import configure_logs, log
from sayso_shared.settings.groups import MonitoringSettings, load
from sayso_shared.settings.values import LOOPBACK
from sayso_shared.workers.doorbells import celery_app
from sayso_shared.workers.redis_address import RedisAddress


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
    with contextlib.suppress(KeyboardInterrupt), stores.running(settings) as urls:
        _serve(settings, urls)


def _serve(settings: MonitoringSettings, urls: stores.Urls) -> None:
    os.environ.pop("FLOWER_UNAUTHENTICATED_API", None)  # It would open the API to every origin.
    options.address, options.port = settings.flower_host, settings.flower_port
    options.read_only = True
    options.tasks_columns = "name,args,state,result,received,runtime,worker,uuid"
    options.purge_offline_workers = 600  # Each start of a worker has a new name.
    if password := settings.monitoring_password:
        options.basic_auth = [f"sayso:{password.get_secret_value()}"]
    app = celery_app(RedisAddress.parse(urls.redis))
    events = JobEvents(app, IOLoop.current(), max_tasks_in_memory=10_000)
    flower = GuardedFlower(options, app, events, **tornado_settings)
    flower.add_handlers(".*", list_pages(Database(urls.database, "flower")))
    flower.start_http_server()
    log.info("listening", host=settings.flower_host, port=settings.flower_port)
    # Each task is a cycle of objects. At the collector's usual pace, visiting them is much of Flower's work.
    gc.freeze()
    gc.set_threshold(50_000, 1, 1)
    try:
        flower.start()
    finally:
        flower.stop()
