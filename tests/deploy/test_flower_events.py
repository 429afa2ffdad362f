"""Flower's memory holds what the workers said, and no task stays running that has ended."""

import itertools
import time

import pytest
from celery import Celery

from sayso_cli.launcher.flower.events import JobEvents
from sayso_shared.workers.worker import FROZEN_SECONDS

WORKER = "runtime@here-1"
CLOCK = itertools.count()


@pytest.fixture
def events():
    return JobEvents(Celery(set_as_current=False), None, max_tasks_in_memory=10)


def send(events, type, ago=0, **fields):
    at = time.time() - ago
    events.on_event(
        {"type": type, "hostname": WORKER, "timestamp": at, "local_received": at, "clock": next(CLOCK), **fields}
    )


def begin(events, id, ago=1):
    send(events, "task-received", ago, uuid=id, name="runtime.turn")
    send(events, "task-started", ago, uuid=id)


@pytest.mark.parametrize("in_one_batch", [True, False])
def test_a_job_looks_the_same_however_its_events_were_batched(events, in_one_batch):
    begin(events, "a")
    if not in_one_batch:
        events.apply()
    send(events, "task-failed", uuid="a", name="runtime.turn", result="model_timeout")
    events.apply()
    task = events.state.tasks["a"]
    assert (task.state, task.result) == ("FAILURE", "model_timeout")
    assert task.received <= task.started < task.failed
    assert events.state.counter[WORKER] == {"task-received": 1, "task-started": 1, "task-failed": 1}


def test_the_jobs_of_a_silent_worker_fail_once(events):
    begin(events, "a", ago=FROZEN_SECONDS + 1)
    send(events, "worker-heartbeat", FROZEN_SECONDS + 1, freq=2, active=1, running=["a"])
    events.apply()
    events.apply()
    assert (events.state.tasks["a"].result, events.state.counter[WORKER]["task-failed"]) == ("worker_lost", 1)
    assert (events.state.workers[WORKER].active, events.state.workers[WORKER].alive) == (0, False)


def test_a_job_whose_end_went_missing_does_not_stay_started(events):
    begin(events, "a")
    begin(events, "b")
    send(events, "worker-heartbeat", active=1, running=["b"])
    events.apply()
    assert [events.state.tasks[id].state for id in "ab"] == ["LOST", "STARTED"]
