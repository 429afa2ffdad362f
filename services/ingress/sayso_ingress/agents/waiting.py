"""Waits for a request to settle, without holding a connection to Postgres."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

import gevent
from gevent.event import Event

from sayso_shared.agents.submissions import Standing
from sayso_shared.db.database import DatabaseUnavailable
from sayso_shared.workers.changes import Changes

LOOK_AGAIN_SECONDS = 1


@dataclass(frozen=True)
class Waiting:
    """The waits of one process, which all end when it is stopping."""

    changes: Changes
    stopping: Event

    def wait(self, id: UUID, read: Callable[[], Standing], seconds: float, *, for_check: float = 0) -> Standing:
        """Return a request's standing once it is settled, or after `seconds`.

        While the runtime has yet to check it, wait up to `for_check` seconds if that is longer.
        """
        started = time.monotonic()
        with self.changes.watch_record("sayso_agents", str(id)) as changed:
            standing, is_stale = read(), False
            while not (standing.is_settled or self.stopping.is_set()):
                patience = seconds if standing.is_checked else max(seconds, for_check)
                if (left := started + patience - time.monotonic()) <= 0:
                    break
                # No notification comes when a person gives no reason after all, or when Postgres is back.
                must_look = standing.awaits_reason or is_stale
                gevent.wait([changed, self.stopping], min(left, LOOK_AGAIN_SECONDS) if must_look else left, count=1)
                if changed.is_set() or must_look:
                    changed.clear()
                    try:
                        standing, is_stale = read(), False
                    except DatabaseUnavailable:
                        is_stale = True
        return standing
