import json
import logging
import traceback
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from structlog.testing import capture_logs

from sayso_runtime.model.provider import ModelError, ModelRequest, Situation, ToolCall
from sayso_runtime.model.wire import failures, messages
from sayso_runtime.model.wire.client import ModelClient
from sayso_runtime.model.wire.outputs import read_output
from sayso_shared.settings.model_groups import ModelSettings
from tests.fakes import FakeModel
from tests.fakes.model_scripts import THINKING, drips, fails, propose, reply, says, text, tool_use

WORDS = "my private words"
POSTS = {"anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "null"}]}
ACTIONS = [
    {"type": "object", "properties": {"description": {"type": "string"}, "either": {"type": ["string", "array"]}}},
    {"type": "object", "properties": {"posts": POSTS}},
]
TOOL = {"name": "skill_invoke", "input_schema": {"type": "object", "properties": {"input": {"anyOf": ACTIONS}}}}
CALL = tool_use("skill_invoke", {"input": {"description": "Call Jane"}})
LOW_EFFORT = {"thinking": {"type": "enabled", "budget_tokens": 2048}, "output_config": {"effort": "low"}}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def ask(model, script, words=WORDS, **overrides):
    values = {"model_api_key": model.key, "model_url": model.url, "model_allowed_hosts": "127.0.0.1"} | overrides
    model.on(words, script)
    request = ModelRequest("load_nonce: n1", [{"role": "user", "content": words}], TOOL, 4096, Situation([], [], []))
    return ModelClient(ModelSettings(_env_file=None, **values)).ask(request)


@pytest.fixture
def failure(model, caplog):
    """Return the code and the logged events of a failed call, having checked that it ran once and leaked nothing."""

    def run(script, **overrides):
        caplog.set_level(logging.DEBUG)
        before = len(model.requests)
        with capture_logs() as logs, pytest.raises(ModelError) as caught:
            ask(model, script, **overrides)
        assert model.wait(lambda: len(model.requests) - before) == 1
        written = "".join(traceback.format_exception(caught.value)) + caplog.text + repr(logs)
        assert model.key not in written
        assert WORDS not in written
        return caught.value.code, [entry["event"] for entry in logs]

    return run


def test_the_default_provider_is_zai():
    client = ModelClient(ModelSettings(_env_file=None, model_api_key="key"))
    assert (client.name, client.model) == ("api.z.ai", "glm-5.2")


@pytest.mark.parametrize("path", ["", "/api/anthropic/", "/v1", "/api/v1/messages"])
def test_the_path_is_appended_once(model, path):
    assert ask(model, says("When?"), model_url=model.url + path) == "When?"


def test_a_request_is_compact_and_holds_the_operators_fields(model):
    ask(model, says("When?"), "Позвонить Ане", model_extra_fields='{"max_tokens": 99, "tools": [], "x": 1}')
    request = model.requests[-1]
    assert request.size == len(json.dumps(request.body, ensure_ascii=False, separators=(",", ":")).encode())
    assert (request.body["max_tokens"], request.body["tools"], request.body["x"]) == (99, [TOOL], 1)
    assert "thinking" not in request.body


@pytest.mark.parametrize(
    ("host", "name", "overrides", "fields"),
    [
        ("api.z.ai", "glm-5.2", {}, {"thinking": {"type": "disabled"}}),
        ("api.z.ai", "GLM-4.7-flash", {}, {"thinking": {"type": "disabled"}}),
        ("api.z.ai", "glm-5.3-flash", {}, LOW_EFFORT),
        ("api.z.ai", "glm-5.10", {}, LOW_EFFORT),
        ("api.z.ai", "glm-6", {}, LOW_EFFORT),
        ("api.z.ai", "glm-5.2", LOW_EFFORT, LOW_EFFORT),
        ("api.z.ai", "glm-5.2", {"thinking": None}, {}),
        ("api.z.ai", "another", {}, {}),
        ("other.test", "glm-5.2", {}, {}),
    ],
)
def test_thinking_fields_follow_the_host_and_the_version(host, name, overrides, fields):
    server = {"model_url": f"https://{host}", "model_allowed_hosts": host, "model_name": name}
    client = ModelClient(ModelSettings(model_api_key="key", model_extra_fields=overrides, **server))
    body = client.body(ModelRequest("", [], TOOL, 4096, Situation([], [], [])))
    assert {name: body[name] for name in body.keys() & LOW_EFFORT} == fields


@pytest.mark.parametrize(
    "message",
    [
        reply(CALL),
        reply(THINKING, text("Todo created <think>"), CALL, text("Done.")),
        reply({"type": "redacted_thinking", "data": "x"}, CALL | {"new": 1}, usage=None, model="another"),
        reply(CALL, stop_reason="end_turn"),
    ],
)
def test_one_call_is_taken_and_all_beside_it_dropped(model, message):
    assert ask(model, lambda _: message) == ToolCall(CALL["input"])


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ('{"description": "Call Jane"}', {"description": "Call Jane"}),
        ({"posts": '[{"a": 1}]'}, {"posts": [{"a": 1}]}),
        (json.dumps({"posts": ['{"a": 1}']}), {"posts": [{"a": 1}]}),
    ],
)
def test_a_string_is_decoded_where_the_schema_wants_a_structure(model, sent, read):
    assert ask(model, propose().but(input=sent)).arguments["input"] == read


