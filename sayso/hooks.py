"""What a plugin can contribute besides actions: hooks, and commands for the `sayso` command line."""

from dataclasses import dataclass
from typing import Any

from sayso.actions import Action

MAY_WRITE = ("observe", "install", "run")
"""The methods of hooks and commands that do not come before an approval."""


@dataclass(frozen=True)
class Event:
    """The proposal that a hook is called about."""

    plugin: str
    action: str
    input: dict[str, Any]
    state: str = ""
    """The outcome that an observer hears of: "succeeded", "failed_safe" or "outcome_unknown". Else it is empty."""


class Hook(Action):
    """Code that Sayso calls around proposals, or once after the plugin is installed.

    Hooks run in the order in which their plugins were installed. Define any of these methods:

    - `transform(self, event: Event, ...) -> dict | None` may change the input before the preview is fixed.
    - `guard(self, event: Event, ...) -> None` may raise Refused, before the preview and again before the effect.
    - `observe(self, event: Event, ...) -> None` hears of an outcome, at most once.
    - `install(self, ...) -> None` runs once for an installation.
    """


class Command(Action):
    """A command that an admin runs as `sayso PLUGIN COMMAND`.

    Its fields are the options. Define `run(self, ...) -> str`, whose result is printed.
    """
