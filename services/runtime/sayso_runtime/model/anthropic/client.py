"""Sends a request to a model behind an Anthropic-style Messages API."""

from typing import Any
from urllib.parse import urlsplit

import orjson

from sayso_runtime.model import failures
from sayso_runtime.model.anthropic import responses
from sayso_runtime.model.glm import ALWAYS_THINKS, NO_THINKING, glm_version
from sayso_runtime.model.provider import ModelError, ModelRequest, ToolCall
from sayso_shared import strict_json
from sayso_shared.errors import PlainError
from sayso_shared.http import MEGABYTE, HttpClient, HttpError, TimedOut, TooLarge
from sayso_shared.logs import log
from sayso_shared.settings.groups import ZAI_URL, ModelSettings


class AnthropicClient:
    """A provider that sends each request once, within one deadline."""

    def __init__(self, settings: ModelSettings) -> None:
        if settings.model_api_key is None:
            raise PlainError("Set SAYSO_MODEL_API_KEY to the model provider's key.")
        url = settings.model_url or ZAI_URL
        self.name = urlsplit(url).hostname or ""
        self.model = settings.model_name
        self._timeout = settings.model_timeout
        self._extra_fields = extra_fields(self.name, self.model, settings.model_extra_fields)
        headers = {
            "Content-Type": "application/json",
            "anthropic-version": "2023-06-01",
            "x-api-key": settings.model_api_key.get_secret_value(),
        }
        self._http = HttpClient(url.removesuffix("/v1/messages").removesuffix("/v1"), headers)

    def ask(self, request: ModelRequest) -> ToolCall | str:
        """Make one call and return the tool call, or else the text. Raises ModelError."""
        body = {
            "model": self.model,
            "max_tokens": request.max_tokens,
            "tool_choice": {"type": "auto"},  # Forcing a call is ignored by some providers and refused by others.
            **self._extra_fields,
            "tools": [request.tool],
            "system": request.system,
            "messages": request.messages,
        }
        status, received = self._post(orjson.dumps(body))
        match received:
            case {"type": "message"} if status == 200:
                responses.count_tokens(received, request.usage)
                return responses.parse(received, request.tool)
        failure = failures.classify(status, received)
        if failure.alert:
            log.warning(
                failure.alert, provider=self.name, model=self.model, status=status, provider_code=failure.number
            )
        raise ModelError(failure.code, failure.number)

    def _post(self, body: bytes) -> tuple[int, Any]:
        """Return the status and the JSON that came with it, if any."""
        try:
            response = self._http.request("POST", "/v1/messages", content=body, timeout=self._timeout, limit=MEGABYTE)
        except TimedOut:
            raise ModelError("model_timeout") from None
        except TooLarge:
            raise ModelError("model_invalid_output") from None
        except HttpError as error:
            log.warning("model_unreachable", provider=self.name, reason=str(error))
            raise ModelError("model_unavailable") from None
        try:
            return response.status_code, strict_json.loads(response.content)
        except ValueError:
            return response.status_code, None


def extra_fields(host: str, model: str, overrides: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that make a GLM model think least. The admin's overrides win, and a null removes a field."""
    fields: dict[str, Any] = {}
    if version := glm_version(host, model):
        low_effort = {"thinking": {"type": "enabled", "budget_tokens": 2048}, "output_config": {"effort": "low"}}
        fields = NO_THINKING if version < ALWAYS_THINKS else low_effort
    return {name: value for name, value in (fields | overrides).items() if value is not None}
