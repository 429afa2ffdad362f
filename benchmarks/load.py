"""Crowds and backlogs of two sizes, the other two ways in, and what an idle Sayso costs."""

import asyncio
import statistics
import time
from collections.abc import Awaitable

import uvloop

from benchmarks.rig.bots import Peer, cpu_seconds, megabytes, running
from benchmarks.rig.browser import Browser
from benchmarks.rig.journeys import Figures, errand, journey, keep_busy, print_table


async def watched(bot: Peer, work: Awaitable[object]) -> Figures:
    started, peak, job = time.perf_counter(), 0.0, asyncio.ensure_future(work)
    while not job.done():
        await asyncio.wait([job], timeout=1)
        seconds, peak = time.perf_counter() - started, max(peak, await asyncio.to_thread(megabytes, bot.process.pid))
    job.result()
    return {"seconds": seconds, "peak memory MB": peak}


async def crowd(people: int) -> Figures:
    """Everybody writes in the same instant. A model call takes 2 s, and a Telegram call 0.1 s."""
    async with running("sayso") as bot:
        users = await bot.link(people)
        bot.world.model_delay, bot.world.telegram_delay = 2, 0.1
        return await watched(bot, asyncio.gather(*(journey(bot, user, 300) for user in users)))


async def backlog(updates: int) -> Figures:
    """Five messages from each person wait at Telegram while Sayso is down. It polls them, and answers everybody."""
    async with running("sayso", SAYSO_PUBLIC_URL="") as bot:
        users, world = await bot.link(updates // 5), bot.world
        bot.kill()
        for number in range(5):
            for user in users:
                await world.deliver(world.message(user, f"Remind me to do errand {number} on 2031-05-20"))
        last = (world.chats[user].wait(lambda shown: "errand 4" in shown.text, 0, 600) for user in users)
        return await watched(bot, asyncio.gather(bot.start(), *last))


async def alone(journeys: list[Awaitable[tuple[float, float]]]) -> Figures:
    times = []
    for each in journeys:
        times.append(await each)
        await asyncio.sleep(0.05)
    return {
        f"to {what} p50 ms": 1000 * statistics.median(t[n] for t in times)
        for n, what in enumerate(["preview", "result"])
    }


async def polling() -> Figures:
    async with running("sayso", SAYSO_PUBLIC_URL="") as bot:
        users = await bot.link(124)
        _, figures = await keep_busy(bot, users[:64], seconds=10)
        return await alone([journey(bot, user) for user in users[64:]]) | figures


async def web() -> Figures:
    async with running("sayso") as bot:
        await bot.link(64)
        async with Browser.signed_in(bot, most=64) as browsers:
            figures, done = await alone([browser.journey(errand()) for browser in browsers]), 0

            async def person(browser: Browser) -> None:
                nonlocal done
                while time.perf_counter() - started < 10:
                    await browser.journey(errand())
                    done += 1

            cpu, started = bot.cpu_seconds(), time.perf_counter()
            await asyncio.gather(*map(person, browsers))
            elapsed, cpu = time.perf_counter() - started, bot.cpu_seconds() - cpu
            return figures | {"journeys/s": done / elapsed, "cpu ms/journey": 1000 * cpu / done}


async def idle(seconds: float = 30) -> Figures:
    async with running("sayso") as bot:
        await journey(bot, *await bot.link(1))
        await asyncio.sleep(5)
        own, whole = cpu_seconds(bot.process.pid), bot.cpu_seconds()
        await asyncio.sleep(seconds)
        own, whole = cpu_seconds(bot.process.pid) - own, bot.cpu_seconds() - whole
        return {"% of a core": 100 * own / seconds, "% of a core, with stores": 100 * whole / seconds}


def main() -> None:
    print_table({f"crowd {size}": uvloop.run(crowd(size)) for size in (1000, 3000)})
    print_table({f"backlog {size}": uvloop.run(backlog(size)) for size in (5000, 50_000)})
    print_table({trial.__name__: uvloop.run(trial()) for trial in (polling, web, idle)})


if __name__ == "__main__":
    main()
