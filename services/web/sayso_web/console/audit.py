"""The console's page of the audit trail, with the latest entry first."""

from flask import Blueprint, render_template, request
from sqlalchemy import BigInteger, ColumnElement, Connection, Text, any_, column, func, literal, or_, select
from sqlalchemy.dialects.postgresql import ARRAY

from sayso_shared.admin.attempt_search import REFERENCE, matches
from sayso_shared.admin.attempts import AUDITED_ATTEMPT
from sayso_shared.db.database import Database
from sayso_shared.db.tables import attempts, audit, people
from sayso_shared.text import storable
from sayso_shared.todos.store import has_words
from sayso_web.console.paging import LARGEST_ID, PAGE, read_position

ADMIN_ID = audit.c.details["by"].as_string().cast(BigInteger)
# Nearly all records are of these kinds. They name no admin, and hold only ids, codes and hashes.
IS_ROUTINE = audit.c.action.in_(
    ["attempt.succeeded", "attempt.failed_safe", "attempt.outcome_unknown"]
) | audit.c.action.startswith("proposal.")


def audit_pages(db: Database) -> Blueprint:
    pages = Blueprint("audit", __name__)

    @pages.get("/audit")
    def page() -> str:
        search = storable(request.args.get("search", "").strip())
        person, admin = (select(people.c.name).where(people.c.id == id) for id in (audit.c.person_id, ADMIN_ID))
        what, reference = (
            select(part).where(attempts.c.id == AUDITED_ATTEMPT)
            for part in (func.concat_ws(".", attempts.c.plugin, attempts.c.action), REFERENCE)
        )
        query = select(
            audit, person.label("person"), admin.label("admin"), what.label("what"), reference.label("reference")
        ).where(audit.c.id < read_position("before", LARGEST_ID))
        with db.begin() as connection:
            if search:
                query = query.where(_mentions(search) | _is_about_attempts(connection, search))
            rows = connection.execute(query.order_by(audit.c.id.desc()).limit(PAGE + 1)).all()
        return render_template("console/audit.html", rows=rows[:PAGE], has_more=len(rows) > PAGE, search=search)

    return pages


def _mentions(search: str) -> ColumnElement[bool]:
    """Return the condition that the search is in a record's action, its people's names or the values of its details."""
    named = select(people.c.id).where(has_words(people.c.name, [search]))
    detail = func.json_each_text(audit.c.details).table_valued(column("value", Text))
    in_details = select(detail).where(detail.c.value.icontains(search, autoescape=True)).exists()
    return or_(
        audit.c.action.contains(search.lower(), autoescape=True),
        audit.c.person_id.in_(named),
        # Parsing the details of every routine record would take seconds.
        ~IS_ROUTINE & (ADMIN_ID.in_(named) | in_details),
    )


def _is_about_attempts(connection: Connection, search: str) -> ColumnElement[bool]:
    """Return the condition that a record is about an attempt which the Attempts page would find."""
    is_match = matches(connection, search)
    # Knowing whose they are spares the parsing of everybody else's records.
    owners = connection.scalars(select(attempts.c.person_id).where(is_match).distinct()).all()
    is_about_one = select(attempts.c.id).where(attempts.c.id == AUDITED_ATTEMPT, is_match).exists()
    return (audit.c.person_id == any_(literal(owners, ARRAY(BigInteger)))) & is_about_one
