"""Checks that the model's server takes a small request, and finds out which format it speaks if it does not."""

import datetime
from collections.abc import Iterator

from sayso_cli.doctor.findings import Finding, fault
from sayso_runtime.model.provider import SELECT_TOOL, ModelError, ModelRequest, Said, Situation
from sayso_runtime.model.wire import chat_completions, messages
from sayso_runtime.model.wire.client import ModelClient
from sayso_runtime.model.wire.failures import NO_BALANCE
from sayso_shared.redaction import redact
from sayso_shared.settings.model_groups import ModelSettings
from sayso_shared.settings.model_providers import PROVIDERS, Api

NO_BALANCE_ADVICE = "z.ai finds no balance, or this is a Coding Plan key; create a Standard key, and add credit."
ADVICE = {
    "model_config_error": (
        "It refuses the request; check SAYSO_MODEL_API_KEY and its credit, SAYSO_MODEL_NAME, and SAYSO_MODEL_PROVIDER "
        "or SAYSO_MODEL_URL."
    ),
    "model_rate_limited": "It is over its limit or quota; wait, or look at the provider's console.",
    "model_timeout": "It is too slow; raise SAYSO_MODEL_TIMEOUT, or choose a faster model.",
    "model_invalid_output": "Its answer cannot be read; check SAYSO_MODEL_URL, and that the model can call tools.",
    "model_policy_rejected": "Its content filter refuses a greeting; choose another model.",
    "model_unavailable": "It cannot be reached, or is failing; check that it runs, the network and SAYSO_MODEL_URL.",
}
TITLES: dict[Api, str] = {"messages": "Anthropic-style Messages", "chat-completions": "OpenAI-style Chat Completions"}


def check_model(settings: ModelSettings) -> Finding:
    """Return whether the model takes a small request, and what to put right if it does not."""
    if not settings.has_model:
        return Finding("Model", "No key is set, so the built-in interpreter answers.")
    server = settings.model_server
    if not (error := _greet(settings)):
        return Finding("Model", f"{server.model} answers. `sayso doctor --model` shows how well it understands.")
    if error.code not in ("model_timeout", "model_rate_limited"):
        for api, url in _other_ways(settings):
            if not _greet(settings.model_copy(update={"model_api": api, "model_url": url})):
                changes = [f"SAYSO_MODEL_API={api}"] if api != server.api else []
                changes += [f"SAYSO_MODEL_URL={redact(url)}"] if url and url != settings.model_url else []
                return fault("Model", f"The server speaks {TITLES[api]}; set {' and '.join(changes)}.")
    return fault("Model", NO_BALANCE_ADVICE if error.number in NO_BALANCE else ADVICE[error.code])


def _greet(settings: ModelSettings) -> ModelError | None:
    """Make one small call, and return its error if it fails."""
    schema = {"type": "object", "properties": {"plugin": {"type": "string"}}}
    tool = {"name": SELECT_TOOL, "description": "Unused.", "input_schema": schema}
    hello, situation = [{"role": "user", "content": "Hello"}], Situation([Said("Hello", datetime.date.min)], [], [])
    try:
        ModelClient(settings).ask(ModelRequest("Answer in one word.", hello, tool, 4096, situation))
    except ModelError as error:
        return error
    return None


def _other_ways(settings: ModelSettings) -> Iterator[tuple[Api, str | None]]:
    """Yield each other format and SAYSO_MODEL_URL that may reach the same server. None is on another host."""
    server = settings.model_server
    if not settings.model_url:
        yield from ((api, None) for api in PROVIDERS[server.provider or ""].urls if api != server.api)
        return
    base = server.url.removesuffix(chat_completions.PATH).removesuffix("/messages")
    if server.api != "messages":
        yield "messages", base
    for url in dict.fromkeys([base, f"{messages.endpoint(base)[0]}/v1"]):
        if (server.api, server.url.removesuffix(chat_completions.PATH)) != ("chat-completions", url):
            yield "chat-completions", url
