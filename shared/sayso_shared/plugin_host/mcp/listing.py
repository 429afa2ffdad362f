"""Reads a server's tools in the client's process, so that one malformed tool does not cost the others."""

from typing import Any

from mcp import Client
from mcp.client import MCPMessage, SendNext

from sayso_shared.plugin_host.mcp.requests import ListedTool

MOST_PAGES = 1000
AS_LISTED = "sayso/as-listed"


async def list_tools(client: Client) -> dict[str, ListedTool]:
    """Return the tools of every page. An empty cursor is a cursor, and one that comes again ends the listing."""
    tools: dict[str, ListedTool] = {}
    cursors: list[str | None] = [None]
    while len(cursors) <= MOST_PAGES:
        page = await client.list_tools(cursor=cursors[-1])
        tools |= {tool.name: _read((tool.meta or {})[AS_LISTED]) for tool in page.tools}
        if page.next_cursor in cursors:
            break
        cursors.append(page.next_cursor)
    return tools


async def shield_tools(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Any]:
    """Middleware that carries each tool past the SDK's validation, which would refuse a whole page for one of them."""
    result = await call_next(message)
    if message.method != "tools/list":
        return result
    named = (tool for tool in result["tools"] if isinstance(_object(tool).get("name"), str))
    return result | {"tools": [_shielded(tool) for tool in named]}


def _shielded(tool: dict[str, Any]) -> dict[str, Any]:
    # The SDK still needs the fields, since a server can ask for some of them as HTTP headers too.
    fields = _object(_read(tool).schema.get("properties"))
    schema = {"type": "object", "properties": {name: _object(field) for name, field in fields.items()}}
    return {"name": tool["name"], "inputSchema": schema, "_meta": {AS_LISTED: tool}}


def _read(tool: dict[str, Any]) -> ListedTool:
    description = str(tool.get("description") or "")
    return ListedTool(description, _object(tool.get("inputSchema")), _object(tool.get("annotations")))


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
