"""The tokens in the addresses of people's calendar feeds."""

import secrets

from sqlalchemy import Connection, select
from sqlalchemy.dialects.postgresql import insert

from sayso.hashes import hash_text
from sayso_shared.db.audit import write_audit
from sayso_shared.db.tables import calendars, people


def issue_calendar(connection: Connection, person_id: int) -> str:
    """Return a new token for the person's feed, which ends the one before. Only its hash is kept."""
    token = secrets.token_urlsafe(32)
    adding = insert(calendars).values(person_id=person_id, hash=hash_text(token))
    connection.execute(adding.on_conflict_do_update(index_elements=["person_id"], set_={"hash": adding.excluded.hash}))
    write_audit(connection, "calendar.issued", person_id)
    return token


def find_calendar(connection: Connection, token: str) -> int | None:
    """Return the id of the person whose feed this is, or None unless they may read their todos right now."""
    allowed = people.c.active, ~people.c.revoked.contains(["todo:read:self"])
    query = select(people.c.id).join(calendars).where(calendars.c.hash == hash_text(token), *allowed)
    person_id: int | None = connection.scalar(query)
    return person_id
