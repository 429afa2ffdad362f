"""An MCP server whose tools take no time of their own."""

from mcp.server import MCPServer

server = MCPServer("echo")


@server.tool()
def read(text: str) -> str:
    """Return the text."""
    return text


@server.tool()
def write(text: str) -> str:
    """Pretend to store the text."""
    return f"Stored {text}"


server.run()
