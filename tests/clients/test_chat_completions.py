"""The OpenAI-style format, with the habits of each server that speaks it, and the tokens that either format reports."""

import contextlib
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_plugins import BUILT_IN
from sayso_runtime.model.provider import ModelError, ModelRequest, Situation, ToolCall, Usage
from sayso_runtime.model.wire import chat_completions
from sayso_runtime.model.wire.client import ModelClient
from sayso_runtime.model.wire.outputs import read_output
from sayso_runtime.model.wire.plain_schemas import plain_schema
from sayso_shared.settings.model_groups import ModelSettings
from tests.fakes import FakeChatModel
from tests.fakes.chat_model import completion, function_call, gemini_takes
from tests.fakes.model_scripts import fails, reply, says, text

INPUT = {"type": "object", "properties": {"date": {"type": "string", "format": "date"}}, "additionalProperties": False}
TOOL = {"name": "skill_load", "input_schema": {"type": "object", "properties": {"input": INPUT}}}
ARGUMENTS = {"input": {"date": "2031-05-20"}}
CALL = function_call("skill_load", json.dumps(ARGUMENTS))
THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}


@pytest.fixture(scope="module")
def server():
    with FakeChatModel() as server:
        yield server
        assert server.violations == []


def new_request():
    said = [("user", "Hi"), ("assistant", "Yes?"), ("user", "Today: Monday"), ("user", "Hello")]
    messages = [{"role": role, "content": words} for role, words in said]
    return ModelRequest("Rules", messages, TOOL, 4096, Situation([], [], []))


def ask(server, script, request=None, **overrides):
    values = {"model_api": "chat-completions", "model_url": f"{server.url}/v1", "model_api_key": server.key}
    server.on("Hello", script)
    client = ModelClient(ModelSettings(model_allowed_hosts="127.0.0.1", **values | overrides))
    return client.ask(request or new_request())


def failure(server, status, body):
    with pytest.raises(ModelError) as caught:
        ask(server, fails(status, body))
    return caught.value.code


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions"])
def test_the_path_is_appended_once(server, path):
    assert ask(server, says("When?"), model_url=server.url + path) == "When?"


@pytest.mark.parametrize(
    ("provider", "name", "mark"),
    [
        ("openai", "o4-mini", None),
        ("openai", "gpt-5.4-mini", None),
        ("openai", "gpt-5.6-sol", {"prompt_cache_breakpoint": {"mode": "explicit"}}),
        ("openrouter", "anthropic/claude-haiku-4.5", {"cache_control": {"type": "ephemeral"}}),
        ("openrouter", "z-ai/glm-5.3", None),
        ("gemini", "gemini-flash-latest", None),
        ("ollama", "glm-4.7-flash", None),
    ],
)
def test_each_provider_takes_its_request_and_is_told_what_to_cache(server, monkeypatch, provider, name, mark):
    monkeypatch.setattr(server, "like", provider)
    key = None if provider == "ollama" else server.key
    assert ask(server, says("When?"), model_provider=provider, model_name=name, model_api_key=key) == "When?"
    system, *_, last = server.bodies[-1]["messages"]
    assert system["content"] == ([text("Rules") | mark] if mark else "Rules")
    assert last == {"role": "user", "content": "Today: Monday\n\nHello"}


def test_anthropic_is_told_to_cache_the_rules_and_the_history(model):
    ask(model, says("When?"), model_api=None, model_provider="anthropic")
    body, mark = model.requests[-1].body, {"cache_control": {"type": "ephemeral"}}
    assert body["system"] == [text("Rules") | mark]
    assert [each["content"] for each in body["messages"]] == ["Hi", [text("Yes?") | mark], "Today: Monday", "Hello"]
    assert body.keys() == {"model", "max_tokens", "tool_choice", "tools", "system", "messages"}


@pytest.mark.parametrize(
    "body",
    [
        completion(tool_calls=[CALL], content=None),
        completion(tool_calls=[CALL], content="Done! <think>", reasoning="Hm.", extra_content={}),
        completion(tool_calls=[{"id": "", "function": CALL["function"]}], content=[THOUGHT, text("Here.")]),
        completion(tool_calls=[function_call("skill_load", ARGUMENTS)]),
        completion(tool_calls=[function_call("skill_load", json.dumps({"input": json.dumps(ARGUMENTS["input"])}))]),
        completion("stop", tool_calls=[CALL], refusal=None) | {"error": None},
    ],
)
def test_one_call_is_taken_however_a_server_writes_it(server, body):
    assert ask(server, fails(200, body)) == ToolCall(ARGUMENTS)


@pytest.mark.parametrize("content", [" When? ", [THOUGHT, text("When?")]])
def test_text_comes_without_reasoning(server, content):
    body = completion("stop", content=content, tool_calls=None, reasoning_content="Hm.")
    assert ask(server, fails(200, body)) == "When?"


