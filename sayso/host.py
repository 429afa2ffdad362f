"""The host services: what Sayso can do for an action. A method asks for one by annotating a parameter with it.

The services for todos reach only the person whom the action is for. An action may write up to 200 todos through
them. Its writes are stored in order, together with its result, or none of them is.
"""

import datetime
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from sayso.errors import LONGEST_DELAY
from sayso.todos import Todo, TodoList


class OwnTodos(Protocol):
    """The service that adds todos for the person. It cannot list, change or delete any.

    In a `Receipt`, a # followed by a new todo's id is shown as that todo's short number.
    """

    def create(self, description: str, date: datetime.date) -> str:
        """Add a todo that is due on this day, and return its id."""
        ...

    def add(self, todo: Todo) -> str:
        """Add the todo, and return its id. One with a time or a repeat needs the permission to set reminders."""
        ...


class OwnReminders(Protocol):
    """The service that adds reminders for the person."""

    def add(self, reminder: Todo) -> str:
        """Add the reminder, and return its id."""
        ...


class TodoReader(Protocol):
    """The service that reads the person's todos, reminders and lists."""

    def get(self, number: int, *, undated: bool = False) -> Todo | None:
        """Return the todo that has this number, or None. One that has no date is found only with `undated`."""
        ...

    def get_many(self, numbers: Sequence[int]) -> list[Todo]:
        """Return the todos that have these numbers, dated or not, each once and in the order of the numbers."""
        ...

    def search(
        self,
        *,
        words: Sequence[str] = (),
        start: datetime.date | None = None,
        end: datetime.date | None = None,
        done: bool | None = False,
        skip: int = 0,
        limit: int = 10,
        undated: bool | Literal["only"] = False,
        notes: bool = False,
        list: str | None = None,
        important: bool | None = None,
        finished_from: datetime.date | None = None,
        finished_to: datetime.date | None = None,
    ) -> tuple[list[Todo], int]:
        """Return a page of the todos that have every word, and how many there are in all.

        Case, accents and the style of quotes do not count in `words` or in the name of a `list`, nor do words after
        the twentieth. With `notes`, a word may also stand in the todo's note. Todos that have no date are found only
        with `undated`, and never from a `start` or up to an `end`. Days are those of the person's own clock.

        The soonest come first and the undated last. If `done`, the last finished come first.
        """
        ...

    def lists(self) -> list[TodoList]:
        """Return the person's lists, by name."""
        ...


class TodoEditor(Protocol):
    """The service that changes or deletes the person's todos and lists. Each must be in the proposal's target.

    If one of them has changed since it was read, the action fails and nothing is written.
    """

    def save(self, before: Todo, after: Todo, *, may_clear: bool = False) -> Todo:
        """Replace the todo `before` with `after`, and return that with its new revision.

        A list, note, mark or later times that `after` lacks are taken off only with `may_clear`, and are else kept.
        """
        ...

    def delete(self, todo: Todo) -> None: ...

    def restore(self, todo: Todo) -> None:
        """Bring back a todo that was deleted in the last 30 days, exactly as it was."""
        ...

    def snooze(self, todo: Todo, until: datetime.datetime) -> None:
        """Have the reminder ring once more at `until`, besides any rings that its repeat has."""
        ...

    def rename_list(self, list: TodoList, name: str) -> None:
        """Give the list a name that no other list of the person has."""
        ...

    def delete_list(self, list: TodoList) -> None:
        """Delete a list that has no open todo left. Its finished todos stay, on no list."""
        ...

    def restore_list(self, list: TodoList) -> None:
        """Bring back a list that was deleted in the last 30 days, and put its finished todos on it again."""
        ...


@dataclass(frozen=True)
class Reply:
    """An outside service's response to a request through `Http`."""

    status: int
    text: str
    headers: dict[str, str] = field(default_factory=dict, hash=False)
    """The headers by their names in lower case. Any that could give the secret away is left out."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "headers", {name.lower(): value for name, value in self.headers.items()})

    @property
    def retry_after(self) -> float | None:
        """The seconds that `Retry-After` asks to wait, as a number or as a date, or None if it names neither."""
        asked = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
            return min(float(asked), LONGEST_DELAY)
        if not (then := _read_date(asked)):
            return None
        now = _read_date(self.headers.get("date", "")) or datetime.datetime.now(datetime.UTC)
        return max((then - now).total_seconds(), 0)

    def json(self) -> Any:
        """Return the parsed body. Raise ValueError unless the status is 2xx and the body is JSON."""
        if not 200 <= self.status < 300:
            raise ValueError(f"The reply's status is {self.status}.")
        return json.loads(self.text)


def _read_date(text: str) -> datetime.datetime | None:
    """Return the moment that a header names, or None."""
    try:
        return datetime.datetime.strptime(text, "%a, %d %b %Y %H:%M:%S GMT").replace(tzinfo=datetime.UTC)
    except ValueError:
        return None


class Http(Protocol):
    """The service that sends requests to the plugin's `apis`, and nowhere else.

    Of an action's methods, only the `execute` of one with a `destination` may write.
    """

    def request(
        self,
        method: str,
        url: str,
        *,
        json: Any = None,
        form: dict[str, str] | None = None,
        params: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        """Send a request and return its response, or raise Unreachable, NoReply or NotGranted.

        `url` is a path under the plugin's first api, or a full address under any of them. `headers` cannot set the
        secret's header, nor one that frames or reroutes the request, such as `Host`.
        """
        ...


@dataclass(frozen=True)
class Ran:
    """The exit status and the output of a program that has run."""

    status: int
    output: str
    """The first megabyte of what the program printed."""


class Programs(Protocol):
    """The service that runs the plugin's `programs`."""

    def run(self, argv: list[str], input: str = "") -> Ran:
        """Run `argv[0]`, which is one of the plugin's `programs`, with no shell, and only PATH in its environment.

        Raise Unreachable if it is not installed, or cannot be started.
        """
        ...


class Attachments(Protocol):
    """The service that reads the files that an admin has given the plugin, or that it has stored for the person."""

    def read(self, name: str) -> bytes:
        """Return the content of the file with this name, or raise NotGranted."""
        ...


class OwnAttachments(Protocol):
    """The service that keeps up to ten files of 1 MB for the person. They are stored together with the result."""

    def store(self, name: str, content: bytes) -> None:
        """Keep a file, in place of any of that name. A name has up to 64 letters, digits, dots, dashes or _."""
        ...

    def delete(self, name: str) -> None:
        """Delete the person's file of that name, if there is one."""
        ...


class AccountEditor(Protocol):
    """The service that changes the person's own settings for the plugin. They are stored together with the result."""

    def save(self, values: dict[str, Any]) -> None:
        """Set these fields of the plugin's `Account`, given as JSON. None takes a value off. No secret can be set."""
        ...


class Log(Protocol):
    """The service that writes to Sayso's log."""

    def info(self, event: str, details: dict[str, Any] | None = None) -> None:
        """Log an event. Leave the person's words out of it.

        Details are redacted by key and by shape, and count against a limit of 16 KB a minute.
        """
        ...


SERVICES: dict[str, type] = {
    service.__name__: service
    for service in (
        *(OwnTodos, OwnReminders, TodoReader, TodoEditor),
        *(Http, Programs, Attachments, OwnAttachments, AccountEditor, Log),
    )
}
