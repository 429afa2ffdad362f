"""Lets an admin settle an attempt whose outcome Sayso cannot know."""

from uuid import UUID

from sqlalchemy import Connection, func, select, update

from sayso_shared.chat.messages import Message
from sayso_shared.chat.recaps import recap
from sayso_shared.chat.replies import Replies, queue_replies
from sayso_shared.chat.sights import source_of_attempt
from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import attempts, proposals
from sayso_shared.errors import PlainError

SETTLED = {
    True: ("Settled: it went through", "An admin checked, and what you approved did happen."),
    False: (
        "Settled: it did not go through",
        "An admin checked, and it did not happen. Ask again if you still want it.",
    ),
}


def resolve_attempt(connection: Connection, id: UUID, *, happened: bool, by: int | None = None) -> None:
    """Record what an admin found, and tell the person. It runs nothing. `by` is None for the command line.

    Giving the same finding again changes nothing, and giving the other one is an error.
    """
    finding = "happened" if happened else "did_not_happen"
    # The lease gets a new generation, so that a lookup in flight can no longer finish the attempt.
    settle = (
        update(attempts)
        .where(attempts.c.id == id, attempts.c.state == "outcome_unknown")
        .values(
            state="manually_resolved",
            receipt=func.json_build_object("finding", finding),
            due_at=None,
            lease_owner=None,
            lease_generation=attempts.c.lease_generation + 1,
        )
    )
    settled = connection.execute(settle.returning(attempts.c.chat_id, attempts.c.person_id)).first()
    if settled is None:
        _require_resolved_as(connection, id, finding)
        return
    write_audit(connection, "attempt.manually_resolved", settled.person_id, attempt_id=str(id), finding=finding, by=by)
    _tell_person(connection, id, settled.chat_id, happened)


def _tell_person(connection: Connection, id: UUID, chat_id: int, happened: bool) -> None:
    replies = Replies()
    recalled = select(
        *attempts.c["id", "created_at", "plugin", "action"], *proposals.c["payload", "preview", "request_id"]
    )
    recalled = recalled.outerjoin(proposals, proposals.c.id == attempts.c.proposal_id).where(attempts.c.id == id)
    attempt = connection.execute(recalled).one()
    source = source_of_attempt(attempt.plugin, attempt.action, attempt.request_id)
    replies.say(Message(*SETTLED[happened], recap(attempt)), source=source)
    queue_replies(connection, [(chat_id, replies)])


def _require_resolved_as(connection: Connection, id: UUID, finding: str) -> None:
    resolved = select(attempts.c.receipt).where(attempts.c.id == id, attempts.c.state == "manually_resolved")
    receipt = connection.scalar(resolved)
    if receipt is None:
        raise PlainError("Only an attempt whose outcome is unknown can be resolved; `sayso attempt list` shows them.")
    if receipt["finding"] != finding:
        raise PlainError("This attempt was already resolved with the opposite finding, which is final.")
