"""Watches how much memory the processes of one generation hold, in the same way on Linux and macOS."""

import contextlib
import itertools
from collections.abc import Callable

import gevent
import psutil

MEMORY = 512 * 1024 * 1024
"""The bytes that one child may hold, together with the processes that it has started."""
LOOK_SECONDS = 0.25
LOOKS_WHILE_IDLE = 20
"""One look in this many is taken while no call runs, since each goes through all of the machine's processes."""


class MemoryMonitor:
    """One loop that measures all of a generation's children, and runs only while there are any."""

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self._is_busy = is_busy
        self._watched: dict[int, Callable[[], None]] = {}
        self._loop: gevent.Greenlet[..., None] | None = None

    def watch(self, pid: int, on_excess: Callable[[], None]) -> None:
        """Call `on_excess`, which must not wait, if this process is ever over the limit."""
        self._watched[pid] = on_excess
        self._loop = self._loop or gevent.spawn(self._run)  # A greenlet that has ended is false.

    def forget(self, pid: int) -> None:
        self._watched.pop(pid, None)

    def _run(self) -> None:
        for look in itertools.count(1):
            gevent.sleep(LOOK_SECONDS)
            if not self._watched:
                return
            if self._is_busy() or look % LOOKS_WHILE_IDLE == 0:
                for pid in [pid for pid in self._watched if _held_by(pid) > MEMORY]:
                    self._watched.pop(pid)()


def _held_by(pid: int) -> int:
    """Return the resident bytes of a process and of its descendants, any of which may end meanwhile."""
    held = 0
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                held += process.memory_info().rss
    return held
