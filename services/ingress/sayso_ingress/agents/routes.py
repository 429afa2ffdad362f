"""The API's routes."""

import functools
from collections.abc import Callable
from typing import Any
from uuid import UUID

from flask import Flask, Response, request
from gevent.lock import Semaphore

from sayso_ingress.agents import wire
from sayso_ingress.agents.errors import explain_to_agent
from sayso_ingress.agents.openapi import describe_api
from sayso_ingress.agents.parsing import read_key, read_new_request, read_token, read_wait
from sayso_ingress.agents.places import Places
from sayso_ingress.agents.refusals import Refusals
from sayso_ingress.agents.waiting import Waiting
from sayso_shared.agents.agents import Agent, authenticate, is_read
from sayso_shared.agents.submissions import AgentCall, Rejected, Standing, read_standing, submit, withdraw
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.workers.open_files import most_open_files
from sayso_shared.workers.serving import explain_failure

CHECK_SECONDS = 10
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class AgentApi:
    """What an agent can do over HTTP."""

    def __init__(self, db: Database, registry: Registry, waiting: Waiting, per_minute: int) -> None:
        self._db, self._registry, self._waiting, self._per_minute = db, registry, waiting, per_minute
        # Agents get half of the server's connections and half of those to Postgres. The rest are for Telegram.
        self._places = Places(most_open_files() // 4)
        self._statements = Semaphore(2)
        self._refusals = Refusals(per_minute)

    def add_to(self, app: Flask) -> None:
        app.get(f"{wire.PREFIX}/openapi.json")(functools.cache(describe_api))
        app.get(f"{wire.PREFIX}/actions")(self._for_agent(self.list_actions))
        app.post(f"{wire.PREFIX}/requests")(self._for_agent(self.submit_request))
        app.get(f"{wire.PREFIX}/requests/<id>")(self._for_agent(self.get_request))
        app.delete(f"{wire.PREFIX}/requests/<id>")(self._for_agent(self.withdraw_request))
        app.register_error_handler(Exception, _explain)

    def list_actions(self, agent: Agent) -> Response:
        contracts = [each for plugin in agent.catalog(self._registry).values() for each in plugin.values()]
        return _respond(wire.Actions(actions=list(map(_describe, contracts))))

    def submit_request(self, agent: Agent) -> Response:
        with self._refusals.counted(agent.id):
            seconds, key, body = read_wait(), read_key(), read_new_request()
            call = AgentCall(body.plugin, body.action, body.input, body.reason or "")
            with self._statements:
                id, replayed = submit(
                    self._db, self._registry, agent, call, key=key, merge=body.merge, per_minute=self._per_minute
                )
        standing = self._waiting.wait(id, lambda: self._read(agent, id), seconds, for_check=CHECK_SECONDS)
        if standing.refusal:
            raise standing.refusal
        return _respond(_show(standing, replayed=replayed), 200 if replayed or standing.is_read else 201)

    def get_request(self, agent: Agent, id: str) -> Response:
        wanted = _read_id(id)
        return _respond(_show(self._waiting.wait(wanted, lambda: self._read(agent, wanted), read_wait())))

    def withdraw_request(self, agent: Agent, id: str) -> Response:
        wanted = _read_id(id)
        with self._statements:
            withdraw(self._db, agent, wanted)
        return _respond(_show(self._read(agent, wanted)))

    def _read(self, agent: Agent, id: UUID) -> Standing:
        with self._statements:
            standing = read_standing(self._db, agent, id)
        if standing is None:
            raise _no_such_request()
        return standing

    def _for_agent(self, route: Callable[..., Response]) -> Callable[..., Response]:
        """Return a view that calls the route with the token's agent. Without one, nothing else of the call is read."""

        @functools.wraps(route)
        def view(**path: Any) -> Response:
            with self._places.take(token := read_token()):
                with self._statements:
                    agent = authenticate(self._db, token)
                if agent is None:
                    message = "The token is missing or wrong, or its agent was removed or its person disabled."
                    raise Rejected("unauthorized", message)
                return route(agent, **path)

        return view


def _read_id(id: str) -> UUID:
    try:
        return UUID(id)
    except ValueError:
        raise _no_such_request() from None


def _no_such_request() -> Rejected:
    return Rejected("not_found", "This agent has no such request.")


def _describe(contract: Contract) -> wire.Action:
    return wire.Action(
        plugin=contract.plugin.manifest.id,
        action=contract.action.name,
        description=contract.action.description,
        effect="read" if is_read(contract) else "write",
        input_schema=contract.action.schema,
    )


def _show(standing: Standing, *, replayed: bool = False) -> wire.Request:
    return wire.Request(
        id=str(standing.id),
        state=standing.state,
        plugin=standing.plugin,
        action=standing.action,
        result=standing.result,
        reason=standing.reason or None,
        message=standing.message,
        replayed=replayed,
    )


def _respond(body: wire.ResponseBody, status: int = 200) -> Response:
    return Response(body.model_dump_json(exclude_none=True) + "\n", status, HEADERS, mimetype="application/json")


def _explain(error: Exception) -> Response:
    """Return a failure as JSON if its path is the API's. A blueprint's handler would miss paths that match no route."""
    explain = explain_to_agent if request.path.startswith(wire.PREFIX) else explain_failure
    return explain(error, request.endpoint)
