"""Sends and closes the copies of a request, which are the messages that show it with buttons.

A copy belongs to no draft and no turn, so it leaves alone whatever its receiver is writing.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Row, delete, insert, select, update
from sqlalchemy.exc import DBAPIError

from sayso_runtime.drafts.binding import Bound
from sayso_runtime.requests.kinds import KINDS
from sayso_runtime.requests.receivers import Receiver, read_receivers
from sayso_runtime.requests.stored import Request
from sayso_runtime.requests.teller import Teller
from sayso_runtime.requests.wording import describe_copy, describe_end, describe_waiting
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice, Presentation
from sayso_shared.db.tables import chats, presentations, proposals, request_copies
from sayso_shared.logs import log
from sayso_shared.requests.names import decline_choice, withdraw_choice


class Copies:
    """The copies of one locked request. What it has to say goes to the teller, which stores it."""

    def __init__(self, teller: Teller, request: Request) -> None:
        self._connection = teller.connection
        self._teller = teller
        self._request = request

    def send_to_receivers(self) -> bool:
        """Send each receiver one copy, in the first chat where they may accept it. Return whether anybody got one."""
        reached: set[int] = set()
        for receiver in self._receivers():
            if receiver.asker.person_id not in reached and self._send(receiver, unasked=True):
                reached.add(receiver.asker.person_id)
        return bool(reached)

    def send_again(self, chat_id: int) -> bool:
        """Send a fresh copy to this chat in place of its earlier ones. Return whether it could be drawn."""
        earlier = self._read(request_copies.c.chat_id == chat_id)
        receiver = next((each for each in self._receivers() if each.chat_id == chat_id), None)
        if not (receiver and self._send(receiver, unasked=False)):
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

    def show(self, chat_id: int, bound: Bound, *, unasked: bool) -> None:
        """Send this chat a copy that has been drawn."""
        request, replies = self._request, self._teller.replies[chat_id]
        replies.proposals.append(bound.proposal)
        choices = [Choice(KINDS[request.kind].accept_label, "approve", bound.proposal.id), decline_choice(request.id)]
        if request.agent:  # A waiting agent hears of a plain Decline before any reason could be written.
            choices.append(Choice("Say why not", "say_why_not", request.id))
        choices += self._stop_choices()
        # With no source, the sender's words never reach a model as part of this message.
        shown = replies.offer(describe_copy(request, bound), choices, is_preview=True, unasked=unasked)
        self._keep(chat_id, shown, bound.proposal.id)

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
            # Stop this agent stays, or an agent could avoid it by withdrawing each request at once.
            choices = self._stop_choices() if request.cause != "no_sender" else []
            if request.state == "declined" and not request.reason and copy.person_id == request.decided_by:
                choices.insert(0, Choice("Give a reason", "reason", request.id))
            if choices:
                message = replace(message, buttons=replies.present(choices, copy.message_id))
            replies.edit(copy.message_id, message)
        is_a_copy = any(copy.message_id == request.message_id for copy in copies)
        if request.chat_id and request.told in (None, "open") and not is_a_copy:
            self._teller.replies[request.chat_id].edit(request.message_id, None)  # Takes Withdraw off.

    def _receivers(self) -> list[Receiver]:
        return read_receivers(self._connection, self._teller.registry, self._teller.now, self._request.receiver_ids)

    def _stop_choices(self) -> list[Choice]:
        request = self._request
        return [Choice("Stop this agent", "stop_agent", request.agent_id)] if request.kind == "agent" else []

    def _send(self, receiver: Receiver, *, unasked: bool) -> bool:
        request, registry, now = self._request, self._teller.registry, self._teller.now
        try:
            bound = KINDS[request.kind].draw(self._connection, registry, request, receiver, now)
        except DBAPIError:
            raise
        except Exception as error:  # One bad request must not hold up everybody's.
            log.error("request_not_drawn", request=request.id, error=error)
            return False
        if bound:
            self.show(receiver.chat_id, bound, unasked=unasked)
        return bound is not None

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
