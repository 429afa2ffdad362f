"""A way to the world's Telegram, on a port of its own, that can fail as the real one does."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web

# The longest that each lasts, in seconds. Silence must be able to outlast two timeouts.
OUTAGES = {"refused": 4, "closed": 4, "silent": 25, "502": 4, "500 for chats": 4, "504 after delivery": 4}


class Gateway:
    def __init__(self, port: int, telegram: Callable[[Any], Awaitable[web.StreamResponse]]) -> None:
        self._port, self._telegram = port, telegram
        self.url = f"http://127.0.0.1:{self._port}"
        self.outage: str | None = None

    async def open(self) -> None:
        self._runner = web.ServerRunner(web.Server(self._serve, access_log=None), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=2048).start()

    async def close(self) -> None:
        await self._runner.cleanup()

    async def fail(self, outage: str, seconds: float) -> None:
        """Goes through one of OUTAGES."""
        self.outage = outage
        if outage == "refused":
            await self.close()
        await asyncio.sleep(seconds)
        if outage == "refused":
            await self.open()
        self.outage = None

    async def _serve(self, request: Any) -> web.StreamResponse:
        match self.outage:
            case "silent":
                await asyncio.sleep(60)
            case "closed":
                request.transport.abort()
            case "502":
                pass
            case "500 for chats" if not request.path.endswith("/getMe"):
                return web.json_response({"ok": False, "error_code": 500, "description": "Internal"}, status=500)
            case "504 after delivery":
                await self._telegram(request)
                return web.Response(status=504, text="Gateway Time-out")
            case _:
                return await self._telegram(request)
        return web.Response(status=502, text="Bad Gateway")
