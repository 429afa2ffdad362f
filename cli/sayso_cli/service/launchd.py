"""The service as a launchd agent, which runs while its user is logged in to the Mac."""

import os
import plistlib
import shlex
import time
from pathlib import Path

from sayso_cli.service.definition import RESTART_SECONDS, STOP_SECONDS, Definition
from sayso_cli.service.manager import Manager, ask, order
from sayso_shared.errors import PlainError


class Launchd(Manager):
    """The service manager of macOS."""

    def __init__(self, definition: Definition) -> None:
        super().__init__(definition)
        self._domain = f"gui/{os.geteuid()}"
        self._target = f"{self._domain}/{definition.name}"
        self._log = Path.home() / "Library/Logs" / f"{definition.name}.log"

    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.definition.name}.plist"

    def render(self) -> str:
        agent = {
            "Label": self.definition.name,
            "WorkingDirectory": str(self.definition.folder),
            # launchd restarts after every status but 0, so that has to be the one for a bad setting.
            "ProgramArguments": [*self.definition.command, "--needs-fixing-status", "0"],
            "KeepAlive": {"SuccessfulExit": False},
            "RunAtLoad": True,
            "ThrottleInterval": RESTART_SECONDS,
            "ExitTimeOut": STOP_SECONDS,
            "ProcessType": "Interactive",  # Any other kind is throttled.
            "StandardOutPath": str(self._log),
            "StandardErrorPath": str(self._log),
        }
        return plistlib.dumps(agent).decode()

    def check_available(self) -> None:
        if ask("launchctl", "print", self._domain) is None:
            raise PlainError("launchd runs agents only for a logged-in user; log in at the Mac, and use no sudo.")

    def start(self) -> None:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        self._log.touch(mode=0o600)  # It gets the first sign-in link.
        order("launchctl", "enable", self._target)
        order("launchctl", "bootstrap", self._domain, str(self.file))
        order("launchctl", "kickstart", self._target)  # Returns once there is a process, which bootstrap does not.

    def stop(self) -> None:
        ask("launchctl", "bootout", self._target)  # It also fails if the agent is not loaded, or is slow to end.
        deadline = time.monotonic() + STOP_SECONDS + RESTART_SECONDS
        while ask("launchctl", "print", self._target) is not None:
            if time.monotonic() > deadline:
                raise PlainError(f"launchd did not stop Sayso; `launchctl bootout {self._target}` says why.")
            time.sleep(0.2)

    def forget(self) -> None:
        """Do nothing, since launchd forgets an agent as it stops it."""

    def is_running(self) -> bool:
        return "\tpid = " in (ask("launchctl", "print", self._target) or "")

    @property
    def log_command(self) -> str:
        return f"tail -f {shlex.quote(str(self._log))}"

    @property
    def restart_command(self) -> str:
        return f"launchctl kickstart -k {self._target}"
