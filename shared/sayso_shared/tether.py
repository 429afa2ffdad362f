"""Keeps a child process from outliving this one, even when this one ends by SIGKILL."""

import contextlib
import functools
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path


@functools.cache
def _lifeline() -> tuple[int, int]:
    """Return the ends of a pipe that nobody writes to. Its readers see the end of it when this process is gone."""
    return os.pipe()


class Tether:
    """A process group, led by a shell that sends `parting` to the whole group once this process is gone.

    A terminal's Ctrl-C does not reach the group, so this process decides in which order its children stop.
    Unless `parting` is SIGKILL, the shell then removes the folder `leftover`. Until it ends, it keeps `holding` open.
    """

    def __init__(
        self, parting: signal.Signals = signal.SIGKILL, leftover: Path | None = None, holding: Sequence[int] = ()
    ) -> None:
        script = f"trap '' HUP INT; read _; kill -s {parting.name.removeprefix('SIG')} 0; /bin/rm -rf -- \"$1\""
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", script, "tether", leftover or ""],
            stdin=_lifeline()[0],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={},
            pass_fds=holding,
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
