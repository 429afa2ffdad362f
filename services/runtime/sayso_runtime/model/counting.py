"""Counts the tokens of a turn's calls, with an estimate wherever the provider reports none."""

import json

from sayso_runtime.model.provider import BUILT_IN, ModelError, ModelRequest, Provider, ToolCall
from sayso_runtime.turns.events import FixedReply
from sayso_shared.text import storable

# After these failures the model has probably read the request. A refusal or an outage is not paid for.
PAID_FAILURES = ("model_timeout", "model_invalid_output")


def estimate_tokens(text: str) -> int:
    """Return a cautious count of a text's tokens: a third of its UTF-8 bytes, rounded up."""
    return (len(text.encode()) + 2) // 3


def ask_and_count(provider: Provider, request: ModelRequest, estimate: int) -> ToolCall | FixedReply | str:
    """Make one call, and leave its cost in `request.usage`. `estimate` is the request's size. Raises ModelError."""
    if provider.name == BUILT_IN:
        return provider.ask(request)
    usage = request.usage
    try:
        response = provider.ask(request)
    except ModelError as error:
        if error.code in PAID_FAILURES:
            usage.input_tokens = usage.input_tokens or estimate
        raise
    usage.input_tokens = usage.input_tokens or estimate
    if not usage.output_tokens:
        written = json.dumps(response.arguments) if isinstance(response, ToolCall) else storable(str(response))
        usage.output_tokens = estimate_tokens(written)
    return response
