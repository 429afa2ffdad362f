"""Shows a worker's jobs to Flower as Celery tasks, in ids, codes and times alone.

Celery runs none of them: it only carries the news. Nothing is sent unless Flower has lately asked for it.
"""

import os
import time
import uuid
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import gevent
import orjson
from celery import Celery
from celery.events import get_exchange
from celery.worker import state as celery_state
from celery.worker.control import control_command, inspect_command
from kombu import Producer

from sayso_shared.logs import Outage
from sayso_shared.workers.remote_control import keep_remote_control

BATCH_SECONDS = 0.5
# Flower asks for events every five seconds at most, and does not say when it goes.
WATCH_SECONDS = 12.0

CeleryEvent = dict[str, Any]


class Result(NamedTuple):
    """How a job ended. The code is safe to show: it is never anybody's words."""

    code: str
    failed: bool = False


@dataclass(eq=False)
class CeleryTask:
    """One job, as Flower sees it."""

    name: str
    correlation_id: str
    received: float
    started: float = field(default_factory=time.time)
    is_announced: bool = False
    """Whether Flower has been told that it started."""

    @cached_property
    def id(self) -> str:
        return str(uuid.uuid4())

    def info(self, safe: bool = False) -> dict[str, Any]:
        """Return the row for a worker's list of active tasks. Celery calls this."""
        named = {"id": self.id, "name": self.name, "args": self.correlation_id, "kwargs": {}}
        return named | {"time_start": self.started, "acknowledged": True, "worker_pid": os.getpid()}


class CeleryTasks:
    """One worker's jobs in flight, and those that have ended since Flower was last told."""

    def __init__(self, app: Celery, hostname: str, name: str) -> None:
        self._app = app
        self._hostname = hostname
        self._name = name
        self._running: set[CeleryTask] = set()
        self._ended: list[tuple[CeleryTask, Result, float]] = []
        self._watched_until = 0.0
        # A worker that joins a backlog ends jobs before Flower has met it, so its first ones are kept for a moment.
        self._kept_until = time.monotonic() + WATCH_SECONDS
        self._producer: Producer | None = None
        self._outage = Outage("redis")

    def start(self, correlation_id: str, received: float) -> CeleryTask:
        """Note that a job starts now, whose claim began at the time `received`."""
        task = CeleryTask(self._name, correlation_id, received)
        self._running.add(task)
        celery_state.active_requests.add(task)
        celery_state.total_count[self._name] += 1
        celery_state.all_total_count[0] += 1
        return task

    def end(self, task: CeleryTask, result: Result) -> None:
        """Note that a job has ended."""
        self._running.remove(task)
        celery_state.active_requests.discard(task)
        if time.monotonic() < self._kept_until:
            self._ended.append((task, result, time.time()))

    def answer_flower(self) -> None:
        """Listen for Flower's commands, and replace the answers that would tell of doorbells or Celery's idle pool."""
        keep_remote_control(self._app)

        @control_command()
        def enable_events(_state: Any) -> Any:
            self._watched_until = self._kept_until = time.monotonic() + WATCH_SECONDS
            return {"ok": "task events enabled"}

        @inspect_command()
        def registered(_state: Any, **_options: Any) -> list[str]:
            return [self._name]

        @inspect_command()
        def stats(state: Any, **_options: Any) -> Any:
            return state.consumer.controller.stats() | {"pool": {}}

    def publish_forever(self) -> None:
        while True:
            gevent.sleep(BATCH_SECONDS)
            self.publish()

    def publish(self) -> None:
        """Tell Flower, if it watches, all that has happened since the last time, in one message."""
        if time.monotonic() >= self._kept_until:
            self._ended.clear()
        if time.monotonic() >= self._watched_until or not (events := self._take_events()):
            return
        try:
            if self._producer is None:
                connection = self._app.connection_for_write().ensure_connection(max_retries=0)
                self._producer = Producer(connection.channel(), get_exchange(connection))
            self._producer.publish(
                orjson.dumps(events), "task.multi", content_type="application/json", content_encoding="utf-8"
            )
        except Exception as error:  # Whatever went wrong, only Flower misses anything.
            self._outage.begin(error)
        else:
            self._outage.end()

    def _take_events(self) -> list[CeleryEvent]:
        ended, self._ended = self._ended, []
        events: list[CeleryEvent] = []
        for task, result, at in ended:
            events += self._announce(task)
            # It is named again, for a Flower that has restarted since the job began.
            named = {"uuid": task.id, "name": task.name, "args": task.correlation_id}
            fields = {**named, "result": result.code, "runtime": at - task.started}
            if result.failed:
                events.append(self._event("task-failed", at, **fields, exception=result.code))
            else:
                events.append(self._event("task-succeeded", at, **fields))
        for task in self._running:
            events += self._announce(task)
        if events:  # Flower takes its Active count from heartbeats, and Celery's next one may be two seconds off.
            running = [task.id for task in self._running]
            events.append(self._event("worker-heartbeat", time.time(), active=len(running), running=running))
        return events

    def _announce(self, task: CeleryTask) -> list[CeleryEvent]:
        """Return the events of a job's beginning, unless Flower has had them."""
        if task.is_announced:
            return []
        task.is_announced = True
        return [
            self._event("task-received", task.received, uuid=task.id, name=task.name, args=task.correlation_id),
            self._event("task-started", task.started, uuid=task.id),
        ]

    def _event(self, type: str, at: float, **fields: Any) -> CeleryEvent:
        return {"type": type, "hostname": self._hostname, "timestamp": at, **fields}
