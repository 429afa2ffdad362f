"""The page on which a person sees and stops their own agents."""

from flask import Blueprint, g, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import exists, select

from sayso_shared.agents.managing import IS_PRESENT, list_agents
from sayso_shared.db.database import Database
from sayso_shared.db.tables import agents
from sayso_shared.people.people import remove_agents
from sayso_web.browsers import Browsers, Visitor
from sayso_web.console.agents import STOP


def own_agent_pages(db: Database, browsers: Browsers) -> Blueprint:
    pages = Blueprint("agents", __name__)
    pages.before_request(browsers.admit)

    @pages.app_template_global()
    def has_agents(visitor: Visitor) -> bool:
        with db.begin() as connection:
            return bool(connection.scalar(select(exists().where(agents.c.person_id == visitor.person_id, IS_PRESENT))))

    @pages.get("/agents")
    def page() -> str:
        with db.begin() as connection:
            listed = list_agents(connection, agents.c.person_id == g.visitor.person_id)
        return render_template("agents.html", visitor=g.visitor, agents=listed)

    @pages.post(STOP)
    def stop(id: int) -> ResponseReturnValue:
        person_id = g.visitor.person_id
        with db.begin() as connection:
            was_there = remove_agents(connection, (agents.c.id == id) & (agents.c.person_id == person_id), by=person_id)
        return redirect(url_for(".page", done="stopped" if was_there else None), 303)

    return pages
