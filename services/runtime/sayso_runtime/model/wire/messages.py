"""Anthropic's Messages API, which z.ai and others also speak. `client.Format` says what each function does."""

from typing import Any

from sayso_runtime.model.provider import ModelError, ModelRequest, Usage
from sayso_runtime.model.wire.outputs import Output, check_finished, token_counts
from sayso_runtime.model.wire.quirks import Quirks

PATH = "/v1/messages"


def endpoint(url: str) -> tuple[str, str]:
    return url.removesuffix(PATH).removesuffix("/v1"), PATH


def headers(key: str | None) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})


def write(request: ModelRequest, quirks: Quirks) -> dict[str, Any]:
    tool = request.tool | {"input_schema": quirks.schema(request.tool["input_schema"])}
    messages: list[dict[str, Any]] = [dict(message) for message in request.messages]
    # The history up to Sayso's last message is the same in the next request.
    if last := next((each for each in reversed(messages) if each["role"] == "assistant"), None):
        last["content"] = quirks.marked(last["content"])
    return {"tools": [tool], "system": quirks.marked(request.system), "messages": messages}


def is_response(body: Any) -> bool:
    return isinstance(body, dict) and body.get("type") == "message"


def count_tokens(response: dict[str, Any], usage: Usage) -> None:
    counts = token_counts(response.get("usage"))
    usage.cached_tokens = counts["cache_read_input_tokens"]
    # This format leaves what was read from the cache, or written to it, out of `input_tokens`.
    usage.input_tokens = counts["input_tokens"] + counts["cache_creation_input_tokens"] + usage.cached_tokens
    usage.output_tokens = counts["output_tokens"]


def read(response: dict[str, Any]) -> Output:
    check_finished(response.get("stop_reason"), "tool_use", "end_turn")
    if not isinstance(blocks := response.get("content"), list):
        raise ModelError("model_invalid_output")
    output = Output()
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": name, "input": arguments}:
                output.calls.append((name, arguments))
            case _:
                output.add_block(block)
    return output
