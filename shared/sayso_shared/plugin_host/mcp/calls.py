"""Serves the host's calls to the actions that are an MCP server's tools."""

import contextlib
import resource
import signal
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

from sayso.actions import Preview, Receipt
from sayso.calls import Context, Fields, Prepared, Question, Services
from sayso.errors import InvalidInput, Refused, Unreachable
from sayso.hashes import canonical
from sayso.manifest import ActionManifest, Manifest
from sayso.text import shorten
from sayso_shared.plugin_host.children import Children
from sayso_shared.plugin_host.formats import validator_of
from sayso_shared.plugin_host.mcp.requests import CLIENT, UNREACHED, McpCall, McpConnection

START_SECONDS, TOOL_SECONDS = 14, 14
"""The time allowed to start a server and list its tools, and then the time for the tool alone."""
SPARE_SECONDS = 12
"""The time allowed for the client to start, and to stop a local server, which would outlive a client that is killed."""


def with_servers(manifest: Manifest, own: Any, closing: contextlib.ExitStack) -> Any:
    """Return an object with the methods of `Calls`, which serves MCP tools itself and leaves the rest to `own`."""
    # The client limits its own memory, since a limit set here would pass to the servers that it starts.
    seconds = START_SECONDS + TOOL_SECONDS + SPARE_SECONDS
    # Interrupted, the client stops its server. Killed, it could not.
    client = Children(
        lambda: contextlib.nullcontext(Path("/")),
        CLIENT,
        resource.RLIM_INFINITY,
        seconds,
        parting=signal.SIGINT,
        plugin=manifest.id,
    )
    closing.callback(client.close)
    return Routes(Tools(manifest, client), own)


class Routes:
    """Sends each call to the MCP tools or to the plugin's own code, which is never given `Secrets`."""

    def __init__(self, tools: "Tools", own: Any) -> None:
        self._tools, self._own = tools, own

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(action: str, *values: Any) -> Any:
            if action in self._tools.actions:
                return getattr(self._tools, method)(action, *values)
            *rest, services = values
            harmless = {name: service for name, service in services.items() if name != "Secrets"}
            return getattr(self._own, method)(action, *rest, harmless)

        return call


class Tools:
    """The calls to the actions that are MCP tools. A server hears of a request only once it is approved."""

    def __init__(self, manifest: Manifest, client: Children) -> None:
        self.actions = {action.name: action for action in manifest.actions if action.server}
        self._servers = {server.name: server for server in manifest.mcp_servers}
        self._client = client

    def check(self, action: str, fields: Fields, context: Context, services: Services) -> Fields | None:
        return None if _question(self.actions[action].schema, fields) else fields

    def prepare(self, action: str, fields: Fields, context: Context, services: Services) -> Question | Prepared:
        tool = self.actions[action]
        return _question(tool.schema, fields) or Prepared(fields, None, _preview(tool, fields))

    def preview(self, action: str, stored: Prepared, context: Context, services: Services) -> Preview:
        return _preview(self.actions[action], stored.content)

    def execute(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt:
        tool = self.actions[action]
        server = self._servers[tool.server]
        if _question(tool.schema, approved.content):
            raise InvalidInput
        secret = ""
        if server.secret:
            with contextlib.suppress(Exception):  # Whatever kept it from being read, nothing has been sent.
                secret = cast(Callable[[], Mapping[str, str]], services["Secrets"])()[server.secret]
            if not secret:
                raise Refused("That tool's secret is missing or cannot be read. An admin needs to give it again.")
        call, sending = (
            McpCall(McpConnection.to(server, secret), tool.tool, tool.schema, START_SECONDS, TOOL_SECONDS),
            Sending(),
        )
        try:
            receipt: Receipt = self._client.execute(action, Prepared(approved.content, call), context, {"Log": sending})
        except Exception as error:
            if sending.has_begun or isinstance(error, Refused):
                raise
            raise Unreachable(UNREACHED) from None
        return receipt


class Sending:
    """The MCP client's `Log`, by which the host learns whether a call may have been sent.

    The client logs once, just before it sends, so whatever ends it sooner has changed nothing.
    """

    has_begun = False

    def info(self, event: str, details: dict[str, Any] | None = None) -> None:
        self.has_begun = True


def _question(schema: dict[str, Any], fields: Fields) -> Question | None:
    """Return a question about the first field that is missing or does not fit, or None if all is well."""
    validator = validator_of(schema)
    if not (errors := list(validator.iter_errors(fields))):
        return None
    unfit = [str(error.path[0]) for error in errors if error.path]
    if not (unclear := unfit + [name for name in schema.get("required", []) if name not in fields]):
        raise InvalidInput
    name, field = unclear[0], schema["properties"][unclear[0]]
    text = f"{'That does not fit. ' if unfit else ''}What is the {name.replace('_', ' ')}?"
    if field.get("description"):
        text += f" ({shorten(field['description'], 200)})"
    values = field.get("enum", [True, False] if field.get("type") == "boolean" else [])
    known = {key: value for key, value in fields.items() if key != name}
    return Question(name, text, known, {_shown(value): value for value in values})


def _preview(tool: ActionManifest, fields: Fields) -> Preview:
    lines = {"MCP tool": f"{tool.tool} on {tool.destination}"}
    for name, field in tool.schema["properties"].items():
        label = f"{name} (field)" if name in lines else name
        if name in fields:
            lines[label] = _shown(fields[name])
        elif field.get("default") is not None:
            lines[f"{label} (default)"] = _shown(field["default"])
    return Preview(tool.name.replace("_", " ").capitalize(), lines)


def _shown(value: Any) -> str:
    return value if isinstance(value, str) and value.strip() else canonical(value)
