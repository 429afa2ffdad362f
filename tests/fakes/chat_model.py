"""A Chat Completions API that checks each request as its provider does, and answers from the Messages API's scripts."""

import itertools
import json

from tests.fakes.model import FakeModel, ModelRequest, prompt_rules
from tests.fakes.server import answer

FIELDS = {"model", "messages", "tools", "tool_choice"}
GEMINIS_KEYWORDS = {"type", "description", "properties", "required", "items", "enum"}
FINISH_REASONS = {"tool_use": "tool_calls", "end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


class FakeChatModel(FakeModel):
    """`like` names the provider whose further rules apply. `bodies` are the requests as they were sent."""

    def __init__(self, like=None):
        super().__init__()
        self.like, self.bodies = like, []

    def _respond_to(self, incoming):
        if (incoming.method, incoming.path) != ("POST", "/v1/chat/completions"):
            self.violations.append(f"wrong path: {incoming.method} {incoming.path}")
            return answer(404, {"error": {"message": "Not found", "type": "invalid_request_error", "code": None}})
        if self.like != "ollama" and incoming.headers["Authorization"] != f"Bearer {self.key}":
            return answer(401, {"error": {"message": "Incorrect API key", "code": "invalid_api_key"}})
        try:
            body = json.loads(incoming.body)
            request = ModelRequest(_as_messages_request(body), len(incoming.body))
            rules = itertools.chain(_rules(incoming.headers, body, self.like), prompt_rules(request))
            broken = next((rule for rule, holds in rules if not holds), None)
            self.bodies.append(body)
        except (ValueError, LookupError, TypeError, AttributeError):
            request, broken = None, "a Chat Completions request of plain text"
        outcome = self._follow_script(request, broken)
        return answer(200, _as_completion(outcome)) if isinstance(outcome, dict) else outcome


def completion(finish_reason="tool_calls", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant"} | message}
    return {"id": "chatcmpl-1", "object": "chat.completion", "model": "another", "choices": [choice], "usage": usage}


def function_call(name, arguments):
    return {"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}


def gemini_takes(schema):
    return (
        schema.keys() <= GEMINIS_KEYWORDS
        and schema.get("type") in ("object", "array", "string", "integer", "number", "boolean")
        and all(isinstance(value, str) for value in schema.get("enum", ()))
        and set(schema.get("required", ())) <= schema.get("properties", {}).keys()
        and all(map(gemini_takes, schema.get("properties", {}).values()))
        and (schema["type"] != "array" or gemini_takes(schema["items"]))
    )


def _rules(headers, body, like):
    limit = "max_completion_tokens" if like == "openai" else "max_tokens"
    refuses_to_reason = like == "openai" and body["model"].startswith("gpt-5.6")
    extra = {"reasoning_effort", "prompt_cache_key"} if refuses_to_reason else set()
    yield "JSON", headers.get_content_type() == "application/json"
    yield "none of Anthropic's headers", "x-api-key" not in headers and "anthropic-version" not in headers
    yield "no unknown field", body.keys() - extra == FIELDS | {limit}
    yield "no reasoning beside tools", not refuses_to_reason or body.get("reasoning_effort") == "none"
    yield "a model", isinstance(body["model"], str) and body["model"]
    yield "a limit", type(body[limit]) is int and body[limit] > 0
    yield "tool_choice auto", body["tool_choice"] == "auto"
    yield "functions as tools", all(tool["type"] == "function" for tool in body["tools"])
    function = body["tools"][0]["function"]
    yield "a function that is not strict", function.keys() <= {"name", "description", "parameters"}
    yield "a schema that Gemini takes", like != "gemini" or gemini_takes(function["parameters"])
    roles = [message["role"] for message in body["messages"]]
    yield "the system text first", roles[0] == "system"
    yield "roles that alternate", all(one != other for one, other in itertools.pairwise(roles))


def _as_messages_request(body):
    system, *messages = body["messages"]
    tools = [tool["function"] | {"input_schema": tool["function"]["parameters"]} for tool in body["tools"]]
    return {"system": system["content"], "messages": messages, "tools": tools}


def _as_completion(message):
    def blocks(kind):
        return [block for block in message["content"] if block["type"] == kind]

    sent, written = message["usage"]["input_tokens"], message["usage"]["output_tokens"]
    return completion(
        FINISH_REASONS[message["stop_reason"]],
        {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written},
        content="".join(block["text"] for block in blocks("text")) or None,
        reasoning_content="".join(block["thinking"] for block in blocks("thinking")),
        tool_calls=[function_call(call["name"], json.dumps(call["input"])) for call in blocks("tool_use")] or None,
    )
