"""The MCP client. It is asyncio, so it runs as a process of its own, in which no plugin code is imported.

It holds one session with one server, and serves the host's requests on its standard streams. When its input ends, even
because the host was killed, it cancels any call, stops the server and exits.
"""

import asyncio
import contextlib
import json
import logging
import sys
from dataclasses import asdict, replace
from typing import Any

import anyio
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.types import METHOD_NOT_FOUND
from pydantic import TypeAdapter

from sayso.echoes import without_secret
from sayso.text import cut
from sayso_shared.plugin_host.mcp.connecting import HttpStatus, connect
from sayso_shared.plugin_host.mcp.listing import list_tools
from sayso_shared.plugin_host.mcp.requests import (
    CallTool,
    CheckTool,
    ListedTool,
    Listing,
    ListTools,
    McpConnection,
    Report,
    Request,
)
from sayso_shared.plugin_host.mcp.results import LONGEST_ERROR, LONGEST_RESULT, LONGEST_VERBATIM, text_of
from sayso_shared.plugin_host.mcp.schemas import is_unchanged

LONGEST_REQUEST = 16 * 1024 * 1024
NO_WORDS = "Server returned an error response"
"""What the SDK puts in place of a server's words when an HTTP error has none."""

read_request: TypeAdapter[Request] = TypeAdapter(Request)


class Relay:
    """What passes the host's requests on to the one server that this process talks to."""

    def __init__(self, connection: McpConnection) -> None:
        self._connection = connection
        self._status = HttpStatus()
        self._unchanged: set[str] = set()
        """The schemas that have passed the check. To find one here is far quicker than to freeze it again."""

    async def serve(self, requests: asyncio.Queue[Request]) -> None:
        """Connect, and respond to each request. A failure to connect is the report on the first."""
        async with contextlib.AsyncExitStack() as stack:
            try:
                client = await stack.enter_async_context(connect(self._connection, self._status))
            except Exception as error:
                return self._send(self._failure(error))
            while True:
                self._send(await self._report(client, await requests.get()))

    async def _report(self, client: Client, request: Request) -> Report:
        self._status.failure = None
        try:
            match request:
                case ListTools():
                    return Report("done", listing=await self._listing(client))
                case CheckTool():
                    tool = (await list_tools(client)).get(request.tool)
                    return Report("done" if tool and self._has_schema(tool, request.frozen_schema) else "changed")
                case CallTool():
                    return await self._call(client, request)
        except Exception as error:
            return self._failure(error)

    async def _call(self, client: Client, call: CallTool) -> Report:
        # The client's own `call_tool` may send a call again. The session's does not, and cancels one that is late.
        result = await client.session.call_tool(call.tool, call.fields, read_timeout_seconds=call.seconds)
        text = text_of(result)
        if result.is_error:
            return Report("error", text.strip())
        if call.is_verbatim:
            return Report("done", cut(without_secret(text, self._connection.secret), LONGEST_VERBATIM))
        return Report("done", cut(without_secret(text.strip(), self._connection.secret), LONGEST_RESULT))

    async def _listing(self, client: Client) -> Listing:
        secret = self._connection.secret
        tools = {
            name: replace(tool, description=without_secret(tool.description, secret))
            for name, tool in (await list_tools(client)).items()
        }
        return Listing(tools, without_secret(client.instructions or "", secret))

    def _has_schema(self, tool: ListedTool, frozen: dict[str, Any]) -> bool:
        seen = json.dumps([tool.schema, frozen])
        if seen not in self._unchanged and is_unchanged(tool.schema, frozen):
            self._unchanged.add(seen)
        return seen in self._unchanged

    def _failure(self, error: BaseException) -> Report:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        status = self._status.failure
        if isinstance(error, RequestTimeoutError):
            return Report("late")
        if isinstance(error, ConnectionClosedError) or not isinstance(error, MCPError):
            return Report("lost")
        is_refused = status in (401, 403) or error.code == METHOD_NOT_FOUND
        return Report("refused" if is_refused else "error", "" if error.message == NO_WORDS else error.message, status)

    def _send(self, report: Report) -> None:
        if report.outcome != "done":  # A result has been cleaned and cut to its own size.
            report = replace(report, text=cut(without_secret(report.text, self._connection.secret), LONGEST_ERROR))
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(asdict(report)), flush=True)


async def main() -> None:
    lines = asyncio.StreamReader(LONGEST_REQUEST)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    relay = Relay(McpConnection(**json.loads(await lines.readline())))
    requests: asyncio.Queue[Request] = asyncio.Queue()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(relay.serve, requests)
        async for line in lines:
            requests.put_nowait(read_request.validate_python(json.loads(line)))
        tasks.cancel_scope.cancel()


if __name__ == "__main__":
    logging.disable()
    try:
        anyio.run(main)
    except Exception:
        sys.exit(1)  # In silence, so that the last line on stderr is the server's.
