"""Celery messages that say only "look". Work is a row in Postgres, so a lost or repeated ring costs time alone."""

from collections.abc import Callable
from typing import Any, Literal

import gevent
from celery import Celery

from shared.logs import Outage

Kind = Literal["runtime", "executor", "notifier"]
KINDS: tuple[Kind, ...] = ("runtime", "executor", "notifier")


def celery_app(redis_url: str) -> Celery:
    app = Celery("sayso", broker=redis_url.replace("unix://", "redis+socket://", 1), fixups=[], set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_disable_rate_limits=True,
        worker_prefetch_multiplier=0,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "ack_emulation": False,
            "priority_steps": [0],
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "max_retries": 0,
        },
    )
    return app


class Doorbells:
    def __init__(self, redis_url: str) -> None:
        self._app = celery_app(redis_url)
        self._outage = Outage("redis")
        self._wanted: dict[Kind, int] = {}
        self._ringing = False

    def ring(self, kind: Kind, passes: int = 0) -> None:
        """Call after the commit. It returns at once, and rings that pile up become one.

        `passes` counts the full workers that have already passed this ring on.
        """
        self._wanted[kind] = min(passes, self._wanted.get(kind, passes))
        if not self._ringing:
            self._ringing = True
            gevent.spawn_raw(self._publish)

    def _publish(self) -> None:
        while self._wanted:
            kind, passes = self._wanted.popitem()
            try:
                self._app.send_task(f"{kind}.look", args=[passes], queue=kind, ignore_result=True)
            except Exception as error:  # Whatever went wrong, the workers' sweep finds the work.
                self._outage.begin(error)
            else:
                self._outage.end()
        self._ringing = False

    def listen(self, kind: Kind, name: str, on_ring: Callable[[int], None]) -> Any:
        """The Celery worker for this kind's queue, not yet started."""

        @self._app.task(name=f"{kind}.look", shared=False)
        def look(passes: int) -> None:
            on_ring(passes)

        self._app.set_default()  # The pool's greenlets look their task up in the default app.
        return self._app.WorkController(
            hostname=f"{kind}@{name}",
            queues=[kind],
            pool_cls="gevent",
            concurrency=10,
            without_gossip=True,
            without_mingle=True,
        )
