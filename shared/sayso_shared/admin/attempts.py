"""Attempts as an admin sees them."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Uuid, select

from sayso.actions import marker_of
from sayso_shared.admin.attempt_reasons import explain
from sayso_shared.chat.proposals import read_payload_if_any
from sayso_shared.db.tables import attempts, audit, people, proposals

AUDITED_ATTEMPT = audit.c.details["attempt_id"].as_string().cast(Uuid)
"""The id of the attempt that an audit record is about, or NULL."""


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
