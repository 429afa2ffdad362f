"""Tells the people of a request what they have not yet been told. Like a ring, this needs no turn."""

import datetime
from dataclasses import replace

from gevent.event import Event
from sqlalchemy import exists, select, text, update

from sayso_runtime.requests.copies import Copies
from sayso_runtime.requests.kinds import KINDS
from sayso_runtime.requests.receivers import IS_REACHABLE
from sayso_runtime.requests.stored import Request, change_request, read_request
from sayso_runtime.requests.teller import Teller
from sayso_runtime.requests.wording import AWAITS_APPROVER, describe_end
from sayso_shared.chat.errands import NOT_GONE_ON, Attempted
from sayso_shared.chat.inputs import Call
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.db.database import Database
from sayso_shared.db.tables import chats, people, proposals, requests
from sayso_shared.logs import log
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.workers.doorbells import Doorbells
from sayso_shared.workers.worker import SWEEP_SECONDS

BATCH = 10
FIRST_DUE = select(requests.c.id).order_by(requests.c.due_at).limit(1).with_for_update(key_share=True, skip_locked=True)
NEXT_DUE = text("SELECT now(), min(due_at) AS due_at FROM requests")
# A finished attempt wakes nobody here, which would cost every journey. So it is looked for, ever less often.
SOONEST = datetime.timedelta(seconds=0.03)
LATEST = datetime.timedelta(seconds=30)
OPEN_APPROVAL = exists().where(requests.c.kind == "approval", requests.c.state == "open")
FRESH_PREVIEW = "Show a fresh preview"
UNSETTLED = "accepted", "outcome_unknown"


def run_forever(db: Database, registry: Registry, doorbells: Doorbells, changed: Event) -> None:
    """Tell of the requests that are due. Look again once one has changed or is due, and at least once a second."""
    while True:
        changed.clear()
        [found] = db.run(NEXT_DUE)
        wait = (found["due_at"] - found["now"]).total_seconds() if found["due_at"] else SWEEP_SECONDS
        if wait > 0:
            changed.wait(min(wait, SWEEP_SECONDS))
        elif tell_of_requests(db, registry, found["now"]):
            doorbells.send("notifier")
        else:  # Another worker has the request that is due.
            changed.wait(SOONEST.total_seconds())


def tell_of_requests(db: Database, registry: Registry, now: datetime.datetime) -> int:
    """Tell of a batch of the requests that are due, and return how many were looked at.

    Each has a transaction of its own, so that a tap waits for one request only, and a bad one fails alone.
    """
    for count in range(BATCH):
        with db.begin() as connection:
            if not (id := connection.scalar(FIRST_DUE.where(requests.c.due_at <= now))):
                return count
            try:
                with connection.begin_nested():
                    teller = Teller(connection, registry, now)
                    tell(teller, read_request(connection, id))
                    teller.store()
            except Exception as error:
                if connection.invalidated:
                    raise
                log.error("request_not_told", request=id, error=error)
                connection.execute(update(requests).where(requests.c.id == id).values(due_at=now + LATEST))
    return BATCH


def tell(teller: Teller, request: Request) -> None:
    """Say what is new about a locked request, and record in the same transaction that it has been said."""
    if request.state == "open" and request.expires_at <= teller.now:
        request = change_request(teller.connection, request, state="expired")
    if request.state == "open" and request.told is None:
        copies = Copies(teller, request)
        if not copies.send_to_receivers():
            request = change_request(teller.connection, request, state="void", cause="no_receiver")
        elif KINDS[request.kind].waiting_title:
            copies.show_waiting()
    news = f"{request.outcome} with a reason" if request.reason else request.outcome
    if request.state != "open" and news != request.told:
        Copies(teller, request).show_end()
        _tell_sender(teller, request)
    told = {"told": news, "due_at": _next_look(request, teller.now)}
    teller.connection.execute(update(requests).where(requests.c.id == request.id).values(told))


def _tell_sender(teller: Teller, request: Request) -> None:
    """Send the sender the end as a new message, since an edit makes no sound.

    An accepted request has not ended before its attempt has, which is news only if that waits for an approver.
    An attempt of their own tells them itself, and an agent reads its standing instead.
    """
    is_own_attempt = request.state == "accepted" and request.accepted_proposal_id == request.proposal_id
    if is_own_attempt or request.kind == "agent":
        return
    message = describe_end(request, to_sender=True)
    if request.outcome == "accepted":
        if not teller.connection.scalar(
            select(OPEN_APPROVAL.where(requests.c.proposal_id == request.accepted_proposal_id))
        ):
            return
        message = replace(message, title="Accepted, and waiting", text=AWAITS_APPROVER)
    theirs = select(chats.c.id).join(people).where(people.c.id == request.sender_id, IS_REACHABLE)
    asked_in_first = theirs.order_by(chats.c.id != request.chat_id)
    if chat_id := teller.connection.scalar(asked_in_first.limit(1)):
        if fresh := _find_way_to_ask_again(teller, request):
            teller.replies[chat_id].offer(message, [fresh], unasked=True)
        else:
            teller.replies[chat_id].say(message, unasked=request.state != "withdrawn")
        if chat_id == request.chat_id and request.told in (None, "open"):
            _offer_rest(teller, request, chat_id)


def _find_way_to_ask_again(teller: Teller, request: Request) -> Choice | None:
    """Return the button for a fresh preview of the sender's own proposal, if no approver has decided on it."""
    if request.kind != "approval" or request.state not in ("void", "expired") or request.cause == "no_sender":
        return None
    if teller.connection.scalar(select(proposals.c.request_id).where(proposals.c.id == request.proposal_id)):
        return None  # It was the answer to somebody else's request, and only they can ask again.
    if request.cause == "todo_changed":
        return Choice(FRESH_PREVIEW, "call", Call(request.plugin, request.action, request.content))
    return Choice(FRESH_PREVIEW, "renew", request.proposal_id)


def _offer_rest(teller: Teller, request: Request, chat_id: int) -> None:
    """Offer to go on with an errand whose step has had no attempt, since its second approval was not given."""
    goes_on = select(proposals.c.id).where(proposals.c.id == request.proposal_id, proposals.c.onward.is_not(None))
    if request.kind == "approval" and (proposal_id := teller.connection.scalar(goes_on)):
        go_on = Attempted(proposal_id, "left out").button("Go on without it")
        teller.replies[chat_id].offer(Message(text=NOT_GONE_ON), [go_on], unasked=True)


def _next_look(request: Request, now: datetime.datetime) -> datetime.datetime | None:
    if request.state == "open":
        return request.expires_at
    if request.outcome in UNSETTLED:
        return now + min(max((now - (request.closed_at or now)) / 4, SOONEST), LATEST)
    return None
