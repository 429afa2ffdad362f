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
from sayso.manifest import Manifest
from sayso_shared.plugin_host.children import Children
from sayso_shared.plugin_host.mcp.inputs import find_question, preview_of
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
        return None if find_question(self.actions[action].schema, fields) else fields

    def prepare(self, action: str, fields: Fields, context: Context, services: Services) -> Question | Prepared:
        tool = self.actions[action]
        return find_question(tool.schema, fields) or Prepared(fields, None, preview_of(tool, fields))

    def preview(self, action: str, stored: Prepared, context: Context, services: Services) -> Preview:
        return preview_of(self.actions[action], stored.content)

    def execute(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt:
        tool = self.actions[action]
        server = self._servers[tool.server]
        if find_question(tool.schema, approved.content):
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
