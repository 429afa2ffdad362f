"""`sayso mcp`, which offers an agent's actions as the tools of an MCP server."""

import os
import re
import signal
import socket
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from sayso_shared.errors import PlainError

if TYPE_CHECKING:
    import httpx2

app = typer.Typer()

URL_VARIABLE, TOKEN_VARIABLE = "SAYSO_AGENT_URL", "SAYSO_AGENT_TOKEN"
DEFAULT_URL = "http://127.0.0.1:8480"


@app.command()
def mcp(
    http: Annotated[bool, typer.Option("--http", help="Serve over HTTP, and pass on each caller's token.")] = False,
    host: Annotated[str, typer.Option(help="With --http, the address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="With --http, the port to listen on.")] = 8482,
    wait: Annotated[
        int, typer.Option(min=1, max=3600, metavar="SECONDS", help="How long a call waits for the person.")
    ] = 45,
) -> None:
    """Let an agent ask through Sayso, as an MCP server.

    SAYSO_AGENT_URL is Sayso's address, by default http://127.0.0.1:8480. Over stdio, SAYSO_AGENT_TOKEN is the token
    that `sayso agent add` printed. It needs no database and no other setting.
    """
    import anyio

    from sayso_cli.mcp_server.transports import TOKEN, serve_http, serve_stdio
    from sayso_shared.logs import configure_logs

    url = _read_url()
    configure_logs("mcp", "warning")
    for number in (signal.SIGINT, signal.SIGTERM):
        # There is nothing to clean up, and an orderly exit would wait for the thread that reads stdin.
        signal.signal(number, signal.SIG_DFL)
    if http:
        anyio.run(serve_http, url, _listen(host, port), wait)
        return
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch(TOKEN, token):
        raise PlainError(f"Set {TOKEN_VARIABLE} to the token that `sayso agent add` printed.")
    anyio.run(serve_stdio, url, token, wait)


def _read_url() -> "httpx2.URL":
    import httpx2

    try:
        url = httpx2.URL(os.environ.get(URL_VARIABLE, "").strip() or DEFAULT_URL)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    has_extras = url.userinfo or url.query or url.fragment
    if url.scheme not in ("http", "https") or not url.host or has_extras or not 0 <= (url.port or 0) <= 65535:
        raise PlainError(f"Set {URL_VARIABLE} to Sayso's address, such as {DEFAULT_URL}.")
    return url


def _listen(host: str, port: int) -> socket.socket:
    """Return a listening socket, and say where it is."""
    from sayso_shared.settings.groups import local_address

    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError:
        raise PlainError(f"Sayso cannot listen on port {port} of {host}; choose another --port or --host.") from None
    print(f"Serving MCP at {local_address(host, listener.getsockname()[1])}/mcp", file=sys.stderr)
    return listener
