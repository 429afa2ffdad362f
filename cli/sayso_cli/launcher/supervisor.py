"""Keeps the services and the embedded stores alive until it is asked to stop."""

import os
import select
import signal
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from sayso_cli.launcher.forks import HANDLED_SIGNALS, NEEDS_FIXING, Fork
from sayso_cli.stores import Server
from sayso_shared.errors import PlainError
from sayso_shared.logs import log

# The pause before each restart in a row. A process that lives for a while starts again from the first.
RESTART_DELAYS = (0, 0.1, 0.2, 0.5, 1, 2, 5, 10)
STEADY_SECONDS = 5
STOP_SECONDS = 30
# No signal says that a store's socket has been removed, so the supervisor looks this often.
LOOK_SECONDS = 1


@dataclass
class Watched:
    """A process that the supervisor keeps alive, with the state of its restarts."""

    process: Fork | Server
    started_at: float = field(default_factory=time.monotonic)
    restart_at: float | None = None
    restarts: int = 0

    def start(self) -> None:
        self.started_at, self.restart_at = time.monotonic(), None
        try:
            self.process.start()
        except (PlainError, OSError) as error:
            log.error("start_failed", process=self.process.name, error=error)
            self.plan_restart()
        else:
            log.info("started", process=self.process.name, pid=self.process.pid)

    def plan_restart(self) -> None:
        now = time.monotonic()
        if now - self.started_at > STEADY_SECONDS:
            self.restarts = 0
        delay = RESTART_DELAYS[min(self.restarts, len(RESTART_DELAYS) - 1)]
        status = self.process.status if isinstance(self.process, Fork) else None
        if status == -signal.SIGKILL:  # Killed from outside, which is not failing to start.
            delay = min(delay, RESTART_DELAYS[2])
        self.restarts, self.restart_at = self.restarts + 1, now + delay
        log.warning("exited", process=self.process.name, status=status, restart_in=delay)


class Signals:
    """Turns signals into bytes in a pipe while it is in use, so that none is missed between a check and a sleep."""

    def __enter__(self) -> "Signals":
        self._read, self._write = os.pipe()
        os.set_blocking(self._write, False)
        signal.set_wakeup_fd(self._write)
        self._handlers = {number: signal.signal(number, lambda *_: None) for number in HANDLED_SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(-1)
        os.close(self._read)
        os.close(self._write)

    def wait(self, until: float) -> set[int]:
        """Sleep until a signal comes or the monotonic clock reaches `until`, and return the signals that came."""
        timeout = max(0, until - time.monotonic())
        readable, _, _ = select.select([self._read], [], [], timeout)
        return set(os.read(self._read, 1024)) if readable else set()


def supervise(stores: Sequence[Server], services: Sequence[Fork], chores: Sequence[Fork] = ()) -> bool:
    """Keep the stores and services running, and run each chore once.

    Return True after a stop that was asked for, and False if a service needs an admin to put something right.
    """
    watched = [*map(Watched, stores), *map(Watched, services)]
    with Signals() as signals:
        try:
            for item in watched:
                item.start()
            for chore in chores:
                chore.start()
            return _watch(watched, chores, signals)
        finally:
            _stop([*services, *chores], signals)


def _watch(watched: Sequence[Watched], chores: Sequence[Fork], signals: Signals) -> bool:
    while True:
        chores = [chore for chore in chores if chore.pid]
        for item in watched:
            if isinstance(item.process, Server) and item.process.has_lost_socket:
                log.warning("socket_lost", process=item.process.name)
                item.process.stop()  # Only a start makes a new one.
            if item.restart_at is None and not item.process.pid:
                if isinstance(item.process, Fork) and item.process.status == NEEDS_FIXING:
                    return False
                item.plan_restart()
            if item.restart_at is not None and item.restart_at <= time.monotonic():
                item.start()
        restarts = [item.restart_at for item in watched if item.restart_at is not None]
        if signals.wait(min([*restarts, time.monotonic() + LOOK_SECONDS])) & {signal.SIGINT, signal.SIGTERM}:
            log.info("stopping")
            return True


def _stop(forks: Sequence[Fork], signals: Signals) -> None:
    """Ask the processes to stop, then kill those that are left at the deadline or at the next Ctrl-C."""
    for fork in forks:
        fork.send(signal.SIGTERM)
    deadline = time.monotonic() + STOP_SECONDS
    while any(fork.pid for fork in forks) and time.monotonic() < deadline:
        if signal.SIGINT in signals.wait(deadline):
            break
    for fork in forks:
        fork.send(signal.SIGKILL)
        fork.wait()
