"""Which provider answers. With no key, none is ever called."""

from sayso_runtime.model.anthropic.client import AnthropicClient
from sayso_runtime.model.provider import Provider
from sayso_shared.settings.groups import ModelSettings


def choose_provider(settings: ModelSettings) -> Provider:
    if settings.model_api_key:
        return AnthropicClient(settings)
    from sayso_runtime.interpreter import Interpreter  # Its rules take time and memory to load.

    return Interpreter()
