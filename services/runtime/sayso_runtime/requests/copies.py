"""Sends and closes the copies of a request, which are the messages that show it with buttons.

A copy belongs to no draft and no turn, so it leaves alone whatever its receiver is writing.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Row, delete, insert, select, update
from sqlalchemy.exc import DBAPIError

from sayso.actions import Person
from sayso_runtime.requests.drawing import Receiver
from sayso_runtime.requests.kinds import KINDS
from sayso_runtime.requests.stored import Request
from sayso_runtime.requests.teller import Teller
from sayso_runtime.requests.wording import describe_end, describe_waiting
from sayso_runtime.timers.announcing import CHANNELS
from sayso_shared.chat.messages import Message
from sayso_shared.chat.proposals import Asker
from sayso_shared.chat.replies import Choice, Presentation
from sayso_shared.db.tables import chats, people, presentations, proposals, request_copies
from sayso_shared.ids import new_id
from sayso_shared.logs import log
from sayso_shared.plugin_host.contracts import Authority, plugin_ids
from sayso_shared.requests.names import decline_choice, withdraw_choice

RECEIVERS = (
    select(*chats.c["id", "channel", "person_id"], *people.c["name", "timezone", "role", "revoked"])
    .join_from(chats, people)
    .where(people.c.active, chats.c.address.is_not(None), ~chats.c.blocked)
    .order_by(chats.c.id)
)


class Copies:
    """The copies of one locked request. What it has to say goes to the teller, which stores it."""

    def __init__(self, teller: Teller, request: Request) -> None:
        self._connection = teller.connection
        self._teller = teller
        self._request = request

    def send_to_receivers(self) -> bool:
        """Send each receiver one copy, in the first chat where they may accept it. Return whether anybody got one."""
        rows = self._connection.execute(RECEIVERS.where(people.c.id.in_(self._request.receiver_ids))).all()
        reached: set[int] = set()
        for row in sorted(rows, key=lambda row: CHANNELS.index(row.channel)):
            if row.person_id not in reached and self._send(row, unasked=True):
                reached.add(row.person_id)
        return bool(reached)

    def send_again(self, chat_id: int) -> bool:
        """Send a fresh copy to this chat in place of its earlier ones. Return whether it could be drawn."""
        earlier = self._read(request_copies.c.chat_id == chat_id)
        row = self._connection.execute(RECEIVERS.where(chats.c.id == chat_id)).first()
        if not (row and self._send(row, unasked=False)):
            return False
        self._revoke(earlier)
        for copy in earlier:
            closed = Message(text="Shown again below.", quote=self._request.gist, kind="closed")
            self._teller.replies[chat_id].edit(copy.message_id, closed)
        is_earlier = request_copies.c.message_id.in_([copy.message_id for copy in earlier])
        self._connection.execute(
            delete(request_copies).where(request_copies.c.request_id == self._request.id, is_earlier)
        )
        return True

    def show_waiting(self) -> None:
        """Turn the sender's preview into a message that says whom it waits for, and has Withdraw."""
        request = self._request
        if request.chat_id is None:
            return
        replies, choices = self._teller.replies[request.chat_id], [withdraw_choice(request.id)]
        if id := request.message_id:
            replies.edit(id, replace(describe_waiting(request), buttons=replies.present(choices, id)))
        else:
            replies.offer(describe_waiting(request), choices)
        self._keep(request.chat_id, replies.presentations[-1], None)

    def show_end(self) -> None:
        """Have each copy say how the request has ended, except the one that an attempt turns into its result."""
        request, copies = self._request, self._read()
        self._revoke(copies)
        for copy in copies:
            if copy.proposal_id and copy.proposal_id == request.accepted_proposal_id:
                continue
            replies = self._teller.replies[copy.chat_id]
            message = describe_end(request, to_sender=copy.proposal_id is None)
            if request.state == "declined" and not request.reason and copy.person_id == request.decided_by:
                choice = Choice("Give a reason", "reason", request.id)
                message = replace(message, buttons=replies.present([choice], copy.message_id))
            replies.edit(copy.message_id, message)
        is_a_copy = any(copy.message_id == request.message_id for copy in copies)
        if request.chat_id and request.told in (None, "open") and not is_a_copy:
            self._teller.replies[request.chat_id].edit(request.message_id, None)  # Takes Withdraw off.

    def _send(self, row: Row[*tuple[Any, ...]], *, unasked: bool) -> bool:
        request, registry, now = self._request, self._teller.registry, self._teller.now
        kind, authority = KINDS[request.kind], Authority(True, row.role, row.channel, row.revoked, row.person_id)
        try:
            plugins = plugin_ids(registry.catalog(authority))
            person = Person(row.timezone, now.astimezone(ZoneInfo(row.timezone)), plugins, row.person_id, row.name)
            receiver = Receiver(row.id, authority, Asker(row.person_id, None, person))
            drawn = kind.draw(self._connection, registry, request, receiver, now)
        except DBAPIError:
            raise
        except Exception as error:  # One bad request must not hold up everybody's.
            log.error("request_not_drawn", request=request.id, error=error)
            return False
        if drawn is None:
            return False
        fields = list(drawn.preview.lines.items())
        if ("From", request.sender) not in fields:  # Another "From" may be the action's own, as an email's is.
            fields.insert(0, ("Asked by", request.sender))
        replies = self._teller.replies[row.id]
        replies.proposals.append(drawn.proposal)
        choices = [Choice(kind.accept_label, "approve", drawn.proposal.id), decline_choice(request.id)]
        id = new_id()
        buttons = replies.present(choices, id, is_preview=True)
        # With no source, the sender's words never reach a model as part of this message.
        copy = Message(drawn.preview.title, fields=fields, note=kind.note, buttons=buttons, kind="preview")
        replies.say(copy, id, unasked=unasked)
        self._keep(row.id, replies.presentations[-1], drawn.proposal.id)
        return True

    def _keep(self, chat_id: int, shown: Presentation, proposal_id: UUID | None) -> None:
        copy = {"chat_id": chat_id, "message_id": shown.message_id, "presentation_id": shown.id}
        self._connection.execute(
            insert(request_copies).values(request_id=self._request.id, proposal_id=proposal_id, **copy)
        )

    def _read(self, *which: ColumnElement[bool]) -> Sequence[Row[*tuple[Any, ...]]]:
        query = select(request_copies, chats.c.person_id).join(chats, chats.c.id == request_copies.c.chat_id)
        return self._connection.execute(query.where(request_copies.c.request_id == self._request.id, *which)).all()

    def _revoke(self, copies: Sequence[Row[*tuple[Any, ...]]]) -> None:
        """Close these copies' buttons and proposals.

        One that is locked is skipped, since its tap may be waiting for the request. The request's state stops that tap.
        """
        for table, ids, is_open, closed in (
            (presentations, [copy.presentation_id for copy in copies], "active", "revoked"),
            (proposals, [copy.proposal_id for copy in copies], "presented", "canceled"),
        ):
            still_open = select(table.c.id).where(table.c.id.in_(ids), table.c.state == is_open)
            free = still_open.with_for_update(key_share=True, skip_locked=True).correlate(None)
            self._connection.execute(update(table).where(table.c.id.in_(free)).values(state=closed))
