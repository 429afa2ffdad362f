"""The console's page of everybody's agents."""

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sayso_shared.agents.managing import AddedAgent, add_agent, askable_actions, list_agents
from sayso_shared.db.database import Database
from sayso_shared.db.tables import agents
from sayso_shared.errors import PlainError
from sayso_shared.people.people import find_person, remove_agents
from sayso_shared.plugin_host.registry import Registry
from sayso_web.console.paging import LARGEST_ID
from sayso_web.forms import note_posting

STOP = f"/agents/<int(max={LARGEST_ID}):id>/stop"
REPEATED = (
    "That agent was added before, and its token is not shown again. If you lack it, stop the agent and add it anew."
)


def agent_pages(db: Database, registry: Registry) -> Blueprint:
    pages = Blueprint("agents", __name__)

    @pages.get("/agents")
    def page(problem: PlainError | None = None, added: AddedAgent | None = None) -> str:
        with db.begin() as connection:
            listed = list_agents(connection)
        actions = list(askable_actions(registry))
        return render_template("console/agents.html", agents=listed, actions=actions, problem=problem, added=added)

    # The token is shown in the response itself, since a redirect would leave it in the browser's history.
    @pages.post("/agents")
    def add() -> ResponseReturnValue:
        name, person, allowed = (request.form[field] for field in ("name", "person", "allowed"))
        try:
            with db.begin() as connection:
                if not note_posting(connection).is_first:
                    raise PlainError(REPEATED)
                found = find_person(connection, person)
                added = add_agent(connection, registry, name, found, [allowed], by=g.admin.person_id)
        except PlainError as problem:
            return page(problem), 400
        return page(added=added)

    @pages.post(STOP)
    def stop(id: int) -> ResponseReturnValue:
        with db.begin() as connection:
            remove_agents(connection, agents.c.id == id, by=g.admin.person_id)
        return redirect(url_for(".page", done="stopped"), 303)

    return pages
