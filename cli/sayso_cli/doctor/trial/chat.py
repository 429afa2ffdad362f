"""One person's web chat in a sandbox: what they can send, see and tap."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import Row, Select, select

from sayso.todos import Todo
from sayso_cli.doctor.trial.sandbox import Sandbox
from sayso_cli.doctor.trial.scripts import FirstTodo
from sayso_shared.chat.inputs import Body
from sayso_shared.chat.messages import Message, read_message
from sayso_shared.chat.replies import read_button_data
from sayso_shared.db.tables import chats, context_receipts, outbox, presentations, tasks
from sayso_shared.ids import new_id
from sayso_shared.todos.store import select_todos, todo_of


@dataclass(frozen=True)
class LiveButton:
    """A button that can still be pressed."""

    label: str
    data: str
    action: str
    is_approve: bool


@dataclass(frozen=True)
class Seen:
    """A message of Sayso's as it was sent, or as it was edited."""

    id: UUID
    message: Message

    @property
    def text(self) -> str:
        message = self.message
        fields = (f"{label}: {value}" for label, value in message.fields)
        return "\n".join(filter(None, [message.title, message.text, *fields, message.quote, message.note]))


class Chat:
    """A new person's chat. Sending and tapping return once Sayso has done all that follows from them."""

    def __init__(self, sandbox: Sandbox, name: str, timezone: str, todos: Sequence[FirstTodo] = ()) -> None:
        self._sandbox = sandbox
        self._person_id = sandbox.add_person(name, timezone, todos)
        [(self._id, self._address)] = self._read(
            select(chats.c.id, chats.c.address).where(chats.c.person_id == self._person_id, chats.c.channel == "web")
        )

    def send(self, body: Body) -> list[str]:
        """Send a message or a command, and return the codes of what failed."""
        self._sandbox.intake.accept(new_id().hex, self._address, body, datetime.datetime.now(datetime.UTC))
        return self._sandbox.work()

    def tap(self, button: LiveButton) -> list[str]:
        """Press a button, and return the codes of what failed."""
        self._sandbox.intake.tap(new_id().hex, self._address, button.data)
        return self._sandbox.work()

    def seen(self) -> list[Seen]:
        """Return all that Sayso has shown, oldest first."""
        query = select(outbox.c.message_id, outbox.c.body).where(outbox.c.chat_id == self._id, outbox.c.verb != "clear")
        return [Seen(id, read_message(body)) for id, body in self._read(query.order_by(outbox.c.id))]

    def buttons(self) -> list[LiveButton]:
        """Return the buttons that still work, those of the newest message first."""
        active = select(presentations.c.id, presentations.c.choices).where(
            presentations.c.chat_id == self._id, presentations.c.state == "active"
        )
        choices = {row.id: row.choices for row in self._read(active)}
        return [
            LiveButton(
                button.label, button.data, choices[press.presentation_id][press.choice]["action"], button.primary
            )
            for seen in reversed(self.seen())
            for button in seen.message.buttons
            if (press := read_button_data(button.data)) and press.presentation_id in choices
        ]

    def todos(self) -> dict[int, Todo]:
        """Return the person's todos, finished ones too, by number."""
        query = select_todos().where(tasks.c.assignee_id == self._person_id).order_by(tasks.c.number)
        return {row.number: todo_of(row) for row in self._read(query)}

    def calls(self) -> list[dict[str, Any]]:
        """Return the context receipt of each call that the chat has made."""
        rows = self._read(select(context_receipts.c.calls).where(context_receipts.c.chat_id == self._id))
        return [call for row in rows for call in row.calls]

    def _read(self, query: Select[*tuple[Any, ...]]) -> Sequence[Row[*tuple[Any, ...]]]:
        with self._sandbox.engine.begin() as connection:
            return connection.execute(query).all()
