"""Takes the workers' events into Flower's memory, cheaply, and leaves no task running that has ended."""

import time
from collections import Counter, defaultdict, deque
from typing import Any

from flower.events import Events
from tornado.ioloop import PeriodicCallback

from sayso_shared.workers.celery_tasks import CeleryEvent
from sayso_shared.workers.worker import FROZEN_SECONDS

APPLY_MILLISECONDS = 200
BEGINNING = ("task-received", "task-started")


class JobEvents(Events):
    """Flower's receiver of events, which applies them in batches."""

    state: Any
    events_enable_interval = 2000  # A new worker shows its jobs once it has been asked.

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]
        self._arrived: deque[CeleryEvent] = deque()
        self._running: defaultdict[str, set[str]] = defaultdict(set)
        """The ids of the tasks that have started and not ended, by worker."""

    def start(self) -> None:
        super().start()  # type: ignore[no-untyped-call]
        self.io_loop.add_callback(self.on_enable_events)
        PeriodicCallback(self.apply, APPLY_MILLISECONDS).start()

    def on_event(self, event: CeleryEvent) -> None:
        """Keep an event for `apply`. This runs in the receiver's thread."""
        self._arrived.append(event)

    def apply(self) -> None:
        """Apply the events that have arrived, and fail the tasks of any worker that has gone silent."""
        by_task: defaultdict[str, list[CeleryEvent]] = defaultdict(list)
        of_workers: list[CeleryEvent] = []
        for _ in range(len(self._arrived)):
            event = self._arrived.popleft()
            (by_task[event["uuid"]] if "uuid" in event else of_workers).append(event)
        self._apply_tasks(list(by_task.values()))
        for event in of_workers:
            self.state.event(event)
            if "running" in event:
                self._close_unseen(event)
        self._fail_silent_workers_tasks()

    def _apply_tasks(self, histories: list[list[CeleryEvent]]) -> None:
        """Apply each task's events. A whole job's three become one, since Flower would store and index it thrice."""
        folded: Counter[tuple[str, str]] = Counter()
        for history in histories:
            last = history[-1]
            if len(history) == 3:
                received, started, _ = history
                self.state.event(last | {"received": received["timestamp"], "started": started["timestamp"]})
                folded[last["hostname"], last["name"]] += 1
                continue
            for event in history:
                self.state.event(event)
            if last["type"] in BEGINNING:
                self._running[last["hostname"]].add(last["uuid"])
            else:
                self._running[last["hostname"]].discard(last["uuid"])
        for (worker, name), count in folded.items():
            for type in BEGINNING:
                self.state.counter[worker][type] += count
                self.state.metrics.events.labels(worker, type, name).inc(count)

    def _close_unseen(self, heartbeat: CeleryEvent) -> None:
        """Mark as LOST the tasks that a worker no longer has, whose ends went missing while Redis was away."""
        worker = heartbeat["hostname"]
        for id in self._running[worker].difference(heartbeat["running"]):
            if (task := self.state.tasks.get(id)) and task.started < heartbeat["timestamp"]:
                self._end(worker, id, "task-lost")

    def _fail_silent_workers_tasks(self) -> None:
        """Fail the tasks of each worker that has been silent for so long that it has lost its leases."""
        for name, worker in list(self.state.workers.items()):
            if worker.heartbeats and time.time() - worker.heartbeats[-1] > FROZEN_SECONDS:
                worker.active = 0
                for id in list(self._running[name]):
                    self._end(name, id, "task-failed", result="worker_lost", exception="worker_lost")
                del self._running[name]

    def _end(self, worker: str, id: str, type: str, **fields: str) -> None:
        self._running[worker].discard(id)
        # With a time of arrival, Celery would take the event for a sign of the worker's life.
        times = {"timestamp": time.time(), "local_received": None, "clock": self.capp.clock.forward()}
        self.state.event({"type": type, "hostname": worker, "uuid": id, **times, **fields})
