"""An outside agent that asks one person, over the same HTTP as a real one."""

import itertools

import httpx
import pytest

from sayso_shared.agents.agents import new_token
from sayso_shared.people.sign_in import hash_secret
from tests.kit.rules import hears
from tests.kit.waiting import PATIENCE

ADD = "INSERT INTO agents (name, person_id, token_hash, allowed) VALUES (%s, %s, %s, %s) RETURNING id"
NUMBERS = itertools.count(1)


class Agent:
    def __init__(self, client, chat, allowed):
        self.name, self.chat, self._client, token = f"asker{next(NUMBERS)}", chat, client, new_token()
        [[self.id]] = chat.sayso.sql(ADD, self.name, chat.person_id, hash_secret(token), list(allowed))
        self._headers = {"Authorization": f"Bearer {token}"}

    def send(self, method, path="", **more):
        return self._client.request(method, f"/api/v1/requests{path}", headers=self._headers, **more)

    def ask(self, target, input, **more):
        plugin, action = target.split(".")
        return self.send("POST", json={"plugin": plugin, "action": action, "input": input, **more}).json()

    def add(self, description, **more):
        return self.ask("todo.propose_create", {"description": description, "date": "2031-05-20"}, **more)

    def show(self, description, **more):
        """Returns the request and its preview."""
        return self.add(description, **more), hears(self.chat, description, "Approve")

    def read(self, asked, wait=0):
        return self.send("GET", f"/{asked['id']}", params={"wait": wait}).json()

    def end(self, asked):
        return self.read(asked, wait=int(PATIENCE))


@pytest.fixture
def agent_of(sayso):
    with httpx.Client(base_url=sayso.url, timeout=2 * PATIENCE, verify=False) as client:
        yield lambda chat, *allowed: Agent(client, chat, allowed)
