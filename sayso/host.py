"""What Sayso can do for an action. A method asks for one of these by annotating a parameter with it.

Those for todos reach the one person that the action is for. Their write is stored together with the action's result,
or not at all, and an action makes at most one.
"""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from sayso.todos import Todo


class OwnTodos(Protocol):
    """It cannot list, change or delete."""

    def create(self, description: str, date: datetime.date) -> str:
        """Returns the new todo's id."""
        ...


class OwnReminders(Protocol):
    def add(self, reminder: Todo) -> str:
        """Returns its id."""
        ...


class TodoReader(Protocol):
    def get(self, number: int) -> Todo | None: ...

    def search(
        self,
        *,
        words: Sequence[str] = (),
        start: datetime.date | None = None,
        end: datetime.date | None = None,
        done: bool | None = False,
        skip: int = 0,
        limit: int = 10,
    ) -> tuple[list[Todo], int]:
        """Return those that have every word, and how many there are in all.

        Case, accents and the style of quotes do not count, nor do words after the twentieth. Days are those of the
        person's own clock. The soonest come first or, if done, the last changed.
        """
        ...


class TodoEditor(Protocol):
    """If the todo has changed since it was read, the action fails and nothing is written."""

    def save(self, before: Todo, after: Todo) -> Todo:
        """Returns it with its new revision."""
        ...

    def delete(self, todo: Todo) -> None: ...

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        """One more ring, besides any that its repeat has."""
        ...


@dataclass(frozen=True)
class Reply:
    status: int
    text: str

    def json(self) -> Any:
        """Raises ValueError unless the status is 2xx and the body is JSON."""
        if not 200 <= self.status < 300:
            raise ValueError(f"The reply's status is {self.status}.")
        return json.loads(self.text)


class Http(Protocol):
    """Reaches the plugin's `apis` and nothing else. Only the `execute` of an action with a `destination` may write."""

    def request(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        form: dict[str, str] | None = None,
        params: dict[str, Any] | None = None,
    ) -> Reply:
        """`url` is a path under the first api, or an address under any. Raises Unreachable, NoReply or NotGranted."""
        ...


@dataclass(frozen=True)
class Ran:
    status: int
    output: str
    """The first megabyte of it."""


class Programs(Protocol):
    def run(self, argv: list[str], input: str = "") -> Ran:
        """`argv[0]` is one of the plugin's `programs`. There is no shell, and the environment is empty."""
        ...


class Attachments(Protocol):
    def read(self, name: str) -> bytes:
        """A file that an admin has stored for this plugin."""
        ...


class Log(Protocol):
    def info(self, event: str, details: dict[str, Any] | None = None) -> None:
        """Details are redacted by key and by shape, and count against 16 KB a minute. Leave the person's words out."""
        ...


SERVICES: dict[str, type] = {
    service.__name__: service
    for service in (OwnTodos, OwnReminders, TodoReader, TodoEditor, Http, Programs, Attachments, Log)
}
