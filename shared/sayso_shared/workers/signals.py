"""How a service is asked to stop."""

import signal
from collections.abc import Callable

import gevent

# How long work in flight may take to finish. Process managers commonly kill after ten seconds.
GRACE_SECONDS = 5.0


def on_stop(stop: Callable[[], object]) -> None:
    """Have `stop` called when the process gets SIGTERM or SIGINT."""
    for number in (signal.SIGTERM, signal.SIGINT):
        gevent.signal_handler(number, stop)
