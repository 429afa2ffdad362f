"""The console's overview of what waits, what went wrong and what it costs, and its switches."""

import datetime

from flask import Blueprint, g, redirect, render_template, request, url_for
from werkzeug import Response

from sayso_shared.admin import activity, status
from sayso_shared.admin.health import Health
from sayso_shared.admin.pauses import PLUGIN_SWITCH, SWITCHES, list_switches, set_paused
from sayso_shared.admin.token_use import list_heaviest, read_token_use
from sayso_shared.db.database import Database
from sayso_web.console.chart import DAYS, HOURS, chart_of
from sayso_web.forms import read_yes_or_no

WEEK = datetime.timedelta(days=7)
MOST_PEOPLE = 5


def overview_pages(db: Database, health: Health) -> Blueprint:
    pages = Blueprint("overview", __name__)

    @pages.get("/", strict_slashes=False)
    def page() -> str:
        with db.begin() as connection:
            outcomes = activity.count_outcomes(connection, datetime.timedelta(hours=HOURS), g.admin.timezone)
            tokens = read_token_use(connection, health.settings.user_tokens_per_day, DAYS)
            readings = {
                "status": status.read_status(connection),
                "troubled": status.list_troubled_attempts(connection),
                "failed_turns": activity.list_failed_turns(connection, WEEK),
                "dropped": activity.list_dropped_messages(connection, WEEK),
                "tokens": tokens,
                "heaviest": list_heaviest(tokens, MOST_PEOPLE),
            }
        chart = chart_of(outcomes, g.admin.now)
        return render_template(
            "console/overview.html", **readings, troubles=health.find_troubles(), chart=chart, most=status.MOST_COUNTED
        )

    @pages.get("/switches")
    def switches() -> str:
        with db.begin() as connection:
            paused = list_switches(connection)
        effects = {name: SWITCHES.get(name, PLUGIN_SWITCH) for name in paused}
        return render_template("console/switches.html", paused=paused, effects=effects)

    @pages.post("/switches")
    def switch() -> Response:
        with db.begin() as connection:
            set_paused(connection, request.form["name"], read_yes_or_no("paused"), by=g.admin.person_id)
        return redirect(url_for(".switches"), 303)

    return pages
