"""Keeps a worker listening for Flower's commands.

Celery's own listener dies when its connection to Redis is cut, and returns only if the doorbells' connection is too.
"""

import contextlib
from functools import partial
from typing import Any

import gevent
from celery import Celery
from celery.bootsteps import StartStopStep
from celery.worker.pidbox import gPidbox

from sayso_shared.workers.loops import keep_running

RECONNECT_SECONDS = 1


def keep_remote_control(app: Celery) -> None:
    """Have this app's workers use a listener that reconnects, in place of Celery's own."""
    app.conf.worker_enable_remote_control = False
    app.steps["consumer"].add(RemoteControl)


class RemoteControl(StartStopStep):
    """The step of Celery's consumer that listens for commands. Celery stops and starts it around an outage."""

    _listener: "gevent.Greenlet[..., None] | None" = None

    def start(self, parent: Any) -> None:
        self._listener = keep_running("remote_control", partial(_listen, parent))

    def stop(self, parent: Any) -> None:
        if self._listener:
            self._listener.kill()

    shutdown = stop


def _listen(consumer: Any) -> None:
    while True:
        with contextlib.suppress(*consumer.connection_errors):  # The consumer logs it if Redis is down.
            gPidbox(consumer).loop(consumer)
        gevent.sleep(RECONNECT_SECONDS)
