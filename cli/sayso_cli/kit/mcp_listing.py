"""Asks an MCP server for its tools when a plugin is built, and tells the admin why if that fails."""

import shutil
import tempfile
from http import HTTPStatus

from sayso.manifest import McpServer
from sayso.text import shorten
from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.mcp.requests import Listing, ListTools, McpConnection
from sayso_shared.plugin_host.mcp.sessions import Session
from sayso_shared.plugin_host.memory import MemoryMonitor
from sayso_shared.text import visible

LISTING_SECONDS = 90
"""How long a server has to list its tools. It is long because a server's first start may download it."""
NEEDS_TOKEN = "It needs a token: add --bearer, or in a plugin McpServer(secret=...)."


def read_listing(server: McpServer, its_name: str, secret: str) -> Listing:
    """Return the server's tools and instructions, or raise PlainError."""
    if server.command and not shutil.which(server.command[0]):
        raise PlainError(f"{its_name} cannot start: there is no program {server.command[0]!r}; check its path.")
    with tempfile.TemporaryFile() as stderr:  # A pipe would stay open for as long as anything that the server started.
        session = Session(McpConnection.to(server, secret), MemoryMonitor(), stderr)
        try:
            reply = session.ask(ListTools(), LISTING_SECONDS)
        finally:
            session.stop()
        stderr.seek(max(stderr.tell() - 4096, 0))
        printed = stderr.read().decode(errors="replace")
    if reply.outcome == "done":
        return reply.listing
    secret_advice = "its secret" + ("" if secret else f" (give it in SAYSO_MCP_{server.secret.upper()})")
    if reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        advice = f"Check {secret_advice}." if server.secret else NEEDS_TOKEN
        raise PlainError(f"{its_name} answered {reply.status} ({HTTPStatus(reply.status).phrase}). {advice}")
    cause = f" within {LISTING_SECONDS} seconds" if reply.outcome == "late" else ""
    cause += f": it answered {reply.status}" if reply.status else ""
    advice = "its address" if server.url else "that its command runs from any folder, with little but PATH and HOME set"
    if server.secret:
        advice += f", and {secret_advice}"
    # A server that was given a secret may repeat it, in any form.
    said = [] if secret else (reply.text or printed).strip().splitlines()
    last = f" It last {'said' if reply.text else 'printed'}: {visible(shorten(said[-1], 300))}" if said else ""
    raise PlainError(f"{its_name} did not list its tools{cause}. Check {advice}.{last}")
