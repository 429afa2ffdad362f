"""The SDK's own MCP server, on loopback: `python remote_notes_server.py FOLDER TOKEN` prints its address.

It adds each call to `calls` in the folder.
"""

import json
import os
import signal
import socket
import sys
from pathlib import Path
from typing import Literal

import uvicorn
from mcp.server import MCPServer
from pydantic import BaseModel
from starlette.responses import Response

FOLDER, TOKEN = Path(sys.argv[1]), sys.argv[2]
server = MCPServer("notes")


class Place(BaseModel):
    city: str


def record(tool):
    with (FOLDER / "calls").open("a") as calls:
        print(json.dumps({"tool": tool}), file=calls)


@server.tool(name="addNote")
def add_note(text: str, colour: Literal["red", "green"], place: Place | None = None, copies: int = 1) -> str:
    """Add a note."""
    record("addNote")
    return f"Noted: {text}"


@server.tool()
def die() -> str:
    record("die")
    os.kill(os.getpid(), signal.SIGKILL)


def serve():
    inner = server.streamable_http_app()

    async def app(scope, receive, send):
        is_known = scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
        await (inner if is_known else Response(status_code=401))(scope, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


if __name__ == "__main__":
    serve()
