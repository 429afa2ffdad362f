"""A plugin as plain data. This is all that the core knows of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sayso.fields import REMOVABLE

API_VERSION = 1


@dataclass(frozen=True)
class Api:
    """An address that the plugin may call through `Http`: a fixed one, or the one that an admin gives in a setting."""

    url: str = ""
    url_setting: str = ""
    secret: str = ""
    """The name of a secret, the admin's or the person's, that the host adds to each request in `header`."""
    header: str = "Authorization"
    prefix: str = "Bearer "

    def address(self, settings: Mapping[str, Any]) -> str:
        """Return the address under these settings, without a closing slash."""
        return str(settings.get(self.url_setting) or self.url).rstrip("/")


@dataclass(frozen=True)
class McpServer:
    """An MCP server, each of whose allowed tools becomes a proposal.

    It is a local one that `command` starts, or a remote one at `url`.
    """

    name: str
    command: list[str] = field(default_factory=list)
    url: str = ""
    tools: list[str] = field(default_factory=list)
    """The names of the allowed tools. If empty, all that the server has when the plugin is built are allowed."""
    secret: str = ""
    """The name of a secret, the admin's or the person's. It goes as a bearer token, or in `secret_variable`."""
    secret_variable: str = ""
    requires: str = ""
    """The name of a setting without which the server's tools are absent."""
    no_approval: list[str] = field(default_factory=list)
    """The names of the tools that only read, and so may run with no approval. The admin is asked about each."""
    instructions: str = ""
    """What the server says about using its tools. A build fills this in."""
    said_to_read: list[str] = field(default_factory=list)
    """The tools that call themselves read-only and closed to the outside world. A build fills this in, as advice."""
    timeouts: dict[str, int] = field(default_factory=dict)
    """The seconds that each slow tool may take, by its name. The most is 40, and any other tool has 14."""


@dataclass(frozen=True)
class ActionManifest:
    """An action, a hook or a command as plain data. Most fields come from its class's variables of the same name."""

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
    """The name of the MCP server, if the action is one of its tools."""
    tool: str = ""
    """The name of that tool on its server."""

    @property
    def access(self) -> set[str]:
        """All that any of its methods asks for."""
        return {name for names in self.methods.values() for name in names}

    @property
    def is_batch(self) -> bool:
        """Whether it creates several `items`, each of which is held to the rules that it would meet alone."""
        return "as_singles" in self.methods

    @property
    def is_read_tool(self) -> bool:
        """Whether it is a tool that its server's `no_approval` names: a proposal that can also be run as a read."""
        return bool(self.server) and "answer" in self.methods

    @property
    def removable(self) -> list[str]:
        """The names of the fields in which null takes a stored value off."""
        return [name for name, schema in self.schema["properties"].items() if schema.get(REMOVABLE)]


@dataclass(frozen=True)
class Manifest:
    """A plugin's description of itself, as `define_plugin` makes it and its archive holds it."""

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
    account_schema: dict[str, Any] | None = None
    """The schema of the settings and secrets that each person gives for themselves."""
    stale_on: list[str] = field(default_factory=list)
    """The events after which the plugin's open previews can no longer be approved."""
    lowest_sayso: str = ""
    """The oldest release that the plugin works with. If empty, it is the one that builds the archive."""

    @property
    def settings_fields(self) -> dict[str, dict[str, Any]]:
        """The schema of each setting and secret that an admin gives, by name."""
        return dict((self.settings_schema or {}).get("properties", {}))

    @property
    def account_fields(self) -> dict[str, dict[str, Any]]:
        """The schema of each setting and secret that a person gives for themselves, by name."""
        return dict((self.account_schema or {}).get("properties", {}))
