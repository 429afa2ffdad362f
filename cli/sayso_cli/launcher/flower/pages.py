"""The pages of Flower's that Sayso changes."""

import asyncio
from typing import Any

from flower.api.tasks import GetQueueLengths
from flower.views import BaseHandler
from flower.views.broker import BrokerView
from flower.views.monitor import Metrics
from flower.views.workers import WorkerView
from tornado.web import HTTPError, authenticated

from sayso_shared.admin.status import MOST_COUNTED, READ_WAITING, count_workers
from sayso_shared.db.database import Database, DatabaseUnavailable

STEP_OF_KIND = {"runtime": "chats", "executor": "attempts", "notifier": "outbox"}


class PostgresBroker:
    """What Flower asks for its queues. Redis would answer with a count of doorbells."""

    def __init__(self, db: Database) -> None:
        self._db = db

    async def queues(self, _names: list[str]) -> list[dict[str, Any]]:
        """Return every kind's queue in Flower's words, which are RabbitMQ's."""
        try:
            return await asyncio.to_thread(self._read)
        except DatabaseUnavailable:
            raise HTTPError(503, "Postgres cannot be reached.") from None

    def _read(self) -> list[dict[str, Any]]:
        with self._db.begin() as connection:
            rows = connection.execute(READ_WAITING, {"most": MOST_COUNTED})
            counts = {row.step: (row.waiting, row.leased) for row in rows}
            workers = count_workers(connection)
        return [_queue(kind, *counts.get(step, (0, 0)), workers[kind]) for kind, step in STEP_OF_KIND.items()]


def _queue(kind: str, waiting: int, leased: int, workers: int) -> dict[str, Any]:
    return {
        "name": kind,
        "messages": waiting,
        "messages_unacknowledged": leased,
        "messages_ready": waiting - leased,
        "consumers": workers,
    }


class CountsInPostgres(BaseHandler):
    """Makes one of Flower's pages take its queues from Postgres."""

    def initialize(self, db: Database) -> None:
        self._db = db

    def get_broker(self) -> PostgresBroker:
        return PostgresBroker(self._db)


class QueuesPage(CountsInPostgres, BrokerView):
    pass


class QueuesApi(CountsInPostgres, GetQueueLengths):
    pass


class WorkerPage(WorkerView):
    """A worker's page with the jobs that it has now. Flower's own shows those that it had at the last visit."""

    list_limit = 1000

    @authenticated
    async def get(self, name: str) -> None:
        flower: Any = self.application
        if name in flower.workers:
            flower.workers[name].pop("active", None)  # Flower waits for the worker only if something is missing.
        await super().get(name)  # type: ignore[misc]


class GuardedMetrics(Metrics):
    """Flower's metrics behind the password, for which its own handler does not ask."""

    def prepare(self) -> None:
        """Refuse the request unless it has the password, or none is set."""
        self.get_current_user()


def list_pages(db: Database) -> list[Any]:
    """Return the routes that go before Flower's own."""
    return [
        ("/broker", QueuesPage, {"db": db}),
        ("/api/queues/length", QueuesApi, {"db": db}),
        ("/worker/(.+)", WorkerPage),
        ("/metrics", GuardedMetrics),
    ]
