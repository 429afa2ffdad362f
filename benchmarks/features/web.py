"""What a person and an admin do on the web."""

import re

import aiohttp

from benchmarks.features.person import Person
from benchmarks.features.timing import ROUNDS, Stopwatch
from benchmarks.rig.browser import Browser
from benchmarks.rig.journeys import errand

PAGES = ["/", "/todos?words=errand", "/todos?words=parcel", "/todos?list=Office", "/todos?status=done"]
PAGES += ["/accounts", "/accounts/own", "/agents"]
CONSOLE = ["", "people", "people/1", "plugins", "plugins/own", "approvals", "agents", "attempts", "audit"]
ROW = re.compile(r'data-number="(\d+)" data-revision="(\d+)" data-due="([^"]*)"')


async def fetch(http: aiohttp.ClientSession, url: str) -> None:
    async with http.get(url, raise_for_status=True) as response:
        await response.read()


async def pages(watch: Stopwatch, admin: Browser, person: Person) -> None:
    async def open_chat() -> None:
        async with admin.http.get("/chat/updates") as updates:
            assert b"Waiting for you" in await updates.content.readline()

    await watch.repeat("Web pages and the calendar feed: the chat, its todos and its inbox", open_chat)
    for page in PAGES:
        await watch.repeat(f"Web pages and the calendar feed: {page}", fetch, admin.http, page)
    feed = (await person.say("/calendar", ".ics")).text.split()[-1]
    await watch.repeat("Web pages and the calendar feed: feed", fetch, person.bot.world.http, feed)
    for page in [*(f"/admin/{page}" for page in CONSOLE), "/metrics"]:
        await watch.repeat(f"The console and the metrics: {page}", fetch, admin.http, page)


async def chat(watch: Stopwatch, admin: Browser) -> None:
    for _ in range(ROUNDS):
        for count, what in ((1, "one todo"), (50, "50 todos")):
            items = [errand() for _ in range(count)]
            asking = admin.say(f"Put {', '.join(items)} on the errands list", "Approve", items[-1])
            preview = await watch.time(f"Web chat: {what}, to preview", asking)
            await watch.time(f"Web chat: {what}, to result", admin.tap(preview, "Undo"))


async def todo_list(watch: Stopwatch, admin: Browser) -> None:
    async def act(path: str, **fields: str) -> str:
        await admin.post(path, **fields)
        return await admin.wait("Undo")

    async def select(count: int) -> tuple[str, dict[str, str]]:
        async with admin.http.get("/todos?list=Errands") as response:
            rows = ROW.findall((await response.json())["todos"])[:count]
        numbers, revisions, days = map(",".join, zip(*rows, strict=True))
        return f"/todos/{numbers}", {"revision": revisions, "due": days}

    for _ in range(ROUNDS):
        await watch.time("Web list, from click to result: add", act("/todos/add", description=errand(), list="Errands"))
        path, shown = await select(1)
        await watch.time("Web list, from click to result: note", act(f"{path}/change", note=errand(), **shown))
        path, shown = await select(20)
        await watch.time("Web list, from click to result: complete 20", act(f"{path}/complete", **shown))
