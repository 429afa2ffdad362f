"""A person in the web chat, making the requests that its page makes."""

import contextlib
import json
import re
import time
import uuid
from collections.abc import AsyncIterator
from typing import Self

import aiohttp
from sqlalchemy import NullPool, select

from benchmarks.rig.bots import Peer
from sayso_shared.db.database import create_engine
from sayso_shared.db.tables import people
from sayso_shared.people.sign_in import issue_login


class Browser:
    def __init__(self, http: aiohttp.ClientSession, updates: aiohttp.ClientResponse) -> None:
        self.http, self.updates = http, updates

    @classmethod
    @contextlib.asynccontextmanager
    async def signed_in(cls, bot: Peer, most: int) -> AsyncIterator[list[Self]]:
        """The first people, of whom the very first is an admin."""
        with create_engine(bot.stores.database_url, poolclass=NullPool).begin() as connection:
            codes = [
                issue_login(connection, id)
                for id in connection.scalars(select(people.c.id).order_by(people.c.id).limit(most)).all()
            ]
        url, browsers = f"http://127.0.0.1:{bot.env['SAYSO_WEB_PORT']}", []
        async with contextlib.AsyncExitStack() as stack:
            for code in codes:
                session = aiohttp.ClientSession(
                    url,
                    headers={"Origin": url},
                    cookie_jar=aiohttp.CookieJar(unsafe=True),
                    raise_for_status=True,
                    read_bufsize=2**20,  # An update is one line, and may hold a whole list.
                )
                http = await stack.enter_async_context(session)
                await http.post(f"/login/{code}", allow_redirects=False)
                browsers.append(cls(http, await stack.enter_async_context(http.get("/chat/updates"))))
            yield browsers

    async def journey(self, description: str) -> tuple[float, float]:
        """Seconds from message to preview, and from tap to result."""
        started = time.perf_counter()
        preview = await self.say(f"Remind me to {description} on 2031-05-20", "Approve", description)
        tapped = time.perf_counter()
        await self.tap(preview, "Todo created", description)
        return tapped - started, time.perf_counter() - tapped

    async def say(self, text: str, *words: str) -> str:
        """Send a message, and return the next entry that has these words."""
        await self.post("/chat/messages", text=text)
        return await self.wait(*words)

    async def tap(self, entry: str, *words: str) -> str:
        """Tap an entry's first button, and return the next entry that has these words."""
        await self.post("/chat/taps", data=re.findall(r'data-tap="(\w+)"', entry)[0])
        return await self.wait(*words)

    async def post(self, path: str, **fields: str) -> None:
        async with self.http.post(path, data={"id": uuid.uuid4().hex, **fields}) as response:
            await response.read()

    async def wait(self, *words: str) -> str:
        async for line in self.updates.content:
            for entry in json.loads(line[5:]).get("entries", []) if line.startswith(b"data:") else []:
                if all(word in (entry["html"] or "") for word in words):
                    return entry["html"]
        raise ConnectionError("The stream of updates has ended.")
