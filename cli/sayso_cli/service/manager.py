"""What Sayso asks of a service manager."""

import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from sayso_cli.service.definition import Definition
from sayso_shared.errors import PlainError


class Manager(ABC):
    """The system's service manager, as it concerns one folder's service."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition

    @property
    @abstractmethod
    def file(self) -> Path:
        """The file that describes the service to the manager."""

    @abstractmethod
    def render(self) -> str:
        """Return the contents of that file, which hold no secret."""

    @abstractmethod
    def check_available(self) -> None:
        """Raise a PlainError unless the manager runs, and takes this user's orders."""

    @abstractmethod
    def start(self) -> None:
        """Start the service from its file, now and whenever the manager starts."""

    @abstractmethod
    def stop(self) -> None:
        """Undo `start`, and return once the service has ended."""

    @abstractmethod
    def forget(self) -> None:
        """Clear what the manager still knows of a service whose file is gone."""

    @abstractmethod
    def is_running(self) -> bool:
        """Return whether the service has a process."""

    @property
    @abstractmethod
    def log_command(self) -> str:
        """The command with which an admin follows the log."""

    @property
    @abstractmethod
    def restart_command(self) -> str:
        """The command with which an admin restarts the service."""


def ask(*command: str) -> str | None:
    """Return what a command prints, or None if it fails or there is no such program."""
    try:
        return order(*command)
    except (PlainError, FileNotFoundError):
        return None


def order(*command: str) -> str:
    """Return what a command prints, or raise a PlainError with its complaint."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise PlainError(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split()).rstrip('.')}.")
    return done.stdout.strip()
