"""The client of the agents' HTTP API. It keeps trying while Sayso is away, since all it sends is safe to repeat."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

import anyio
import httpx2
from pydantic import BaseModel, ConfigDict, ValidationError

RETRY_SECONDS = 0.5
LONGEST_WAIT = 60
# A pause lasts too long to be waited out, and each try at a plugin that is busy would count against the agent's limit.
PASSED_ON = ("paused", "try_later")
UNTRUSTED = (
    "The certificate at SAYSO_AGENT_URL is not trusted, so nothing was sent. Check its name and its dates. "
    "For a private authority, set SSL_CERT_FILE beside SAYSO_AGENT_URL."
)

Model = TypeVar("Model", bound=BaseModel)


class OfferedAction(BaseModel):
    """Something that an agent may ask for."""

    plugin: str
    action: str
    description: str
    effect: str
    input_schema: dict[str, Any]


class ActionListing(BaseModel):
    actions: list[OfferedAction]


class AgentRequest(BaseModel):
    """A request as the API last gave it. Fields that are not named here are kept, and passed on to the agent."""

    model_config = ConfigDict(extra="allow")

    id: str
    state: str
    replayed: bool = False

    @property
    def is_open(self) -> bool:
        return self.state in ("pending", "executing")


class ApiRefusal(BaseModel):
    """Why something was not done, in the form of the API's errors."""

    error: str
    message: str
    field: str | None = None


class ApiRefused(Exception):
    """Raised when the API refuses, or when there is nothing that could be sent to it."""

    def __init__(self, error: str, message: str, field: str | None = None) -> None:
        self.refusal = ApiRefusal(error=error, message=message, field=field)


def connect(url: httpx2.URL) -> httpx2.AsyncClient:
    """Return the pool of connections to Sayso that all callers share. They limit their own time."""
    return httpx2.AsyncClient(
        base_url=f"{str(url).rstrip('/').removesuffix('/api/v1')}/api/v1/",
        timeout=httpx2.Timeout(None, connect=5),
        limits=httpx2.Limits(max_connections=None),  # Each waiting call has one.
        trust_env=url.scheme == "https",  # A proxy would be able to read a token that is sent in the clear.
    )


@dataclass(frozen=True)
class AgentApi:
    """The API as one agent. No method gives up by itself, so call each under a time limit."""

    http: httpx2.AsyncClient
    token: str

    async def list_actions(self) -> list[OfferedAction]:
        return _read(ActionListing, await self._send("GET", "actions")).actions

    async def submit(self, action: OfferedAction, input: dict[str, Any], reason: str) -> AgentRequest:
        """Return the request for this input. With `merge`, Sayso takes a repeated write for the same request."""
        body = {"plugin": action.plugin, "action": action.action, "input": input, "merge": True}
        return _read(AgentRequest, await self._send("POST", "requests", json.dumps(body | {"reason": reason})))

    async def fetch(self, id: str, *, wait: bool = False) -> AgentRequest:
        return _read(AgentRequest, await self._send("GET", f"requests/{id}?wait={LONGEST_WAIT if wait else 0}"))

    async def withdraw(self, id: str) -> AgentRequest:
        return _read(AgentRequest, await self._send("DELETE", f"requests/{id}"))

    async def _send(self, method: str, path: str, content: str | None = None) -> httpx2.Response:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        while True:
            try:
                response = await self.http.request(method, path, content=content, headers=headers)
            except httpx2.TransportError as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):  # No wait would mend that.
                    raise ApiRefused("untrusted", UNTRUSTED) from None
            else:
                if not _is_outage(response):
                    return response
            await anyio.sleep(RETRY_SECONDS)


def _is_outage(response: httpx2.Response) -> bool:
    """Return whether Sayso, or a proxy in front of it, says that it is down."""
    return response.status_code in (502, 503, 504) and _read_refusal(response).error not in PASSED_ON


def _read(model: type[Model], response: httpx2.Response) -> Model:
    try:
        if response.is_success:
            return model.model_validate_json(response.content)
    except ValidationError:
        pass
    refusal = _read_refusal(response)
    delay = response.headers.get("Retry-After")
    advice = f" Wait {delay} seconds before you try again." if delay else ""
    raise ApiRefused(refusal.error, refusal.message + advice, refusal.field)


def _read_refusal(response: httpx2.Response) -> ApiRefusal:
    try:
        return ApiRefusal.model_validate_json(response.content)
    except ValidationError:
        return ApiRefusal(
            error="unexpected_response",
            message=f"The response (HTTP {response.status_code}) is not one of Sayso's API. "
            "Check that SAYSO_AGENT_URL is the address of Sayso's ingress, and not of its web chat.",
        )
