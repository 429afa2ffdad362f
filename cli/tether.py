"""Keeps a child process from outliving this one, even when this one ends by SIGKILL."""

import contextlib
import functools
import os
import signal
import subprocess


@functools.cache
def _lifeline() -> tuple[int, int]:
    """A pipe that nobody writes to. Its readers see the end of it when this process is gone."""
    return os.pipe()


class Tether:
    """A process group, led by a shell that sends `parting` to the whole group once this process is gone.

    A terminal's Ctrl-C does not reach the group, so this process decides in which order its children stop.
    """

    def __init__(self, parting: signal.Signals = signal.SIGKILL) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", f"trap '' HUP; read _; kill -s {parting.name.removeprefix('SIG')} 0"],
            stdin=_lifeline()[0],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={},
            process_group=0,
        )
        self.group = self._shell.pid

    def enter(self) -> None:
        """Join the group, in a forked child. A program joins it with `Popen(process_group=tether.group)`."""
        os.setpgid(0, self.group)
        for end in _lifeline():
            os.close(end)
        _lifeline.cache_clear()

    def close(self) -> None:
        """Kill whatever is left in the group."""
        # macOS answers "not permitted" for a group whose members have all exited.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, signal.SIGKILL)
        self._shell.wait()
