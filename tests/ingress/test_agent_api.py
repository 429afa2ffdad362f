"""The agents' HTTP API, with every reply checked against its OpenAPI document."""

import contextlib
import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from jsonschema import Draft202012Validator

from sayso_ingress.agents import refusals
from sayso_ingress.agents.places import MOST_FOR_ONE_AGENT, Places
from sayso_ingress.agents.wire import LARGEST_BODY
from sayso_shared.agents.agents import new_token
from sayso_shared.agents.submissions import Rejected
from sayso_shared.people.sign_in import hash_secret
from tests.kit.waiting import until

TODO = {"plugin": "todo", "action": "propose_create", "input": {"description": "call Jane", "date": "2031-05-20"}}


class Caller:
    """A new agent of the chat's person."""

    def __init__(self, http, chat, *allowed):
        self.http, self.token = http, new_token()
        self.document = http.get("/openapi.json").json()
        [(self.id,)] = chat.sayso.sql(
            "INSERT INTO agents (name, person_id, token_hash, allowed) VALUES (%s, %s, %s, %s) RETURNING id",
            *(f"agent{uuid.uuid4().hex[:8]}", chat.person_id, hash_secret(self.token), list(allowed)),
        )

    def __call__(self, method, path, body=None, *, key=None, **options):
        """Return the status and the body of a reply that the document describes."""
        headers = {"Authorization": f"Bearer {self.token}"} | ({} if key is None else {"Idempotency-Key": key})
        if body is not None:
            options["content"] = json.dumps(body)
        self.last = response = self.http.request(method, path, headers=headers, **options)
        template = re.sub(r"(?<=/requests/).+", "{id}", path.partition("?")[0])
        described = self.document["paths"][template][method.lower()]["responses"][str(response.status_code)]
        schema = described["content"][response.headers["Content-Type"]]["schema"]
        Draft202012Validator(schema | {"components": self.document["components"]}).validate(response.json())
        assert all(name in response.headers for name in described.get("headers", ()))
        return response.status_code, response.json()

    def refusal(self, *arguments, **options):
        status, body = self(*arguments, **options)
        return status, body.get("error"), body.get("field")


@pytest.fixture
def http(sayso):
    with httpx.Client(base_url=f"{sayso.url}/api/v1", timeout=30) as client:
        yield client


@pytest.fixture
def agent(http, chat):
    return Caller(http, chat, "todo", "agenda")


def preview_in(chat):
    return until(lambda: next((message for message in chat.messages if "call Jane" in message.text), None))


def test_an_agent_asks_waits_and_repeats_and_the_todo_is_made_once(agent, chat):
    actions = {(each["plugin"], each["action"]): each for each in agent("GET", "/actions")[1]["actions"]}
    assert {plugin for plugin, _ in actions} == {"todo", "agenda"}
    assert actions["todo", "propose_create"]["effect"] == "write"
    Draft202012Validator(actions["todo", "propose_create"]["input_schema"]).validate(TODO["input"])

    status, first = agent("POST", "/requests", TODO, key="one")
    assert (status, first["state"], first["replayed"]) == (201, "pending", False)
    path = f"/requests/{first['id']}"
    assert agent("GET", f"{path}?wait=0.01") == (200, first)
    assert agent("POST", "/requests", TODO | {"merge": True}) == (200, first | {"replayed": True})
    assert agent.refusal("POST", "/requests", TODO | {"reason": "Why not?"}, key="one") == (409, "key_reused", None)

    # More waits than the ingress has connections to Postgres, so the tap would be stuck if each held one.
    with ThreadPoolExecutor(12) as pool:
        waits = [pool.submit(agent, "GET", f"{path}?wait=60") for _ in range(11)]
        waits.append(pool.submit(agent, "POST", "/requests?wait=60", TODO, key="one"))
        chat.tap(preview_in(chat), "Approve")
        assert {(wait.result()[0], wait.result()[1]["state"]) for wait in waits} == {(200, "succeeded")}
    status, late = agent("DELETE", path)
    assert (status, late["state"]) == (200, "succeeded")
    assert "call Jane" in json.dumps(late["result"])
    assert len(chat.todos()) == 1

    status, read = agent("POST", "/requests", {"plugin": "agenda", "action": "list", "input": {}})
    assert (status, read["state"]) == (200, "succeeded")
    assert "call Jane" in json.dumps(read["result"])


