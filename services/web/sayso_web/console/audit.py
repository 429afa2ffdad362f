"""The console's page of the audit trail, with the latest entry first."""

from flask import Blueprint, render_template, request
from sqlalchemy import BigInteger, or_, select

from sayso_shared.db.database import Database
from sayso_shared.db.tables import audit, people
from sayso_shared.text import storable
from sayso_shared.todos.store import has_words
from sayso_web.console.paging import LARGEST_ID, PAGE, read_position


def audit_pages(db: Database) -> Blueprint:
    pages = Blueprint("audit", __name__)

    @pages.get("/audit")
    def page() -> str:
        admin_id = audit.c.details["by"].as_string().cast(BigInteger)
        person, admin = (select(people.c.name).where(people.c.id == id) for id in (audit.c.person_id, admin_id))
        query = select(audit, person.label("person"), admin.label("admin")).order_by(audit.c.id.desc())
        if search := storable(request.args.get("search", "").strip()):
            named = select(people.c.id).where(has_words(people.c.name, [search]))
            is_action = audit.c.action.icontains(search, autoescape=True)
            query = query.where(or_(is_action, audit.c.person_id.in_(named), admin_id.in_(named)))
        earlier = audit.c.id < read_position("before", LARGEST_ID)
        with db.begin() as connection:
            rows = connection.execute(query.where(earlier).limit(PAGE + 1)).all()
        return render_template("console/audit.html", rows=rows[:PAGE], has_more=len(rows) > PAGE, search=search)

    return pages