@pytest.mark.parametrize(
    "sent",
    [
        {"description": "[1]", "either": "[1]", "unknown": "{}"},
        json.dumps(json.dumps({"description": "twice"})),
        '{"description": "a", "description": "b"}',
        '{"description": NaN}',
        "{'description': 'a'}",
        "null",
    ],
)
def test_nothing_else_is_repaired(model, sent):
    assert ask(model, propose().but(input=sent)).arguments["input"] == sent


@pytest.mark.parametrize(
    "body",
    [
        reply(CALL, CALL),
        reply(text("Hello"), CALL | {"name": "skill_load"}),
        reply(text("Hello"), CALL | {"input": [{}]}),
        reply(CALL, {"type": "server_tool_use"}),
        *(reply(CALL, stop_reason=reason) for reason in ("max_tokens", "pause_turn", "stop_sequence", None, [])),
        reply(CALL, stop_reason="model_context_window_exceeded"),
        *(reply(text(words)) for words in (" \n", None, "<tool_call>x", "a <arg_key>", "<think>a", "a</think>b")),
        reply(THINKING),
        reply(content=None),
        reply(CALL, type="completion"),
        reply(text("x" * 1_100_000)),
        b'{"type":"message","stop_reason":"end_turn","content":[{"type":"text","text":"a","text":"b"}]}',
        f"<html>{WORDS}</html>".encode(),
        b"[" * 100_000,
    ],
    ids=lambda _: "",
)
def test_any_other_reply_is_invalid_output(failure, body):
    assert failure(fails(200, body)) == ("model_invalid_output", [])


@pytest.mark.parametrize(
    ("reason", "code"),
    [
        ("refusal", "model_policy_rejected"),
        ("sensitive", "model_policy_rejected"),
        ("network_error", "model_unavailable"),
    ],
)
def test_some_stop_reasons_have_their_own_code(failure, reason, code):
    assert failure(lambda _: reply(CALL, stop_reason=reason)) == (code, [])


@pytest.mark.parametrize(
    ("numbers", "status", "code", "logged"),
    [
        ([1000, 1005, 1220], 401, "model_config_error", ["model_misconfigured"]),
        ([1113, 1309, 1311, 1313, 1315], 429, "model_config_error", ["model_misconfigured"]),
        ([1210, 1215, 1261], 400, "model_config_error", ["model_misconfigured"]),
        ([1301], 400, "model_policy_rejected", []),
        ([1302, 1303], 429, "model_rate_limited", []),
        ([1308, 1310, 1316, 1321], 429, "model_rate_limited", ["model_quota_spent"]),
        ([1305], 429, "model_unavailable", []),
        ([500, 1200, 1230, 1234], 500, "model_unavailable", []),
    ],
)
def test_zais_number_decides_wherever_it_stands(failure, numbers, status, code, logged):
    failure = partial(failure, model_provider="zai")
    for number in numbers:
        assert failure(fails(status, {"error": {"code": str(number), "message": WORDS}})) == (code, logged)
    in_message = {"type": "error", "error": {"type": "api_error", "message": f"[{numbers[0]}][{WORDS}]"}}
    assert failure(fails(200, in_message)) == (code, logged)
    assert failure(fails(200, {"code": numbers[0], "msg": WORDS})) == (code, logged)


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        *((status, None, "model_config_error") for status in (301, 400, 401, 403, 404)),
        *((status, None, "model_unavailable") for status in (200, 500, 529)),
        (408, None, "model_timeout"),
        (429, {"error": {"code": "9999"}}, "model_rate_limited"),
        (502, b"<html>", "model_unavailable"),
        (500, reply(CALL), "model_unavailable"),
        (200, {"code": 500, "msg": "404 NOT_FOUND", "success": False}, "model_config_error"),
    ],
)
def test_without_a_known_number_the_status_decides(failure, status, body, code):
    assert failure(fails(status, body))[0] == code


def test_a_dripping_reply_times_out(failure):
    assert failure(drips(), model_timeout=0.3) == ("model_timeout", [])


def test_a_provider_that_is_down_is_unavailable():
    with FakeModel() as model, capture_logs() as logs:
        model.down()
        with pytest.raises(ModelError, match="model_unavailable"):
            ask(model, says("Hello"))
    assert [(entry["event"], entry["reason"]) for entry in logs] == [("model_unreachable", "ConnectionRefusedError")]


names = st.sampled_from(["type", "text", "name", "input", "posts", "error", "code", "message", "skill_invoke", "[]"])
junk = st.recursive(
    st.none() | st.integers() | names, lambda inner: st.lists(inner) | st.dictionaries(names, inner), max_leaves=5
)
blocks = st.sampled_from([THINKING, CALL, text("When?")])
damaged_blocks = st.builds(lambda block, name, value: block | {name: value}, blocks, names, junk)


@seeded
@given(st.lists(blocks | damaged_blocks | junk, max_size=4), st.sampled_from(["tool_use", "end_turn", "max_tokens"]))
def test_a_call_comes_only_from_a_finished_reply_with_exactly_one(content, stop_reason):
    calls = [block for block in content if isinstance(block, dict) and block.get("type") == "tool_use"]
    try:
        outcome = read_output(messages.read(reply(content=content, stop_reason=stop_reason)), TOOL)
    except ModelError:
        return
    assert stop_reason != "max_tokens"
    assert [call["name"] for call in calls] == (["skill_invoke"] if isinstance(outcome, ToolCall) else [])
    assert THINKING["thinking"] not in str(outcome)


@seeded
@given(junk)
def test_any_error_body_gets_a_code(body):
    assert failures.classify(429, body, "zai").code.startswith("model_")
