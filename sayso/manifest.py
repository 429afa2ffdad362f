"""A plugin as plain data. This is all that the core knows of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

API_VERSION = 1


@dataclass(frozen=True)
class Api:
    """An address that the plugin may call through `Http`: a fixed one, or the one that an admin gives in a setting."""

    url: str = ""
    url_setting: str = ""
    secret: str = ""
    """The setting that the host adds to each request, in `header`, after `prefix`."""
    header: str = "Authorization"
    prefix: str = "Bearer "

    def address(self, settings: Mapping[str, Any]) -> str:
        return str(settings.get(self.url_setting) or self.url).rstrip("/")


@dataclass(frozen=True)
class McpServer:
    """A local server that `command` starts, or a remote one at `url`. Each of its allowed tools becomes a proposal."""

    name: str
    command: list[str] = field(default_factory=list)
    url: str = ""
    tools: list[str] = field(default_factory=list)
    """Those that are allowed. With none named, all that it has when the plugin is built."""
    secret: str = ""
    """A secret setting. A remote server gets it as a bearer token, and a local one in `secret_variable`."""
    secret_variable: str = ""
    requires: str = ""
    """A setting without which its tools are absent."""


@dataclass(frozen=True)
class ActionManifest:
    name: str
    description: str
    effect: Literal["read", "proposal", "hook", "command"]
    permission: str
    schema: dict[str, Any]
    methods: dict[str, list[str]]
    """Each method that the action defines, with the access that it asks for."""
    hidden: bool = False
    command: str = ""
    trigger: str | None = None
    requires: str = ""
    check: str = ""
    success: str = ""
    operation: str = "read"
    destination: str = ""
    recovery: str | None = None
    date_only: bool = False
    server: str = ""
    tool: str = ""
    """For an MCP server's tool: the names of both."""


@dataclass(frozen=True)
class Manifest:
    id: str
    version: str
    display_name: str
    summary: str
    activation_hints: list[str]
    examples: list[str]
    instructions: str
    roles: list[str]
    channels: list[str]
    actions: list[ActionManifest]
    settings_schema: dict[str, Any] | None = None
    apis: list[Api] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    mcp_servers: list[McpServer] = field(default_factory=list)
    api_version: int = API_VERSION
