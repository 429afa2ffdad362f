"""The console's page of the rules under which an action needs a second approval."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sayso_shared.approvals.rules import ADMINS_CAN, list_rules, list_targets, remove_approval, require_approval
from sayso_shared.db.database import Database
from sayso_shared.errors import PlainError
from sayso_web.forms import note_posting


def approval_pages(db: Database) -> Blueprint:
    pages = Blueprint("approvals", __name__)

    @pages.get("/approvals")
    def page(problem: PlainError | None = None) -> str:
        with db.begin() as connection:
            rules, targets = list_rules(connection), list_targets(connection)
        return render_template(
            "console/approvals.html", rules=rules, targets=targets, admins_can=ADMINS_CAN, problem=problem
        )

    @pages.post("/approvals/<any(require, remove):verb>")
    def change(verb: str) -> ResponseReturnValue:
        target = request.form["target"]
        try:
            with db.begin() as connection:
                if not note_posting(connection).is_first:  # A repeat must not undo a later change.
                    return redirect(url_for(".page"), 303)
                if verb == "require":
                    require_approval(connection, target, [request.form["approver"].strip()], by=g.admin.person_id)
                else:
                    remove_approval(connection, target, request.form.getlist("approver"), by=g.admin.person_id)
        except PlainError as problem:
            return page(problem), 400
        return redirect(url_for(".page", done="saved"), 303)

    return pages
