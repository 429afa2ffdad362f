"""Writes audit records. They hold ids, codes and hashes: never a name, a Telegram id or anybody's words."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, Connection, func, insert, literal, select
from sqlalchemy.dialects.postgresql import ARRAY

from sayso_shared.db.tables import audit


def write_audit(connection: Connection, action: str, person_id: int | None = None, /, **details: object) -> None:
    """Record an action in the caller's transaction, with the person whom it concerns, if there is one.

    The detail `by` is the admin who did it in the console. A detail that is None is left out.
    """
    write_audits(connection, action, [person_id], **details)


def write_audits(connection: Connection, action: str, person_ids: Sequence[int | None], /, **details: object) -> None:
    """Record the same action for each of these people, in one statement."""
    given = {name: value for name, value in details.items() if value is not None}
    people = func.unnest(literal(list(person_ids), ARRAY(BigInteger)))
    rows = select(literal(action), people, literal(given, audit.c.details.type))
    connection.execute(insert(audit).from_select(["action", "person_id", "details"], rows))
