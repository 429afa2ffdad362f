"""The console's page of attempts, on which an admin finds them and resolves those whose outcome is unknown."""

from typing import Any
from uuid import UUID

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from werkzeug import Response

from sayso_shared.admin.attempt_search import matches
from sayso_shared.admin.attempts import is_earlier_than, list_attempts
from sayso_shared.admin.settling import resolve_attempt
from sayso_shared.db.database import Database
from sayso_shared.db.tables import attempts
from sayso_web.console.paging import PAGE
from sayso_web.forms import read_yes_or_no

STATES = {
    "queued": "Queued",
    "executing": "Executing",
    "succeeded": "Succeeded",
    "failed_safe": "Failed safely",
    "outcome_unknown": "Outcome unknown",
    "manually_resolved": "Resolved",
}


def attempt_pages(db: Database) -> Blueprint:
    pages = Blueprint("attempts", __name__)
    pages.add_app_template_global(STATES.get, "state_in_words")

    @pages.get("/attempts")
    def page() -> str:
        view, before = _read_view(), request.args.get("before", type=UUID)
        if ("state" in view and view["state"] not in STATES) or ("before" in view and before is None):
            abort(400, "There is no such page.")
        with db.begin() as connection:
            where = [matches(connection, view.get("search", ""))]
            where += [attempts.c.state == view["state"]] if "state" in view else []
            where += [is_earlier_than(before)] if before else []
            found = list_attempts(connection, *where, limit=PAGE + 1)
        shown = {"attempts": found[:PAGE], "has_more": len(found) > PAGE}
        return render_template("console/attempts.html", **shown, view=view, states=STATES)

    @pages.post("/attempts/<uuid:id>")
    def resolve(id: UUID) -> Response:
        with db.begin() as connection:
            resolve_attempt(connection, id, happened=read_yes_or_no("happened"), by=g.admin.person_id)
        if request.args.get("from") == "overview":
            return redirect(url_for("console.overview.page", done="resolved"), 303)
        return redirect(url_for(".page", **_read_view(), done="resolved"), 303)

    return pages


def _read_view() -> dict[str, Any]:
    """Return the parameters that say which attempts the page shows. An admin is back among them after resolving one."""
    return {name: value for name in ("search", "state", "before") if (value := request.args.get(name, "").strip())}
