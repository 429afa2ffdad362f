"""Which provider answers. With no key, none is ever called."""

from services.runtime.model.client import ModelClient
from services.runtime.provider import Provider
from shared.settings import ModelSettings


def choose_provider(settings: ModelSettings) -> Provider:
    if settings.model_api_key:
        return ModelClient(settings)
    from services.runtime.interpreter import Interpreter  # Its rules take time and memory to load.

    return Interpreter()
