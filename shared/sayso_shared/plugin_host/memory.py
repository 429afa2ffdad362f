"""Watches how much memory the processes of one generation hold, in the same way on Linux and macOS."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import gevent
import psutil

LOOK_SECONDS = 0.25
LOOKS_WHILE_IDLE = 20
"""While no call runs, only one measurement in this many is taken, since each may read the machine's every process."""
LISTS_CHILDREN = Path("/proc/thread-self/children").exists()
"""Whether the system lists each thread's children, as Linux mostly does. psutil reads every process to find them."""


@dataclass(frozen=True)
class Limit:
    """The resident bytes that a process may hold, and what is done when it holds more."""

    most: int
    on_excess: Callable[[], None]
    """The function to call, once, when it holds more. It must not block."""
    counts_descendants: bool

    def is_exceeded_by(self, pid: int) -> bool:
        held = 0
        for each in (pid, *(descendants(pid) if self.counts_descendants else ())):
            with contextlib.suppress(psutil.Error):  # Any process may end meanwhile.
                held += psutil.Process(each).memory_info().rss
        return held > self.most


def descendants(pid: int) -> set[int]:
    """Return the ids of the processes that this one has started, of those that they have started, and so on."""
    found: set[int] = set()
    if not LISTS_CHILDREN:
        with contextlib.suppress(psutil.Error):
            found = {process.pid for process in psutil.Process(pid).children(recursive=True)}
        return found
    parents = [pid]
    while parents:
        children = _children(parents.pop()) - found
        found |= children
        parents += children
    return found


def _children(pid: int) -> set[int]:
    found: set[int] = set()
    with contextlib.suppress(OSError):  # The process, or any of its threads, may end meanwhile.
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                found.update(map(int, (thread / "children").read_bytes().split()))
    return found


class MemoryMonitor:
    """One loop that measures a generation's children and MCP clients, and runs only while there are any."""

    def __init__(self) -> None:
        self._limits: dict[int, Limit] = {}
        self._calls = 0
        self._loop: gevent.Greenlet[..., None] | None = None

    def watch(self, pid: int, limit: Limit) -> None:
        self._limits[pid] = limit
        self._loop = self._loop or gevent.spawn(self._run)  # A greenlet that has ended is false.

    def forget(self, pid: int) -> None:
        self._limits.pop(pid, None)

    @contextlib.contextmanager
    def closely(self) -> Iterator[None]:
        """Measure at the full rate for as long as a call runs."""
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1

    def _run(self) -> None:
        for look in itertools.count(1):
            gevent.sleep(LOOK_SECONDS)
            if not self._limits:
                return
            if self._calls or look % LOOKS_WHILE_IDLE == 0:
                for pid in [pid for pid, limit in self._limits.items() if limit.is_exceeded_by(pid)]:
                    self._limits.pop(pid).on_excess()
