"""OpenAI's Chat Completions, which most servers speak. `client.Format` says what each function does."""

import itertools
from operator import itemgetter
from typing import Any

from sayso_runtime.model.provider import ModelError, ModelRequest, Usage
from sayso_runtime.model.wire.outputs import Output, check_finished, token_counts
from sayso_runtime.model.wire.quirks import Quirks

PATH = "/chat/completions"


def endpoint(url: str) -> tuple[str, str]:
    return url.removesuffix(PATH), PATH


def headers(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def write(request: ModelRequest, quirks: Quirks) -> dict[str, Any]:
    function = dict(request.tool)
    function["parameters"] = quirks.schema(function.pop("input_schema"))
    system = {"role": "system", "content": quirks.marked(request.system)}
    # Some models' chat templates refuse two messages in a row from one side.
    messages = [
        {"role": role, "content": "\n\n".join(message["content"] for message in run)}
        for role, run in itertools.groupby(request.messages, itemgetter("role"))
    ]
    return {"tools": [{"type": "function", "function": function}], "messages": [system, *messages]}


def is_response(body: Any) -> bool:
    match body:
        case {"choices": [dict(), *_]}:
            return not body.get("error")
    return False


def count_tokens(response: dict[str, Any], usage: Usage) -> None:
    reported = response["usage"] if isinstance(response.get("usage"), dict) else {}
    counts, details = token_counts(reported), token_counts(reported.get("prompt_tokens_details"))
    usage.input_tokens = counts["prompt_tokens"]  # This format counts cached tokens in.
    usage.cached_tokens = details["cached_tokens"] or counts["prompt_cache_hit_tokens"]  # The second is DeepSeek's.
    # Gemini's reasoning shows only in the total.
    usage.output_tokens = max(counts["completion_tokens"], counts["total_tokens"] - usage.input_tokens)


def read(response: dict[str, Any]) -> Output:
    choice = response["choices"][0]
    check_finished(choice.get("finish_reason"), "tool_calls", "stop")  # Gemini can say `stop` after a call.
    if not isinstance(message := choice.get("message"), dict):
        raise ModelError("model_invalid_output")
    if message.get("refusal"):
        raise ModelError("model_policy_rejected")
    output = Output()
    for call in _listed(message.get("tool_calls")):
        match call:
            case {"function": {"name": name, "arguments": arguments}}:
                output.calls.append((name, arguments))
            case _:
                raise ModelError("model_invalid_output")
    if isinstance(content := message.get("content"), str):
        output.texts.append(content)
    else:
        for part in _listed(content):  # Mistral's reasoning models send parts.
            output.add_block(part)
    return output


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list | None):
        raise ModelError("model_invalid_output")
    return value or []
