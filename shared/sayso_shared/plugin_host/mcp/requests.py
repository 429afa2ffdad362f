"""What the host hands to the MCP client. It is apart so that the client loads none of the host's libraries."""

import os
from dataclasses import dataclass
from typing import Any

from sayso.manifest import McpServer

CLIENT = "sayso_shared.plugin_host.mcp.client"
NETWORK = ("HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR")
"""The variables, in either letter case, without which nothing may be reachable from behind a company's proxy."""
UNREACHED = "I could not reach that tool's server. An admin needs to look at it."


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
class McpCall:
    """One call of a tool, which the client gets as an action's target."""

    connection: McpConnection
    tool: str
    frozen_schema: dict[str, Any]
    start_seconds: float
    tool_seconds: float