@pytest.mark.parametrize(
    "body",
    [
        completion(tool_calls=[CALL, CALL]),
        completion(tool_calls=[function_call("skill_invoke", "{}")], content="Hello"),
        *(
            completion(tool_calls=[function_call("skill_load", arguments)])
            for arguments in ("", "[]", '{"a":', '{"a": 1, "a": 2}', json.dumps(json.dumps(ARGUMENTS)), None)
        ),
        *(completion(reason, tool_calls=[CALL]) for reason in ("length", "function_call_filter: MALFORMED", None, [])),
        *(
            completion("stop", content=words)
            for words in (None, " ", 7, "[TOOL_REQUEST]{", '{"name": "skill_load"', "<think>a", [{"type": "image"}])
        ),
        {"choices": [{"finish_reason": "stop"}]},
        reply(text("The other format")),
    ],
    ids=lambda _: "",
)
def test_any_other_response_is_invalid_output(server, body):
    assert failure(server, 200, body) == "model_invalid_output"


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (200, completion("content_filter", content="Hello"), "model_policy_rejected"),
        (200, completion("stop", refusal="I can't."), "model_policy_rejected"),
        (200, completion("error", content="Hel"), "model_unavailable"),
        (200, {"choices": None}, "model_unavailable"),
        (200, {"error": {"code": 402, "message": "No credit"}}, "model_config_error"),
        (200, completion("stop", content="Hel") | {"error": {"code": 429}}, "model_rate_limited"),
        (403, {"error": {"code": 403, "metadata": {"reasons": ["x"]}}}, "model_policy_rejected"),
        (400, {"error": {"code": "tool_use_failed", "failed_generation": "Hello"}}, "model_invalid_output"),
        (429, {"error": {"code": "insufficient_quota"}}, "model_config_error"),
        (429, [{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}], "model_rate_limited"),
        (422, {"object": "error", "message": {"detail": []}, "code": None}, "model_config_error"),
        # At z.ai these numbers would mean no balance, a content filter and an overload.
        (429, {"error": {"code": "1113"}}, "model_rate_limited"),
        (500, {"error": {"code": 1301}}, "model_unavailable"),
        (401, {"object": "error", "code": "1305"}, "model_config_error"),
    ],
)
def test_each_servers_errors_get_their_codes(server, status, body, code):
    assert failure(server, status, body) == code


@pytest.mark.parametrize(
    ("reported", "usage"),
    [
        ({"prompt_tokens": 90, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 64}}, (90, 64, 9)),
        ({"prompt_tokens": 563, "prompt_cache_hit_tokens": 512, "prompt_tokens_details": None}, (563, 512, 0)),
        ({"prompt_tokens": 35, "completion_tokens": 12, "total_tokens": 109}, (35, 0, 74)),
        ({"prompt_tokens": "9", "completion_tokens": -1, "total_tokens": 10**18}, (0, 0, 0)),
        (None, (0, 0, 0)),
    ],
)
def test_tokens_are_counted_even_for_a_response_that_is_of_no_use(server, reported, usage):
    request = new_request()
    with pytest.raises(ModelError):
        ask(server, fails(200, completion("length", reported)), request)
    assert request.usage == Usage(*usage)


def test_the_messages_formats_cached_tokens_are_added_to_its_input(model):
    usage = {"input_tokens": 45, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 5, "output_tokens": 8}
    ask(model, lambda _: reply(text("When?"), usage=usage), request := new_request(), model_api="messages")
    assert request.usage == Usage(input_tokens=950, cached_tokens=900, output_tokens=8)


def test_a_plain_schema_says_in_words_what_it_leaves_out():
    day, size = {"type": "string", "format": "date"}, {"type": ["integer", "null"], "enum": [1, 2, None]}
    one = {"type": "object", "properties": {"kind": {"type": "string", "const": "a"}, "size": size}}
    other = {"type": "object", "properties": {"kind": {"type": "string", "enum": ["b"]}}}
    other["properties"]["pattern"] = {"anyOf": [day, {"type": "null"}], "description": "Due."}
    assert plain_schema({"oneOf": [one | {"required": ["kind", "size"]}, other | {"required": ["kind"]}]}) == {
        "type": "object",
        "properties": {
            "kind": {"type": "string", "enum": ["a", "b"]},
            "size": {"type": "integer", "description": "(one of: 1, 2)"},
            "pattern": {"type": "string", "description": "Due. (format: date)"},
        },
        "required": ["kind"],
    }


def test_an_unknown_server_gets_no_limit_that_llama_cpp_cannot_count_to(server):
    def tool(note):
        fields = {"title": {"type": "string", "maxLength": 1999}, "note": {"anyOf": [{"type": "string"} | note]}}
        return {"name": "skill_load", "input_schema": {"type": "object", "properties": fields}}

    ask(server, says("When?"), replace(new_request(), tool=tool({"maxLength": 2000})))
    assert server.requests[-1].tool["input_schema"] == tool({})["input_schema"]


def test_gemini_takes_every_built_in_action_with_all_its_fields():
    for action in (action for plugin in BUILT_IN for action in plugin.manifest.actions):
        plain = plain_schema(action.schema)
        assert gemini_takes(plain), action.name
        assert plain["properties"].keys() == action.schema["properties"].keys()


names = st.sampled_from(["function", "name", "arguments", "type", "text", "skill_load", "stop", "{}"])
junk = st.recursive(
    st.none() | st.integers() | names, lambda inner: st.lists(inner) | st.dictionaries(names, inner), max_leaves=4
)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(st.sampled_from(["stop", "tool_calls", "length"]), st.lists(st.just(CALL) | junk, max_size=2) | junk, junk)
def test_a_call_comes_only_from_a_finished_response_with_exactly_one(reason, calls, content):
    with contextlib.suppress(ModelError):
        read = read_output(chat_completions.read(completion(reason, tool_calls=calls, content=content)), TOOL)
        assert reason != "length"
        assert len(calls or ()) == isinstance(read, ToolCall)
