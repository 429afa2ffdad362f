"""Sends a request to a model's server, in the format that the server speaks."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol
from urllib.parse import urlsplit

import orjson

from sayso_runtime.model.provider import ModelError, ModelRequest, ToolCall, Usage
from sayso_runtime.model.wire import chat_completions, failures, messages
from sayso_runtime.model.wire.outputs import Output, read_output
from sayso_runtime.model.wire.quirks import Quirks, quirks_of
from sayso_shared import strict_json
from sayso_shared.http import MEGABYTE, HttpClient, HttpError, TimedOut, TooLarge
from sayso_shared.logs import log
from sayso_shared.redaction import HIDDEN
from sayso_shared.settings.model_groups import ModelSettings
from sayso_shared.settings.model_providers import Api


class Format(Protocol):
    """A module that writes and reads one wire format."""

    def endpoint(self, url: str) -> tuple[str, str]:
        """Return the base address and the path to post to, however much of the path the admin's address has."""

    def headers(self, key: str | None) -> dict[str, str]:
        """Return the headers that the format asks for."""

    def write(self, request: ModelRequest, quirks: Quirks) -> dict[str, Any]:
        """Return the fields of the body that hold the prompt and the tool."""

    def is_response(self, body: Any) -> bool:
        """Return whether a body is a model's response, and not an error or something else."""

    def count_tokens(self, response: dict[str, Any], usage: Usage) -> None:
        """Fill in the usage from a response."""

    def read(self, response: dict[str, Any]) -> Output:
        """Return the calls and the text of a finished response, without its reasoning. Raises ModelError."""


FORMATS: Mapping[Api, Format] = {"messages": messages, "chat-completions": chat_completions}
# Forcing a call is ignored by some providers and refused by others.
TOOL_CHOICE: Mapping[Api, Any] = {"messages": {"type": "auto"}, "chat-completions": "auto"}
# The secret in a sign-in link or a feed's address, which a person may paste, forward or keep in a todo.
# A pattern that starts with a fixed character is searched for many times faster than one that starts by looking back.
LINK_SECRET = re.compile(r"/(?:(?<=/login/)[0-9a-f]{32}\b|(?<=/calendar/)[\w-]{43}(?=\.ics))")


class ModelClient:
    """A provider that sends each request once, within one deadline."""

    def __init__(self, settings: ModelSettings) -> None:
        server = settings.model_server
        self.name, self.model = urlsplit(server.url).hostname or "", server.model
        self._provider, self._format, self._quirks = server.provider, FORMATS[server.api], quirks_of(server)
        self._timeout = settings.model_timeout
        extra = self._quirks.fields | settings.model_extra_fields
        self._fields = {"model": server.model, "tool_choice": TOOL_CHOICE[server.api]}
        self._fields |= {name: value for name, value in extra.items() if value is not None}
        base, self._path = self._format.endpoint(server.url)
        self._http = HttpClient(base, {"Content-Type": "application/json"} | self._format.headers(settings.model_key))

    def ask(self, request: ModelRequest) -> ToolCall | str:
        """Make one call and return the tool call, or else the text. Raises ModelError."""
        status, received = self._post(orjson.dumps(self.body(request)))
        if status == 200 and self._format.is_response(received):
            self._format.count_tokens(received, request.usage)
            return read_output(self._format.read(received), request.tool)
        failure = failures.classify(status, received, self._provider)
        if failure.alert:
            log.warning(
                failure.alert, provider=self.name, model=self.model, status=status, provider_code=failure.number
            )
        raise ModelError(failure.code, failure.number)

    def body(self, request: ModelRequest) -> dict[str, Any]:
        """Return what is sent for a request. The admin's extra fields can replace all but the prompt and the tool."""
        if LINK_SECRET.search("\n".join([each["content"] for each in request.messages])):
            hidden = [each | {"content": LINK_SECRET.sub(f"/{HIDDEN}", each["content"])} for each in request.messages]
            request = replace(request, messages=hidden)
        return {self._quirks.limit_field: request.max_tokens} | self._fields | self._format.write(request, self._quirks)

    def _post(self, body: bytes) -> tuple[int, Any]:
        """Return the status and the JSON that came with it, if any."""
        try:
            response = self._http.request("POST", self._path, content=body, timeout=self._timeout, limit=MEGABYTE)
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
