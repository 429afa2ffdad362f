"""Celery messages that only say "look". Work is a row in Postgres, so a lost or repeated one costs only time."""

import base64
import functools
import os
from collections.abc import Callable
from typing import Any, Literal

import gevent
import orjson
from celery import Celery
from gevent.event import Event
from redis import ConnectionError as RedisConnectionError

from sayso_shared.logs import Outage
from sayso_shared.workers.redis_address import RedisAddress

WorkerKind = Literal["runtime", "executor", "notifier"]
KINDS: tuple[WorkerKind, ...] = ("runtime", "executor", "notifier")
TIMEOUTS = {"socket_connect_timeout": 2, "socket_timeout": 5}
SEND_SECONDS = 2
WORKER_OPTIONS: dict[str, Any] = {
    "pool_cls": "gevent",
    "concurrency": 10,
    "without_gossip": True,
    "without_mingle": True,
}
# A Celery task's body: its arguments, its keyword arguments and what follows it.
NO_ARGUMENTS = b"[[],{},{}]"


class Doorbells:
    """A service's way to send doorbells, which wake workers, and to listen for its own."""

    def __init__(self, redis: RedisAddress) -> None:
        self.app = celery_app(redis)
        self._connection = redis.new_connection(SEND_SECONDS)
        self._outage = Outage("redis")
        self._wanted: dict[WorkerKind, int] = {}
        self._is_wanted = Event()
        self._is_started = False
        self._packed = functools.cache(self._pack)

    def send(self, kind: WorkerKind, passes: int = 0) -> None:
        """Send a doorbell that wakes one worker of this kind. Call it after the commit.

        It returns at once, and doorbells that pile up become one. `passes` counts the full workers that have already
        passed this one on.
        """
        self._wanted[kind] = min(passes, self._wanted.get(kind, passes))
        self._is_wanted.set()
        if not self._is_started:  # Not sooner, since the launcher makes every service's doorbells before it forks.
            self._is_started = True
            gevent.spawn_raw(self._publish_forever)

    def _publish_forever(self) -> None:
        """Push doorbells as they are wanted. One greenlet does it all, since starting one for each would be slower."""
        while self._is_wanted.wait():
            self._is_wanted.clear()
            while self._wanted:
                kind, passes = self._wanted.popitem()
                try:
                    self._publish_one(kind, passes)
                except Exception as error:  # Whatever went wrong, the workers' sweep finds the work.
                    self._outage.begin(error)
                else:
                    self._outage.end()

    def _publish_one(self, kind: WorkerKind, passes: int) -> None:
        try:
            self._push(kind, passes)
        except RedisConnectionError:  # Redis may have closed the connection while it was idle.
            self._push(kind, passes)

    def _push(self, kind: WorkerKind, passes: int) -> None:
        """Put the Celery message on its queue. redis-py connects as needed, and disconnects after a failure."""
        self._connection.send_packed_command(self._packed(kind, passes))
        self._connection.read_response()

    def _pack(self, kind: WorkerKind, passes: int) -> Any:
        return self._connection.pack_command("LPUSH", kind, _celery_message(kind, passes))

    def listen(self, kind: WorkerKind, hostname: str, on_doorbell: Callable[[int], None]) -> Any:
        """Return the Celery worker for this kind's queue, not yet started."""

        def wake_only(*_arguments: Any, **_options: Any) -> Callable[..., None]:
            """Return a message handler that wakes the worker, and runs no Celery task.

            Celery's bookkeeping costs more than the claim itself, and would show Flower a doorbell as work.
            """

            def on_message(message: Any, *_rest: Any) -> None:
                on_doorbell(message.headers.get("passes", 0))
                gevent.sleep()  # Lets the claim begin before the acknowledgement.
                message.ack()

            return on_message

        @self.app.task(name=f"{kind}.look", Strategy=staticmethod(wake_only))
        def look() -> None:
            """Do nothing: `wake_only` has already woken the worker."""

        self.app.set_default()  # Celery's worker looks its tasks up in the default app.
        return self.app.WorkController(hostname=hostname, queues=[kind], **WORKER_OPTIONS)

    def load_worker(self) -> None:
        """Have Celery import and set up all that its worker needs, which it does as it makes the first one."""
        self.app.WorkController(**WORKER_OPTIONS)


def _celery_message(kind: WorkerKind, passes: int) -> bytes:
    """Return a doorbell as Celery keeps it in Redis. `send_task` or kombu would write each anew, at more cost."""
    name = f"{kind}.look"
    delivery = {"delivery_tag": name, "delivery_info": {"exchange": "", "routing_key": kind}}
    return orjson.dumps(
        {
            "body": base64.b64encode(NO_ARGUMENTS).decode(),
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "headers": {"lang": "py", "task": name, "id": name, "passes": passes},
            "properties": {"body_encoding": "base64", **delivery},
        }
    )


def celery_app(redis: RedisAddress) -> Celery:
    """Return the app that workers, Flower and health checks share."""
    # Celery lets these override what it is told, and one left by another program would send us to its broker.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("sayso", broker=redis.broker_url, fixups=[], set_as_current=False)
    app.conf.update(
        broker_use_ssl=redis.tls or False,
        task_ignore_result=True,
        result_backend_thread_safe=True,  # There is no backend, but each greenlet would otherwise make one.
        worker_disable_rate_limits=True,
        worker_prefetch_multiplier=0,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"ack_emulation": False, "priority_steps": [0], **TIMEOUTS},
    )
    return app
