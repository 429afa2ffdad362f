"""The console's page of the switches that pause parts of Sayso."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from werkzeug import Response

from sayso_shared.admin.pauses import PLUGIN_SWITCH, SWITCHES, list_switches, set_paused
from sayso_shared.db.database import Database
from sayso_web.forms import read_yes_or_no


def switch_pages(db: Database) -> Blueprint:
    pages = Blueprint("switches", __name__)

    @pages.get("/switches")
    def page() -> str:
        with db.begin() as connection:
            paused = list_switches(connection)
        effects = {name: SWITCHES.get(name, PLUGIN_SWITCH) for name in paused}
        return render_template("console/switches.html", paused=paused, effects=effects)

    @pages.post("/switches")
    def switch() -> Response:
        with db.begin() as connection:
            set_paused(connection, request.form["name"], read_yes_or_no("paused"), by=g.admin.person_id)
        return redirect(url_for(".page"), 303)

    return pages
