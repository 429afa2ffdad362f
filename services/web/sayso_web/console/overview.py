"""The console's overview of what waits, what went wrong and what it costs."""

import datetime

from flask import Blueprint, g, render_template

from sayso_shared.admin import activity, status
from sayso_shared.admin.health import Health
from sayso_shared.admin.token_use import list_heaviest, read_token_use
from sayso_shared.db.database import Database
from sayso_web.console.chart import DAYS, HOURS, chart_of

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

    return pages