def test_a_request_is_private_to_its_agent_who_can_withdraw_it(agent, http, chat, sayso):
    path = f"/requests/{agent('POST', '/requests', TODO)[1]['id']}"
    other = Caller(http, chat, "agenda")
    for method in ("GET", "DELETE"):
        assert other.refusal(method, path) == other.refusal(method, "/requests/7") == (404, "not_found", None)
    assert other.refusal("POST", "/requests", TODO) == (403, "not_allowed", None)
    assert agent("GET", path)[1]["state"] == "pending"
    assert agent("DELETE", path)[1]["state"] == "withdrawn"

    sayso.sql("UPDATE agents SET removed_at = now() WHERE id = %s", agent.id)
    other.token = other.token[:-1]
    for stranger in (agent, other):
        for call in [("GET", "/actions"), ("POST", "/requests", TODO), ("GET", path), ("DELETE", path)]:
            assert stranger.refusal(*call) == (401, "unauthorized", None)
    assert http.get("/actions").headers["WWW-Authenticate"] == "Bearer"


def test_a_bad_call_is_refused_by_name_and_troubles_nobody(agent, http, chat):
    for field, change in [
        ("date", {"input": {"description": "call Jane"}}),
        ("date", {"input": {"description": "call Jane", "date": "soon"}}),
        ("description", {"input": {"description": "call\0Jane"}}),
        ("items.0.\N{REPLACEMENT CHARACTER}", {"input": {"items": [{"\ud800": 1}]}}),
        ("count", {"input": {"count": 2**64}}),
        ("input", {"input": "call Jane"}),
        ("plugin", {"plugin": None}),
        ("reason", {"reason": "x" * 501}),
        ("merge", {"merge": "yes"}),
        ("approve", {"approve": True}),
    ]:
        assert agent.refusal("POST", "/requests", TODO | change) == (422, "invalid_input", field)
    for content in [b"", b"[]", b"\xff", b'{"plugin": "a", "plugin": "b"}', b"[" * 100_000]:
        assert agent.refusal("POST", "/requests", content=content) == (422, "invalid_input", None)
    for wait in ["61", "-1", "nan", "soon"]:
        assert agent.refusal("POST", f"/requests?wait={wait}", TODO) == (422, "invalid_input", "wait")
    for key in ["", "k" * 201]:
        assert agent.refusal("POST", "/requests", TODO, key=key) == (422, "invalid_input", "Idempotency-Key")
    too_large = json.dumps(TODO).encode().ljust(LARGEST_BODY + 1)
    for content in [too_large, iter([too_large])]:
        assert agent.refusal("POST", "/requests", content=content) == (413, "too_large", None)
    assert http.get("/approve").json()["error"] == "not_found"
    assert http.put("/requests").json()["error"] == "method_not_allowed"
    chat.settle()
    assert chat.messages == []


def test_past_the_rate_limit_an_agent_can_still_repeat_and_read_a_request(agent, sayso):
    id = agent("POST", "/requests", TODO, key="one")[1]["id"]
    sayso.sql(
        "INSERT INTO submissions (id, agent_id, call_hash, plugin, action, input, reason, is_read, state)"
        " SELECT gen_random_uuid(), %s, '', '', '', '{}', '', true, 'answered' FROM generate_series(2, 60)",
        agent.id,
    )
    assert agent.refusal("POST", "/requests", TODO, key="two") == (429, "rate_limited", None)
    assert agent("POST", "/requests", TODO, key="one")[1]["id"] == id
    assert agent("DELETE", f"/requests/{id}")[1]["state"] == "withdrawn"


def test_refused_requests_have_a_limit_that_leaves_withdrawing_and_other_agents_alone(agent, http, chat):
    id = agent("POST", "/requests", TODO)[1]["id"]
    for _ in range(30):
        assert agent.refusal("POST", "/requests", TODO | {"plugin": "team"})[0] == 403
        assert agent.refusal("POST", "/requests", content=b"[]")[0] == 422
    assert agent.refusal("POST", "/requests", TODO) == (429, "rate_limited", None)
    assert 0 < int(agent.last.headers["Retry-After"]) <= 60
    assert agent("DELETE", f"/requests/{id}")[1]["state"] == "withdrawn"
    assert Caller(http, chat, "todo")("POST", "/requests", TODO)[0] == 201


def test_refusals_are_forgotten_a_minute_after_the_first(monkeypatch):
    counter = refusals.Refusals(1)
    for now, code in [(0, "not_allowed"), (59, "rate_limited"), (60, "not_allowed"), (61, "rate_limited")]:
        monkeypatch.setattr(refusals, "time", SimpleNamespace(monotonic=lambda now=now: now))
        with pytest.raises(Rejected, match=code), counter.counted(7):
            raise Rejected("not_allowed", "")


def test_calls_in_progress_are_limited_for_each_agent_and_for_all():
    places = Places(MOST_FOR_ONE_AGENT + 1)
    for _ in range(2):  # The second round shows that every place was given back.
        with contextlib.ExitStack() as calls:
            for _ in range(MOST_FOR_ONE_AGENT):
                calls.enter_context(places.take("greedy"))
            with pytest.raises(Rejected, match="too_many_calls"):
                calls.enter_context(places.take("greedy"))
            calls.enter_context(places.take("modest"))
            with pytest.raises(Rejected, match="busy"):
                calls.enter_context(places.take("late"))
