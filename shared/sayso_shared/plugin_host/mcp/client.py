"""The MCP client. It is asyncio, so it runs only in a child process, where no plugin code is imported.

Each call has a session of its own, so no server outlives a call or carries one person's state to the next.
Run as a module, it reads an `McpConnection` and prints that server's tools.
"""

import contextlib
import json
import logging
import os
import resource
import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any, cast

import anyio
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.oauth import BearerAuth
from mcp.types import CallToolResult, TextContent, Tool
from pydantic import TypeAdapter

from sayso.actions import Receipt
from sayso.calls import Context, Fields, Prepared, Services
from sayso.errors import NoReply, Refused, Unreachable
from sayso.host import Log
from sayso.text import shorten
from sayso_shared.plugin_host.mcp.requests import UNREACHED, McpCall, McpConnection
from sayso_shared.plugin_host.mcp.schemas import CannotFreeze, freeze_schema
from sayso_shared.plugin_host.scratch import scratch_folder

MEMORY = 1024 * 1024 * 1024
LONGEST_RESULT = 3000
TOO_SLOW = "That tool's server took too long to start, so I did not call it. An admin needs to look at it."
CHANGED = "That tool has changed since it was reviewed, so I did not call it. An admin needs to review it again."


class ToolCalls:
    """The one call that the host makes to this process: to run an approved tool."""

    def execute(self, action: str, approved: Prepared, context: Context, services: Services) -> Receipt:
        call = TypeAdapter(McpCall).validate_python(approved.target)
        connection, tool = call.connection, call.tool
        result = anyio.run(_call_once, call, approved.content, cast(Log, services["Log"]))
        text = _text(result)
        if connection.secret:
            text = text.replace(connection.secret, "[secret]")
        shown = text if len(text) <= LONGEST_RESULT else text[: LONGEST_RESULT - 1] + "…"
        return Receipt({"Tool": shorten(tool, 100), "Result": shown or "(empty)"}, reference=action)


async def _call_once(call: McpCall, fields: Fields, host: Log) -> CallToolResult:
    """Call the tool if its schema is still the reviewed one. Refused is raised only if nothing was sent."""
    is_unchanged, result = None, None
    # How far it got decides the outcome. What was raised does not, least of all while the session closes.
    with contextlib.suppress(Exception), anyio.move_on_after(call.start_seconds) as scope:
        async with _session(call.connection) as client:
            tools = await _tools(client)
            scope.deadline = anyio.current_time() + call.tool_seconds
            await anyio.lowlevel.checkpoint()  # If the start's time had run out already, it ends here.
            if is_unchanged := _has_schema(tools.get(call.tool), call.frozen_schema):
                host.info("sending")
                result = await client.session.call_tool(call.tool, fields)  # The client's own method may send it again.
    if is_unchanged is None:
        raise Unreachable(TOO_SLOW if scope.cancel_called else UNREACHED)
    if not is_unchanged:
        raise Refused(CHANGED)
    if result is None or result.is_error:  # A tool can fail halfway.
        raise NoReply
    return result


@contextlib.asynccontextmanager
async def _session(connection: McpConnection) -> AsyncIterator[Client]:
    os.environ.update(connection.network)  # The HTTP library reads them there, and this process starts with none.
    async with contextlib.AsyncExitStack() as stack:
        server: Any = connection.url
        if connection.command:
            program, *arguments = connection.command
            folder = stack.enter_context(scratch_folder("mcp", {}))
            local = StdioServerParameters(command=program, args=arguments, env=connection.environment, cwd=folder)
            # Its stderr is that of this process, which the executor discards.
            server = contextlib.nullcontext(await stack.enter_async_context(stdio_client(local)))
        stack.enter_context(_limited_memory())
        auth = BearerAuth(connection.secret) if connection.url and connection.secret else None
        yield await stack.enter_async_context(Client(server, auth=auth, cache=None, validate_tool_results=False))


@contextlib.contextmanager
def _limited_memory() -> Iterator[None]:
    """Limit this process's memory.

    Enter it only once the server has started, which would inherit the limit. Node cannot start under one.
    """
    before = resource.getrlimit(resource.RLIMIT_DATA)
    with contextlib.suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


async def _tools(client: Client) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return tools


def _has_schema(tool: Tool | None, frozen: dict[str, Any]) -> bool:
    try:
        return tool is not None and freeze_schema(tool.input_schema) == frozen
    except CannotFreeze:
        return False


def _text(result: CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    parts = (part.text if isinstance(part, TextContent) else f"({part.type}, not shown)" for part in result.content)
    return "\n".join(parts).strip()


async def _print_tools(connection: McpConnection, seconds: float) -> None:
    with anyio.fail_after(seconds):
        async with _session(connection) as client:
            tools = await _tools(client)
    print(json.dumps({name: [tool.description or "", tool.input_schema] for name, tool in tools.items()}))


calls = ToolCalls()

if __name__ == "__main__":
    logging.disable()
    try:
        anyio.run(_print_tools, McpConnection(**json.load(sys.stdin)), float(sys.argv[1]))
    except Exception:
        sys.exit(1)  # In silence, so that the last line on stderr is the server's.
