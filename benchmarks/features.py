"""Each feature through each interface, for a small team and for ten times a large one."""

import asyncio
import json
import os
import statistics
import subprocess
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import uvloop

from benchmarks.rig.bots import Sayso, running
from benchmarks.rig.browser import Browser
from benchmarks.rig.journeys import Figures, errand, journey, print_table
from benchmarks.todos import add_todos
from sayso_runtime.retention import delete_old
from sayso_shared.db.database import Database

PAGES = ["/", "/todos?words=errand", "/admin/", "/admin/people", "/admin/plugins", "/admin/audit", "/metrics"]
COMMANDS = [
    "--help",
    "status",
    "user list",
    "attempt list",
    "task export --format jsonl",
    "task export --format csv",
    "task export --format ics",
    "export export.jsonl",
    "import export.jsonl --merge",
    "backup backup.zip",
    "restore backup.zip --force",
]


async def median_ms(call: Callable[[], Awaitable[object]]) -> float:
    times = []
    for _ in range(21):
        started = time.perf_counter()
        await call()
        times.append(time.perf_counter() - started)
        await asyncio.sleep(0.01)
    return 1000 * statistics.median(times)


async def in_telegram(bot: Sayso, user: int) -> Figures:
    world = bot.world

    def say(text: str) -> Awaitable:
        return world.send(user, world.message(user, text), lambda shown: shown.call["method"] == "sendMessage")

    async def list_and_done() -> None:
        await world.send(user, world.tap(user, await say("/list"), "Done"), lambda shown: shown.button("Undo"))

    async def add_fifty() -> None:
        request = world.message(user, f"Put {', '.join(errand() for _ in range(50))} on the errands list")
        preview = await world.send(user, request, lambda shown: shown.button("Approve"))
        await world.send(user, world.tap(user, preview, "Approve"), lambda shown: shown.button("Undo"))

    texts = ["/help", "/list", "/sessions", "/timezone Tokyo", "/done errand", "/followup a built plugin"]
    figures = {f"Telegram {text[:9]}, ms": await median_ms(lambda text=text: say(text)) for text in texts}
    figures["Telegram /list, then Done, ms"] = await median_ms(list_and_done)
    figures["Telegram whole journey, ms"] = await median_ms(lambda: journey(bot, user))
    figures["Telegram batch of 50, ms"] = batch = await median_ms(add_fifty)
    figures["Telegram batch of 50, in journeys"] = batch / figures["Telegram whole journey, ms"]
    figures["Telegram /lists errands, ms"] = await median_ms(lambda: say("/lists errands"))
    feed = (await say("/calendar")).text.split()[-1]
    return figures | {"calendar feed, ms": await median_ms(lambda: fetch(world.http, feed))}


async def fetch(http, url: str) -> None:
    async with http.get(url, raise_for_status=True) as response:
        await response.read()


async def on_the_web(bot: Sayso) -> Figures:
    async with Browser.signed_in(bot, most=1) as [admin]:
        figures = {f"page {page}, ms": await median_ms(lambda page=page: fetch(admin.http, page)) for page in PAGES}
        return figures | {"web whole journey, ms": await median_ms(lambda: admin.journey(errand()))}


def on_the_command_line(bot: Sayso) -> Figures:
    figures, most_memory = {}, 0
    for command in COMMANDS:
        if command.startswith("import"):  # So that it has everything to add.
            bot.stores.query("TRUNCATE tasks CASCADE")
        started = time.perf_counter()
        process = subprocess.Popen(
            [*bot.program, *command.split()], env=bot.env, cwd=bot.stores.folder, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        figures[f"sayso {command}, ms"] = 1000 * (time.perf_counter() - started)
        most_memory = max(most_memory, usage.ru_maxrss / 1024)
    return figures | {"most memory of any command, MB": most_memory}


def retention(bot: Sayso) -> Figures:
    bot.stores.query("UPDATE events SET created_at = now() - interval '31 days'")
    db, started = Database(bot.stores.database_url, "retention"), time.perf_counter()
    delete_old(db, Path(bot.stores.folder))
    db.close()
    return {"retention of every event, ms": 1000 * (time.perf_counter() - started)}


async def measure(people: int, todos_each: int) -> Figures:
    async with running("sayso", SAYSO_INSTALLED_PLUGINS="true") as bot:
        user, *_ = await bot.link(people)
        add_todos(bot, todos_each)
        bot.stores.query(Path(__file__).with_name("features.sql").read_text())
        await bot.cli("plugin", "new", "followup")
        archive = (await bot.cli("plugin", "build", "followup")).splitlines()[-1]
        token = json.loads(await bot.cli("plugin", "review", archive, "--everybody", "--json"))["token"]
        await bot.cli("plugin", "install", archive, "--everybody", "--token", token)
        figures = await in_telegram(bot, user) | await on_the_web(bot)
        return figures | await asyncio.to_thread(on_the_command_line, bot) | await asyncio.to_thread(retention, bot)


def main() -> None:
    sizes = {"10 x 30": (10, 30), "1,000 x 200": (1000, 200)}
    print_table({name: uvloop.run(measure(*size)) for name, size in sizes.items()})


if __name__ == "__main__":
    main()
