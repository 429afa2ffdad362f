"""What a provider or model needs beyond its wire format. Nothing here goes to another, which may refuse it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import orjson

from sayso_runtime.model.wire.outputs import Schema
from sayso_runtime.model.wire.plain_schemas import plain_schema, without_long_limits
from sayso_shared.settings.model_providers import Api, ModelServer

NO_THINKING = {"thinking": {"type": "disabled"}}
# From this version on, GLM refuses NO_THINKING, and thinks at its greatest effort unless told otherwise.
GLM_ALWAYS_THINKS = (5, 3)
GLM_LOW_EFFORT: dict[Api, dict[str, Any]] = {
    "messages": {"thinking": {"type": "enabled", "budget_tokens": 2048}, "output_config": {"effort": "low"}},
    "chat-completions": {"thinking": {"type": "enabled"}, "reasoning_effort": "low"},
}
# From this version on, GPT refuses tools unless it is told not to reason, and caches only up to a mark.
GPT_NEEDS_TELLING = (5, 6)
CLAUDE_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}


@dataclass(frozen=True)
class Quirks:
    """How the requests to one model differ from the plainest that their format allows."""

    fields: dict[str, Any] = field(default_factory=dict)
    """Extra fields of the body."""
    limit_field: str = "max_tokens"
    """The name of the field that limits the output."""
    cache_mark: dict[str, Any] = field(default_factory=dict)
    """What marks a text as the end of a prefix to cache, where caching is not automatic."""
    rewrite: Callable[[Schema], Schema] | None = None
    """A function that makes a tool's schema into one that the server can take."""

    def schema(self, schema: Schema) -> Schema:
        """Return a tool's schema as it is sent. Requests share it, so a caller must not change it."""
        return _rewritten(self.rewrite, orjson.dumps(schema)) if self.rewrite else schema

    def marked(self, text: str) -> str | list[dict[str, Any]]:
        """Return a text as it is sent when the next request will be the same up to its end."""
        return [{"type": "text", "text": text} | self.cache_mark] if self.cache_mark else text


def quirks_of(server: ModelServer) -> Quirks:
    """Return a server's quirks. A model that can think is asked to think as little as it can, since people wait."""
    match server.provider, server.api:
        case "zai", api if version := _version("glm", server.model):
            return Quirks(NO_THINKING if version < GLM_ALWAYS_THINKS else GLM_LOW_EFFORT[api])
        case "anthropic", "messages":
            one_call = {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}}
            return Quirks(one_call, cache_mark=CLAUDE_CACHE_MARK)
        case "openai", _ if _version("gpt", server.model) >= GPT_NEEDS_TELLING:
            fields = {"reasoning_effort": "none", "prompt_cache_key": "sayso"}
            return Quirks(fields, "max_completion_tokens", {"prompt_cache_breakpoint": {"mode": "explicit"}})
        case "openai", _:
            return Quirks(limit_field="max_completion_tokens")
        case "openrouter", _ if "anthropic/" in server.model.lower():
            return Quirks(cache_mark=CLAUDE_CACHE_MARK)
        case "ollama", "messages":
            return Quirks(NO_THINKING, rewrite=plain_schema)
        case "gemini" | "ollama", _:
            return Quirks(rewrite=plain_schema)
        case None, _:  # It may be llama.cpp.
            return Quirks(rewrite=without_long_limits)
    return Quirks()


@lru_cache(maxsize=256)
def _rewritten(rewrite: Callable[[Schema], Schema], schema: bytes) -> Schema:
    return rewrite(orjson.loads(schema))


def _version(family: str, model: str) -> tuple[int, ...]:
    """Return a model's version, or an empty tuple if it is of another family."""
    found = re.match(rf"{family}-(\d+)(?:\.(\d+))?", model.lower())
    return (int(found[1]), int(found[2] or 0)) if found else ()
