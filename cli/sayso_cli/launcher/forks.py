"""A function that runs in a forked process, and so shares the memory of whatever the launcher has imported."""

import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

import gevent

from sayso_cli.launcher.patching import patch_for_serving
from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.logs import log
from sayso_shared.tether import Tether

# The status of a process that has told the admin what to put right. Starting it again would only repeat that.
NEEDS_FIXING = os.EX_CONFIG
MAY_PASS = os.EX_TEMPFAIL
HANDLED_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)


def report(error: PlainError) -> int:
    """Print the error, and return the status with which the process should end."""
    print(error, file=sys.stderr)
    return MAY_PASS if isinstance(error, TemporaryError) else NEEDS_FIXING


class Fork:
    """A job that runs in a forked process. It can be started again once that process has ended."""

    def __init__(self, name: str, job: Callable[[], object]) -> None:
        self.name = name
        self.status: int | None = None  # How the last process ended. It is negative for a signal.
        self._job = job
        self._child: tuple[int, Tether] | None = None

    @property
    def pid(self) -> int | None:
        """The id of the process, or None unless it is alive."""
        self._collect(os.WNOHANG)
        return self._child[0] if self._child else None

    def start(self) -> None:
        tether = Tether()
        sys.stdout.flush()
        # Signals are blocked across the fork, or one for the child could run the launcher's handlers there.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, HANDLED_SIGNALS)
        try:
            if (pid := os.fork()) == 0:
                self._run(tether)
            self._child = pid, tether
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def send(self, number: signal.Signals) -> None:
        if pid := self.pid:
            os.kill(pid, number)

    def wait(self) -> int | None:
        """Wait for the process to end, and return its status."""
        self._collect(0)
        return self.status

    def _collect(self, flags: int) -> None:
        """Note the status of the process if it has ended. `flags` are those of `waitpid`."""
        if self._child:
            pid, tether = self._child
            ended, status = os.waitpid(pid, flags)
            if ended:
                self._child, self.status = None, os.waitstatus_to_exitcode(status)
                tether.close()

    def _run(self, tether: Tether) -> NoReturn:
        """Run the job in the child, and end the child with a status that says how it went."""
        status = 1
        try:
            tether.enter()
            signal.set_wakeup_fd(-1)
            for number in HANDLED_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, HANDLED_SIGNALS)
            gevent.reinit()
            patch_for_serving()
            self._job()
            status = 0
        except PlainError as error:
            status = report(error)
        except BaseException as error:
            log.error("uncaught", error=error)
        finally:
            os._exit(status)  # Returning would run the launcher's own clean-up, which stops the stores.
