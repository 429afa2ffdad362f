"""The console's pages, behind one check that the visitor is an admin."""

from typing import Any

from flask import Blueprint, abort, g, render_template
from flask.typing import ResponseReturnValue

from sayso_shared.admin.health import POSTGRES_DOWN, Health, time_limit
from sayso_shared.admin.status import in_words
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.settings.groups import PluginSettings
from sayso_shared.workers.serving import PLAIN_TEXT
from sayso_web.browsers import Browsers
from sayso_web.console.agents import agent_pages
from sayso_web.console.approvals import approval_pages
from sayso_web.console.attempts import attempt_pages
from sayso_web.console.audit import audit_pages
from sayso_web.console.chart import in_short, round_up
from sayso_web.console.overview import overview_pages
from sayso_web.console.people import people_pages
from sayso_web.console.plugins import plugin_pages
from sayso_web.console.switches import switch_pages


def console_pages(
    db: Database, health: Health, browsers: Browsers, settings: PluginSettings, registry: Registry
) -> Blueprint:
    console = Blueprint("console", __name__, url_prefix="/admin")
    for function in (in_short, round_up):
        console.add_app_template_global(function)

    @console.before_request
    def admit() -> ResponseReturnValue | None:
        with time_limit():
            if refusal := browsers.admit():
                return refusal
        g.admin = g.visitor
        if g.admin.role != "admin":
            abort(403, "The console is for admins.")
        return None

    @console.context_processor
    def for_every_page() -> dict[str, Any]:
        # The page that says why `admit` failed is drawn too, with no admin.
        return {"visitor": g.get("admin"), "in_words": in_words}

    @console.errorhandler(PlainError)
    def refused(error: PlainError) -> ResponseReturnValue:
        return render_template("console/refused.html", problem=error), 400

    @console.errorhandler(DatabaseUnavailable)
    def unavailable(error: DatabaseUnavailable) -> ResponseReturnValue:
        # Without Postgres nobody is known to be an admin, so no other trouble is shown.
        return POSTGRES_DOWN.advice, 503, PLAIN_TEXT

    for pages in (
        overview_pages(db, health),
        attempt_pages(db),
        people_pages(db, settings),
        plugin_pages(db, settings, registry),
        approval_pages(db),
        agent_pages(db, registry),
        switch_pages(db),
        audit_pages(db),
    ):
        console.register_blueprint(pages)
    return console
