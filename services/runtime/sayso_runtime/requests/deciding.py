"""What a person does with a request in a turn. Accept needs none: `take_taps` takes it."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from sayso_runtime.drafts.drafting import NOT_ALLOWED, Drafting
from sayso_runtime.requests.copies import Copies
from sayso_runtime.requests.kinds import KINDS
from sayso_runtime.requests.reasons import ask_for_reason
from sayso_runtime.requests.stored import Request, change_request, lock_request, may_decide
from sayso_runtime.requests.teller import Teller
from sayso_runtime.requests.telling import tell
from sayso_shared.chat.intake import REQUEST_ENDED
from sayso_shared.db.database import Database
from sayso_shared.requests.names import Cause, State

NO_SAY = "You are no longer an approver for that request, so this changed nothing."


class Held(NamedTuple):
    """An open request under its lock."""

    teller: Teller
    request: Request

    def close(self, state: State, by: int | None = None, cause: Cause | None = None) -> None:
        """Close the request, and tell its people so in the same transaction."""
        closed = change_request(self.teller.connection, self.request, state=state, decided_by=by, cause=cause)
        tell(self.teller, closed)


def decline(db: Database, drafting: Drafting, request_id: UUID, *, asks_why: bool = False) -> None:
    """Decline a request for its receiver, unless another decision came first."""
    with _hold(db, drafting, request_id) as held:
        if held and may_decide(held.teller.connection, held.request, drafting.turn.person_id):
            held.close("declined", drafting.turn.person_id)
            if asks_why:  # In the same transaction, so that a waiting agent stays for the reason.
                ask_for_reason(held.teller.connection, drafting.turn, drafting.outcome, request_id)
        elif held:
            drafting.outcome.show(NO_SAY)


def withdraw_request(db: Database, drafting: Drafting, request_id: UUID) -> None:
    """Withdraw a request for its sender, unless another decision came first."""
    with _hold(db, drafting, request_id, as_sender=True) as held:
        if held:
            held.close("withdrawn", drafting.turn.person_id)
            if held.request.chat_id != drafting.turn.id:  # The news goes to the chat in which they asked.
                drafting.outcome.show("Request withdrawn. Nothing was saved.")


def show_request(db: Database, drafting: Drafting, request_id: UUID) -> None:
    """Show a receiver a fresh copy of their request in this chat."""
    with _hold(db, drafting, request_id) as held:
        if held and not Copies(*held).send_again(drafting.turn.id):
            drafting.outcome.show(NOT_ALLOWED)


def replace_stale_copy(db: Database, drafting: Drafting, request_id: UUID, lead: str) -> None:
    """Follow an Accept that ran nothing with `lead` and a fresh copy or, if its kind allows none, void the request."""
    with _hold(db, drafting, request_id) as held:
        if held:
            held.teller.replies[drafting.turn.id].say(lead)
            is_redrawn = KINDS[held.request.kind].is_redrawn
            if not (is_redrawn and Copies(*held).send_again(drafting.turn.id)):
                held.close("void", cause="no_receiver" if is_redrawn else "outdated")


@contextlib.contextmanager
def _hold(db: Database, drafting: Drafting, request_id: UUID, *, as_sender: bool = False) -> Iterator[Held | None]:
    """Yield the request if it is open and this person's. Otherwise tell them that it has ended, and yield None.

    This commits ahead of the turn's outcome. A turn that is run again finds the request closed, and changes nothing.
    """
    turn = drafting.turn
    with db.begin() as connection:
        request = lock_request(connection, request_id)
        is_theirs = request and turn.person_id in ([request.sender_id] if as_sender else request.receiver_ids)
        if request and is_theirs and request.state == "open" and request.expires_at > turn.now:
            teller = Teller(connection, drafting.caller.hosting.registry, turn.now)
            yield Held(teller, request)
            teller.store()
        else:
            drafting.outcome.show(REQUEST_ENDED)
            yield None
