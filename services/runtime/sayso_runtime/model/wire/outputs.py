"""Reads a model's output, in either format. It must be one call of the offered tool, or plain text."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sayso_runtime.model.mistakes import Mistaken
from sayso_runtime.model.provider import INVOKE_TOOL, SELECT_TOOL, ModelError, ToolCall
from sayso_shared import strict_json

Schema = dict[str, Any]

# A tool call or reasoning that the server failed to parse, and passed on as text.
_LEAKED_MARKUP = re.compile(
    rf"</?(?:tool_call|arg_key|think)>|\[TOOL_(?:REQUEST|CALLS)\]|\b(?:{SELECT_TOOL}|{INVOKE_TOOL})\b"
)
# No call costs as much, and the sum of a day's calls must fit a database's integer.
_MOST_TOKENS = 10_000_000


@dataclass
class Output:
    """What a response holds besides reasoning, as yet unchecked."""

    calls: list[tuple[Any, Any]] = field(default_factory=list)
    """Each call's name and arguments."""
    texts: list[str] = field(default_factory=list)

    def add_block(self, block: Any) -> None:
        """Keep a block of text, and drop one of reasoning. Raises ModelError for any other."""
        match block:
            case {"type": "text", "text": str(text)}:
                self.texts.append(text)
            case {"type": "thinking" | "redacted_thinking"}:
                pass
            case _:
                raise ModelError("model_invalid_output")


def check_finished(reason: Any, *finished: str) -> None:
    """Raise a ModelError unless the model stopped for one of these reasons, even if it had written a call by then."""
    if reason in ("refusal", "sensitive", "content_filter"):
        raise ModelError("model_policy_rejected")
    if reason in ("network_error", "error"):
        raise ModelError("model_unavailable")
    if reason not in finished:
        raise ModelError("model_invalid_output")


def token_counts(reported: Any) -> defaultdict[str, int]:
    """Return the counts in a part of a response's usage. Any may be missing or senseless, and is then 0."""
    counts = reported.items() if isinstance(reported, dict) else ()
    return defaultdict(int, {name: n for name, n in counts if type(n) is int and 0 <= n <= _MOST_TOKENS})


def read_output(output: Output, tool: dict[str, Any]) -> ToolCall | str:
    """Return the call, or else the text. Text beside a call is dropped. Raises ModelError."""
    match output.calls:
        case [(name, sent)] if name == tool["name"]:
            if isinstance(arguments := _unquoted(sent, [tool["input_schema"]]), dict):
                return ToolCall(arguments)
            raise Mistaken("bad_arguments")
        case [(name, _)]:  # To load again in the second call is to ask for another plugin.
            raise Mistaken("wrong_plugin" if name == SELECT_TOOL else "unknown_tool")
        case [_, _, *_]:
            raise Mistaken("several_calls")
        case []:
            if (text := "\n".join(output.texts).strip()) and not _LEAKED_MARKUP.search(text):
                return text
    raise ModelError("model_invalid_output")


def _unquoted(value: Any, schemas: Iterable[Any]) -> Any:
    """Decode, once, each string that stands where the schema wants an object or an array. Repair nothing else."""
    if not (_may_hold_json(value) and (choices := list(branches(schemas)))):
        return value
    if isinstance(value, str):
        types = {name for choice in choices for name in types_of(choice)}
        if "string" not in types and types & {"object", "array"}:
            with contextlib.suppress(ValueError):
                decoded = strict_json.loads(value)
                if isinstance(decoded, dict | list):
                    value = decoded
    if isinstance(value, dict):
        return {key: _unquoted(item, (_under(each, key) for each in choices)) for key, item in value.items()}
    if isinstance(value, list):
        return [_unquoted(item, (_at(each, index) for each in choices)) for index, item in enumerate(value)]
    return value


def _may_hold_json(value: Any) -> bool:
    """Return whether a string in the value, at any depth, has a bracket."""
    if isinstance(value, str):
        return "{" in value or "[" in value
    if isinstance(value, dict):
        return any(map(_may_hold_json, value.values()))
    return isinstance(value, list) and any(map(_may_hold_json, value))


def _under(schema: Schema, key: str) -> Any:
    return schema.get("properties", {}).get(key, schema.get("additionalProperties"))


def _at(schema: Schema, index: int) -> Any:
    places = schema.get("prefixItems", ())
    return places[index] if index < len(places) else schema.get("items")


def branches(schemas: Iterable[Any]) -> Iterator[Schema]:
    """Yield each schema, and after it every branch of its `anyOf` or `oneOf`."""
    for schema in schemas:
        if isinstance(schema, dict):
            yield schema
            yield from branches(schema.get("anyOf") or schema.get("oneOf") or ())


def types_of(schema: Schema) -> list[str]:
    declared: str | list[str] = schema.get("type", [])
    return [declared] if isinstance(declared, str) else declared
