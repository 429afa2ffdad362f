"""Reads a Messages response: one call of the offered tool, or plain text, and nothing else."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sayso_runtime.model.provider import ModelError, ToolCall, Usage
from sayso_shared import strict_json

Schema = dict[str, Any]

# A tool call or reasoning that the server failed to parse, and passed on as text.
_LEAKED_MARKUP = re.compile(r"</?(?:tool_call|arg_key|think)>")


def parse(message: dict[str, Any], tool: dict[str, Any]) -> ToolCall | str:
    """Return the call, or else the text. Reasoning, and text beside a call, are dropped. Raises ModelError."""
    match message:
        case {"stop_reason": "refusal" | "sensitive"}:
            raise ModelError("model_policy_rejected")
        case {"stop_reason": "network_error"}:
            raise ModelError("model_unavailable")
        case {"stop_reason": "tool_use" | "end_turn", "content": list(blocks)}:
            return _read_blocks(blocks, tool)
    raise ModelError("model_invalid_output")


def count_tokens(message: dict[str, Any], usage: Usage) -> None:
    """Fill in the usage. This format leaves what was read from the cache, or written to it, out of `input_tokens`."""
    reported = message["usage"] if isinstance(message.get("usage"), dict) else {}
    counts = {name: count for name, count in reported.items() if type(count) is int and 0 <= count < 10**8}
    usage.cached_tokens = counts.get("cache_read_input_tokens", 0)
    usage.input_tokens = counts.get("input_tokens", 0) + counts.get("cache_creation_input_tokens", 0)
    usage.input_tokens += usage.cached_tokens
    usage.output_tokens = counts.get("output_tokens", 0)


def _read_blocks(blocks: list[Any], tool: dict[str, Any]) -> ToolCall | str:
    texts, calls = [], []
    for block in blocks:
        match block:
            case {"type": "thinking" | "redacted_thinking"}:
                pass
            case {"type": "text", "text": str(text)}:
                texts.append(text)
            case {"type": "tool_use", "name": name, "input": arguments} if name == tool["name"]:
                calls.append(arguments)
            case _:
                raise ModelError("model_invalid_output")
    if len(calls) == 1 and isinstance(arguments := _unquoted(calls[0], [tool["input_schema"]]), dict):
        return ToolCall(arguments)
    text = "\n".join(texts).strip()
    if calls or not text or _LEAKED_MARKUP.search(text):
        raise ModelError("model_invalid_output")
    return text


def _unquoted(value: Any, schemas: Iterable[Any]) -> Any:
    """Decode, once, each string that stands where the schema wants an object or an array. Repair nothing else."""
    choices = list(_choices(schemas))
    if not choices:
        return value
    if isinstance(value, str):
        types = {name for choice in choices for name in _types(choice)}
        if "string" not in types and types & {"object", "array"}:
            with contextlib.suppress(ValueError):
                decoded = strict_json.loads(value)
                if isinstance(decoded, dict | list):
                    value = decoded
    if isinstance(value, dict):
        return {
            key: _unquoted(item, [c.get("properties", {}).get(key) for c in choices]) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_unquoted(item, [choice.get("items") for choice in choices]) for item in value]
    return value


def _choices(schemas: Iterable[Any]) -> Iterator[Schema]:
    for schema in schemas:
        if isinstance(schema, dict):
            yield schema
            if branches := schema.get("anyOf") or schema.get("oneOf"):
                yield from _choices(branches)


def _types(schema: Schema) -> list[str]:
    declared: str | list[str] = schema.get("type", [])
    return [declared] if isinstance(declared, str) else declared
