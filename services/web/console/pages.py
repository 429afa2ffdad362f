"""The console's pages, behind one check that the visitor is an admin."""

from typing import Any

from flask import Blueprint, abort, g, render_template
from flask.typing import ResponseReturnValue

from services.web.browsers import Browsers
from services.web.console.audit import audit_pages
from services.web.console.overview import overview_pages
from services.web.console.people import people_pages
from services.web.console.plugins import plugin_pages
from services.web.forms import new_form_id
from shared.database import Database
from shared.errors import OperatorError
from shared.registry import Registry
from shared.settings import PluginSettings
from shared.status import in_words


def console_pages(db: Database, browsers: Browsers, settings: PluginSettings, registry: Registry) -> Blueprint:
    console = Blueprint("console", __name__, url_prefix="/admin")
    console.add_app_template_global(new_form_id)

    @console.before_request
    def admit() -> ResponseReturnValue | None:
        g.admin = browsers.visitor()
        if g.admin is None:
            return render_template("signed_out.html"), 401
        if g.admin.role != "admin":
            abort(403, "The console is for admins.")
        return None

    @console.context_processor
    def for_every_page() -> dict[str, Any]:
        # The page that says why `admit` failed is drawn too, with no admin.
        return {"visitor": g.get("admin"), "in_words": in_words}

    @console.errorhandler(OperatorError)
    def refused(error: OperatorError) -> ResponseReturnValue:
        return render_template("console/refused.html", problem=error), 400

    for pages in (
        overview_pages(db),
        people_pages(db, settings),
        plugin_pages(db, settings, registry),
        audit_pages(db),
    ):
        console.register_blueprint(pages)
    return console
