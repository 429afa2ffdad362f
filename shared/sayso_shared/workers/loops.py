"""Keeps background work going. A bare greenlet that raises is gone for good, while its process looks well."""

from collections.abc import Callable

import gevent

from sayso_shared.db.database import DatabaseUnavailable
from sayso_shared.logs import log

OUTAGE_SECONDS = 0.25
FAILURE_SECONDS = 1.0


class LoopEnded(Exception):
    """Raised when a loop that should run for ever has returned."""


def keep_running(name: str, loop: Callable[[], object], pause: float = FAILURE_SECONDS) -> "gevent.Greenlet[..., None]":
    """Run a loop in the background for the life of the process, and start it again whenever it raises or returns."""

    def run() -> None:
        loop()
        raise LoopEnded

    return gevent.spawn(run_until_done, name, run, pause)


def run_until_done(name: str, work: Callable[[], object], pause: float = FAILURE_SECONDS) -> None:
    """Call `work` until it returns. A failure is logged under `name`, and followed by `pause` seconds of rest."""
    while True:
        try:
            work()
        except DatabaseUnavailable:  # The database logs its own outages.
            gevent.sleep(OUTAGE_SECONDS)
        except (Exception, gevent.Timeout) as error:
            log.error("loop_failed", loop=name, error=error)
            gevent.sleep(pause)
        else:
            return
