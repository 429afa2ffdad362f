"""Serves the host's calls to the actions that are an MCP server's tools."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, cast

from sayso.actions import Answer, Preview, Receipt
from sayso.calls import Context, Fields, Prepared, Question, Services
from sayso.errors import InvalidInput, Refused
from sayso.manifest import Manifest
from sayso.text import shorten
from sayso_shared.plugin_host.mcp.calling import call_tool
from sayso_shared.plugin_host.mcp.inputs import find_question, preview_of
from sayso_shared.plugin_host.mcp.warm import WarmServers


class Routes:
    """A wrapper with the methods of `Calls`, which sends each call to the MCP tools or to the plugin's own code.

    The plugin's own code is never given `Secrets`.
    """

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
    """The calls to the actions that are MCP tools. A server hears of a request only in `answer` or `execute`."""

    def __init__(self, manifest: Manifest, warm: WarmServers) -> None:
        self.actions = {action.name: action for action in manifest.actions if action.server}
        self._servers = {server.name: server for server in manifest.mcp_servers}
        self._warm = warm

    def check(self, action: str, fields: Fields, context: Context, services: Services) -> Fields | None:
        return None if find_question(self.actions[action].schema, fields) else fields

    def prepare(self, action: str, fields: Fields, context: Context, services: Services) -> Question | Prepared:
        tool = self.actions[action]
        return find_question(tool.schema, fields) or Prepared(fields, None, preview_of(tool, fields))

    def preview(self, action: str, stored: Prepared, context: Context, services: Services) -> Preview:
        return preview_of(self.actions[action], stored.content)

    def answer(self, action: str, fields: Fields, context: Context, services: Services) -> Answer:
        shown = preview_of(self.actions[action], fields)
        return Answer(shown.title, _with_result(shown.lines, self._call(action, fields, context, services)))

    def execute(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt:
        result = self._call(action, approved.content, context, services)
        tool = self.actions[action]
        # A read's result shows its arguments, whether or not it had a preview.
        lines = preview_of(tool, approved.content).lines if tool.is_read_tool else {"Tool": shorten(tool.tool, 100)}
        return Receipt(dict(_with_result(lines, result)), reference=action)

    def _call(self, action: str, fields: Fields, context: Context, services: Services) -> str:
        tool = self.actions[action]
        server = self._servers[tool.server]
        if find_question(tool.schema, fields):
            raise InvalidInput
        secret = ""
        if server.secret:
            with contextlib.suppress(Exception):  # Whatever kept it from being read, nothing has been sent.
                secret = cast(Callable[[], Mapping[str, str]], services["Secrets"])()[server.secret]
            if not secret:
                raise Refused("That tool's secret is missing or cannot be read. An admin needs to give it again.")
        text = call_tool(self._warm, server, secret, context.person.id, tool, fields, is_verbatim=context.is_verbatim)
        return text if text or context.is_verbatim else "(empty)"


def _with_result(lines: Mapping[str, str], result: str) -> list[tuple[str, str]]:
    """Return the lines and then the result, which no field's name can pass for."""
    return [
        *((f"{name} (field)" if name == "Result" else name, text) for name, text in lines.items()),
        ("Result", result),
    ]
