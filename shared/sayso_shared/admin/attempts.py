"""Attempts as an admin sees them, and the settling of those whose outcome Sayso cannot know."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Uuid, func, insert, select, update

from sayso.actions import marker_of
from sayso_shared.admin.attempt_reasons import explain
from sayso_shared.chat.messages import Message
from sayso_shared.chat.proposals import read_payload_if_any
from sayso_shared.chat.recaps import recap
from sayso_shared.chat.replies import QUEUE_REPLIES, Replies
from sayso_shared.chat.sights import source_of_attempt
from sayso_shared.db.database import as_parameter
from sayso_shared.db.tables import attempts, audit, people, proposals
from sayso_shared.errors import PlainError

AUDITED_ATTEMPT = audit.c.details["attempt_id"].as_string().cast(Uuid)
"""The id of the attempt that an audit record is about, or NULL."""

SETTLED = {
    True: ("Settled: it went through", "An admin checked, and what you approved did happen."),
    False: (
        "Settled: it did not go through",
        "An admin checked, and it did not happen. Ask again if you still want it.",
    ),
}


def list_attempts(connection: Connection, *where: ColumnElement[bool], limit: int = 50) -> list[dict[str, Any]]:
    """Return the attempts that match, the latest first. They hold none of the person's words."""
    own = attempts.c["id", "state", "plugin", "action", "tries", "created_at", "dispatched_at", "finished_at"]
    matching = select(*own, *attempts.c["receipt", "proposal_id", "person_id"]).where(*where)
    found = matching.order_by(attempts.c.created_at.desc(), attempts.c.id.desc()).limit(limit).subquery()
    query = (
        select(found, people.c.name.label("person"), proposals.c.payload)
        .join(people, people.c.id == found.c.person_id)
        .outerjoin(proposals, proposals.c.id == found.c.proposal_id)
    )
    rows = connection.execute(query.order_by(found.c.created_at.desc(), found.c.id.desc()))
    return [_describe(row._asdict()) for row in rows]


def _describe(row: dict[str, Any]) -> dict[str, Any]:
    """Return an attempt's row without its payload, and with its destination, its reference and its reason."""
    payload = read_payload_if_any(row.pop("payload"))
    return {str(name): value for name, value in row.items()} | {
        "destination": payload.terms.get("destination") if payload else None,
        "reference": marker_of(str(row["id"])),
        "reason": explain(row["receipt"]),
    }


def is_earlier_than(id: UUID) -> ColumnElement[bool]:
    """Return the condition that an attempt comes after this one in `list_attempts`."""
    last = attempts.alias()
    at = select(last.c.created_at).where(last.c.id == id).scalar_subquery()
    return (attempts.c.created_at <= at) & ((attempts.c.created_at < at) | (attempts.c.id < id))


def resolve_attempt(connection: Connection, id: UUID, *, happened: bool, by: int | None = None) -> None:
    """Record what an admin found, and tell the person. It runs nothing. `by` is None for the command line.

    Giving the same finding again changes nothing, and giving the other one is an error.
    """
    finding = "happened" if happened else "did_not_happen"
    # A new generation, so that a lookup in flight can no longer finish it.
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
    details = {"attempt_id": str(id), "finding": finding, "by": by}
    connection.execute(
        insert(audit).inline().values(action="attempt.manually_resolved", person_id=settled.person_id, details=details)
    )
    replies = Replies()
    recalled = select(
        *attempts.c["id", "created_at", "plugin", "action"], *proposals.c["payload", "preview", "request_id"]
    )
    recalled = recalled.outerjoin(proposals, proposals.c.id == attempts.c.proposal_id).where(attempts.c.id == id)
    attempt = connection.execute(recalled).one()
    source = source_of_attempt(attempt.plugin, attempt.action, attempt.request_id)
    replies.say(Message(*SETTLED[happened], recap(attempt)), source=source)
    connection.execute(QUEUE_REPLIES, {"recipients": as_parameter([{"chat_id": settled.chat_id, "replies": replies}])})


def _require_resolved_as(connection: Connection, id: UUID, finding: str) -> None:
    resolved = select(attempts.c.receipt).where(attempts.c.id == id, attempts.c.state == "manually_resolved")
    receipt = connection.scalar(resolved)
    if receipt is None:
        raise PlainError("Only an attempt whose outcome is unknown can be resolved; `sayso attempt list` shows them.")
    if receipt["finding"] != finding:
        raise PlainError("This attempt was already resolved with the opposite finding, which is final.")
