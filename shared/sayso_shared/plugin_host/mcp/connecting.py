"""Starts a local MCP server or connects to a remote one, in the client's process."""

import contextlib
import json
import os
import resource
from collections.abc import AsyncIterator, Iterator

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from sayso_shared.plugin_host.mcp.listing import shield_tools
from sayso_shared.plugin_host.mcp.requests import CLIENT_MEMORY, McpConnection
from sayso_shared.plugin_host.scratch import scratch_folder


class HttpStatus:
    """The status with which a remote server failed the latest request. The SDK's errors do not tell it."""

    failure: int | None = None

    async def note(self, response: httpx2.Response) -> None:
        # Only a request's own POST counts. A 401 for a stream or a notification does not prove that no tool ran.
        if response.request.method == "POST" and json.loads(await response.request.aread()).keys() >= {"id", "method"}:
            self.failure = response.status_code if response.is_error else None


@contextlib.asynccontextmanager
async def connect(connection: McpConnection, status: HttpStatus) -> AsyncIterator[Client]:
    """Yield a client of the server. On leaving, a local server is stopped, and a remote one's session is ended."""
    os.environ.update(connection.network)  # The HTTP library reads them there, and this process starts with none.
    async with contextlib.AsyncExitStack() as stack:
        if connection.command:
            program, *arguments = connection.command
            folder = stack.enter_context(scratch_folder("mcp", {}))
            local = StdioServerParameters(command=program, args=arguments, env=connection.environment, cwd=folder)
            transport = stdio_client(local)  # The server's stderr is that of this process.
        else:
            headers = {"Authorization": f"Bearer {connection.secret}"} if connection.secret else {}
            # The host's deadlines and this process's memory limit take the place of the libraries' own limits.
            http = httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [status.note]})
            await stack.enter_async_context(http)
            transport = streamable_http_client(
                connection.url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True
            )
        streams = contextlib.nullcontext(await stack.enter_async_context(transport))
        stack.enter_context(_limited_memory())
        client = Client(streams, middleware=[shield_tools], cache=None, validate_tool_results=False)
        yield await stack.enter_async_context(client)


@contextlib.contextmanager
def _limited_memory() -> Iterator[None]:
    """Limit this process's memory.

    Enter it only once the server has started, which would inherit the limit. Node cannot start under one.
    """
    before = resource.getrlimit(resource.RLIMIT_DATA)
    with contextlib.suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_DATA, (CLIENT_MEMORY, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
