"""What Sayso says in one chat, with what its buttons stand for. It is gathered, and then stored in one statement."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID

from sqlalchemy import Connection

from sayso_shared.chat.messages import Button, Message, Verb, split
from sayso_shared.chat.proposals import NewProposal
from sayso_shared.chat.sights import Sight, sight_of
from sayso_shared.db.database import as_parameter, load_sql
from sayso_shared.ids import new_id
from sayso_shared.records import record, replace

STORE_REPLIES = load_sql(__file__, "store_replies").text
QUEUE_REPLIES = load_sql(__file__, "queue_replies", store_replies=STORE_REPLIES)


@record
class Choice:
    """What a button will mean when it is pressed. For "approve", the value is the proposal's id."""

    label: str
    action: str
    value: Any = None


@record
class Presentation:
    """A set of buttons, of which one can be pressed once."""

    id: UUID
    message_id: UUID | None
    """The message that a press closes. None if it stays, as a list does."""
    draft_id: UUID | None
    choices: list[Choice]
    waits_for: str | None = None


@record
class Outgoing:
    """A row for the outbox: a message to send, or a change to one that was sent."""

    message_id: UUID
    verb: Verb
    body: Message | None
    draft_id: UUID | None = None
    unasked: bool = False
    """Whether nobody is waiting for it, so that awaited replies may go first."""
    late_at: datetime.datetime | None = None
    """The time past which an edit is also sent as a new message, since an edit makes no sound."""
    task_ids: list[UUID] | None = None
    """The reminders that it rings, which ring again if it cannot be delivered."""
    sight: Sight | None = None
    about: list[UUID] | None = None
    """For a result or a ring, the ids of the todos that a reply to it is about."""


class Press(NamedTuple):
    """What a button's data stands for."""

    presentation_id: UUID
    choice: int

    @property
    def data(self) -> str:
        return f"{self.presentation_id.hex}{self.choice:02x}"


@dataclass
class Replies:
    """The messages for one chat, with the presentations and proposals behind their buttons."""

    proposals: list[NewProposal] = field(default_factory=list)
    presentations: list[Presentation] = field(default_factory=list)
    messages: list[Outgoing] = field(default_factory=list)

    def say(self, message: Message | str, id: UUID | None = None, source: str = "", **details: Any) -> None:
        """Add a message, in parts if it is long.

        `id` names the last part, which has the buttons. With a `source`, a model may later be told of the message.
        `details` are further fields of Outgoing.
        """
        whole = Message(text=message) if isinstance(message, str) else message
        *first, last = split(whole)
        self.messages += [Outgoing(new_id(), "send", part, **details) for part in first]
        self.messages.append(Outgoing(id or new_id(), "send", last, sight=sight_of(whole, source), **details))

    def edit(self, id: UUID | None, message: Message | None, source: str = "", **details: Any) -> None:
        """Change an earlier message into this one, or with no `message` only take its buttons off.

        With no `id` there is nothing to change, so the message is sent anew.
        """
        if id and message and len(split(message)) > 1:
            self.edit(id, see_below(message))
            self.say(message, source=source)
        elif id:
            sight = sight_of(message, source) if message else None
            self.messages.append(Outgoing(id, "edit" if message else "clear", message, sight=sight, **details))
        elif message:
            self.say(message, source=source)

    def present(
        self,
        choices: Sequence[Choice],
        message_id: UUID | None,
        draft_id: UUID | None = None,
        *,
        is_preview: bool = False,
    ) -> list[Button]:
        """Add a presentation of these choices, and return its buttons.

        A button carries only its presentation's id and its place in it. What it means stays in the database.
        `is_preview` marks the buttons of a preview that has no draft.
        """
        id = new_id()
        self.presentations.append(Presentation(id, message_id, draft_id, list(choices)))
        is_preview = is_preview or draft_id is not None
        return [
            _button(choice.label, Press(id, place), approves=choice.action == "approve" and is_preview)
            for place, choice in enumerate(choices)
        ]

    def offer(
        self,
        message: Message,
        choices: Sequence[Choice],
        draft_id: UUID | None = None,
        *,
        is_preview: bool = False,
        **details: Any,
    ) -> Presentation:
        """Say something with buttons, of which one can be pressed. `details` are further arguments of `say`."""
        id = new_id()
        buttons = self.present(choices, id, draft_id, is_preview=is_preview)
        self.say(replace(message, buttons=buttons), id, draft_id=draft_id, **details)
        return self.presentations[-1]


def queue_replies(connection: Connection, by_chat: Iterable[tuple[int, Replies]]) -> None:
    """Store each chat's replies in this transaction, for a message that no turn or attempt sends."""
    if recipients := [{"chat_id": chat_id, "replies": replies} for chat_id, replies in by_chat]:
        connection.execute(QUEUE_REPLIES, {"recipients": as_parameter(recipients)})


def see_below(message: Message) -> Message:
    """Return what an earlier message turns into when this one is too long to take its place."""
    return Message(message.title, "See below.", kind=message.kind)


def _button(label: str, press: Press, *, approves: bool) -> Button:
    """Return the button. Only one that approves a preview says "Approve", even if a todo or a list is called that."""
    return Button(label if approves else label.replace("Approve", "approve"), press.data, primary=approves)


def read_button_data(data: str) -> Press | None:
    """Return the press that a button's data stands for, or None if Sayso did not write it."""
    is_ours = len(data) == 34 and not data.strip("0123456789abcdef")
    return Press(UUID(data[:32]), int(data[32:], 16)) if is_ours else None
