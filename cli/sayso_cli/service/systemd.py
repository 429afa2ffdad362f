"""The service as a systemd unit: the system's for root, and otherwise the user's own."""

import os
from pathlib import Path

import platformdirs

from sayso_cli.service.definition import RESTART_SECONDS, STOP_SECONDS, Definition
from sayso_cli.service.manager import Manager, ask, order
from sayso_shared.errors import PlainError

SYSTEM_UNITS = Path("/etc/systemd/system")
UNIT = """\
# Written by `sayso service install`.
[Unit]
Description=Sayso in {folder}/
{ordering}
[Service]
WorkingDirectory={folder}/
ExecStart={command}
SyslogIdentifier=sayso
Restart=on-failure
RestartSec={restart_seconds}
# With this status, Sayso has logged what to put right.
RestartPreventExitStatus={needs_fixing}
# Sayso stops its own processes in order, with Postgres last, and restarts any that is killed.
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec={stop_seconds}

[Install]
WantedBy={target}
"""
AFTER_NETWORK = "Wants=network-online.target\nAfter=network-online.target\n"  # A user's manager has no such target.


class Systemd(Manager):
    """Linux's service manager."""

    def __init__(self, definition: Definition) -> None:
        super().__init__(definition)
        self._is_root = os.geteuid() == 0
        self._scope = [] if self._is_root else ["--user"]
        self._systemctl = ["systemctl", *self._scope]

    @property
    def file(self) -> Path:
        folder = SYSTEM_UNITS if self._is_root else platformdirs.user_config_path("systemd") / "user"
        return folder / f"{self.definition.name}.service"

    def render(self) -> str:
        # The slash after the folder keeps a last space or backslash in its name from being read as syntax.
        unit = UNIT.format(
            folder=self.definition.folder,
            ordering=AFTER_NETWORK if self._is_root else "",
            command=" ".join(map(_quote, self.definition.command)),
            restart_seconds=RESTART_SECONDS,
            needs_fixing=os.EX_CONFIG,
            stop_seconds=STOP_SECONDS,
            target="multi-user.target" if self._is_root else "default.target",
        )
        return unit.replace("%", "%%")

    def check_available(self) -> None:
        if ask(*self._systemctl, "show", "--property=Version") is not None:
            return
        if ask("systemctl", "show", "--property=Version") is not None:
            raise PlainError(
                "systemd runs no services for this user here; log in as the user directly, not through su or sudo."
            )
        raise PlainError(
            "systemd is not running here; have your own process manager run `sayso up` in this folder, or use Compose."
        )

    def start(self) -> None:
        if not self._is_root:
            _enable_lingering()
        order(*self._systemctl, "daemon-reload")
        order(*self._systemctl, "enable", "--now", self.file.name)

    def stop(self) -> None:
        order(*self._systemctl, "disable", "--now", self.file.name)

    def forget(self) -> None:
        order(*self._systemctl, "daemon-reload")
        ask(*self._systemctl, "reset-failed", self.file.name)  # Refused unless the unit had failed.

    def is_running(self) -> bool:
        return ask(*self._systemctl, "is-active", self.file.name) is not None

    @property
    def log_command(self) -> str:
        return f"journalctl -f {'--unit' if self._is_root else '--user-unit'} {self.definition.name}"

    @property
    def restart_command(self) -> str:
        return " ".join([*self._systemctl, "restart", self.definition.name])


def _enable_lingering() -> None:
    """Have this user's units run from boot on, and not only while the user is logged in."""
    user = str(os.geteuid())
    is_lingering = ask("loginctl", "show-user", user, "--property=Linger") == "Linger=yes"
    if not is_lingering and ask("loginctl", "enable-linger", user) is None:
        raise PlainError(f"Sayso would stop when you log out; run `sudo loginctl enable-linger {user}`, and try again.")


def _quote(argument: str) -> str:
    """Return one argument of a command line, written so that systemd passes it on unchanged."""
    escaped = argument.replace("\\", "\\\\").replace('"', '\\"').replace("$", "$$")
    return f'"{escaped}"' if set(argument) & set(" '\"\\") else escaped
