"""What the host and the MCP client say to each other, each as one line of JSON.

The first line is an `McpConnection`. Each later one is a request, which gets one `Report`. This module is apart so that
neither side loads the other's libraries.
"""

import os
from dataclasses import dataclass, field
from typing import Any, Literal

from sayso.manifest import McpServer

CLIENT_MEMORY = 1024 * 1024 * 1024
CLIENT = "sayso_shared.plugin_host.mcp.client"
NETWORK = ("HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")
"""The variables, in either letter case, without which nothing may be reachable from behind a company's proxy."""


@dataclass(frozen=True, repr=False)
class McpConnection:
    """All that the client needs to reach one server."""

    command: list[str]
    url: str
    environment: dict[str, str]
    secret: str
    network: dict[str, str]

    @classmethod
    def to(cls, server: McpServer, secret: str) -> "McpConnection":
        """Return the connection to this server, with only the environment variables that it needs."""
        environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        network = {name: value for name, value in os.environ.items() if name.upper() in NETWORK}
        if secret and server.secret_variable:
            environment[server.secret_variable] = secret
        return cls(server.command, server.url, network | environment, secret, network)


@dataclass(frozen=True, repr=False)
class ListTools:
    """A request for the server's `Listing`."""

    kind: Literal["list"] = "list"


@dataclass(frozen=True, repr=False)
class CheckTool:
    """A request to check that the server is there, and that a tool's input is still the reviewed one."""

    tool: str
    frozen_schema: dict[str, Any]
    kind: Literal["check"] = "check"


@dataclass(frozen=True, repr=False)
class CallTool:
    """A request to call a tool. No other request can have an effect."""

    tool: str
    fields: dict[str, Any]
    seconds: float
    is_verbatim: bool = False
    """Whether the result keeps the white space around it, and is cut only at the size of the largest input."""
    kind: Literal["call"] = "call"


Request = ListTools | CheckTool | CallTool


@dataclass(frozen=True)
class ListedTool:
    """A tool as its server describes it."""

    description: str
    schema: dict[str, Any]
    annotations: dict[str, Any]
    """The server's claims about the tool, by the protocol's names, such as `readOnlyHint`."""


@dataclass(frozen=True)
class Listing:
    """A server's tools by their names, and what it says about using them."""

    tools: dict[str, ListedTool] = field(default_factory=dict)
    instructions: str = ""


@dataclass(frozen=True, repr=False)
class Report:
    """What came of a request.

    `refused` means that the server did not take it up, and `error` that it did and reported a failure. `late` and
    `lost` mean that no answer came: the time ran out, or the connection ended.
    """

    outcome: Literal["done", "changed", "refused", "error", "late", "lost"]
    text: str = ""
    """A tool's result, or the server's words about a failure."""
    status: int | None = None
    """The HTTP status, if it was that of a failure."""
    listing: Listing = field(default_factory=Listing)
