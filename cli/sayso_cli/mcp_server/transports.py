"""The two ways to reach the server: stdio for one agent, and HTTP for any that brings its own token."""

import re
import socket

import httpx2
import uvicorn
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from sayso_cli.mcp_server.api import AgentApi, connect
from sayso_cli.mcp_server.server import Context, build_server

TOKEN = "[!-~]+"  # What a header can carry. Only Sayso can tell whether it is an agent's.
LOCAL_ORIGINS = ["http://127.0.0.1:*", "http://localhost:*", "http://[::1]:*"]


async def serve_stdio(url: httpx2.URL, token: str, wait: float) -> None:
    async with connect(url) as http, stdio_server() as (reading, writing):
        server = build_server(lambda _context: AgentApi(http, token), wait)
        await server.run(reading, writing, server.create_initialization_options())


async def serve_http(url: httpx2.URL, listener: socket.socket, wait: float) -> None:
    async with connect(url) as http:

        def api_for(context: Context) -> AgentApi:
            assert context.request is not None
            return AgentApi(http, _read_token(context.request.headers))

        app = build_server(api_for, wait).streamable_http_app(
            stateless_http=True,  # No session can outlive a restart, or pass from one caller to another.
            # Any Host will do, so that a proxy can stand in front. Reaching this server gives nothing without a token.
            transport_security=TransportSecuritySettings(validate_host=False, allowed_origins=LOCAL_ORIGINS),
        )
        config = uvicorn.Config(_requiring_token(app), log_config=None, ws="none", timeout_graceful_shutdown=1)
        await uvicorn.Server(config).serve([listener])


def _requiring_token(app: ASGIApp) -> ASGIApp:
    """Return the app behind a 401. It names no OAuth metadata, since some clients would then drop their own header."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not _read_token(Headers(scope=scope)):
            refusal = {"error": "unauthorized", "message": "Send an agent's token as `Authorization: Bearer TOKEN`."}
            await JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def _read_token(headers: Headers) -> str:
    found = re.fullmatch(f"(?ai:bearer) +({TOKEN})", headers.get("Authorization", ""))
    return found[1] if found else ""
