"""What Flower costs: the same journeys, by turns without it and while its page of workers is open."""

import asyncio
import contextlib
import statistics

import aiohttp
import uvloop

from benchmarks.rig.bots import Peer, cpu_seconds, family, running
from benchmarks.rig.journeys import Figures, keep_busy, print_table
from benchmarks.rig.world import free_port

ROUNDS, SECONDS, PEOPLE = 3, 10, 64


async def count_successes(bot: Peer) -> int:
    """Ask Flower what its open page asks, and return the successes that it shows. Before it is up, there are none."""
    with contextlib.suppress(aiohttp.ClientConnectionError):
        async with bot.world.http.get(f"http://127.0.0.1:{bot.env['SAYSO_FLOWER_PORT']}/workers?json=1") as response:
            return sum(worker.get("task-succeeded", 0) for worker in (await response.json())["data"])
    return 0


async def keep_page_open(bot: Peer) -> None:
    while True:
        await count_successes(bot)
        await asyncio.sleep(1)


async def measure(*, watched: bool) -> Figures:
    """Return a journey's cost. Flower is a child of `sayso up`, so its own time is counted too."""
    async with running("sayso", *(["--flower"] if watched else []), SAYSO_FLOWER_PORT=str(free_port())) as bot:
        users = await bot.link(PEOPLE)
        await keep_busy(bot, users, seconds=3)
        if not watched:
            return (await keep_busy(bot, users, SECONDS))[1]
        while not await count_successes(bot):
            await keep_busy(bot, users, seconds=1)
        await asyncio.sleep(1.5)  # For the last batch of events.
        before, page = await count_successes(bot), asyncio.ensure_future(keep_page_open(bot))
        flower = next(process.pid for process in family(bot.process.pid) if process.cmdline()[-1] == "flower")
        cpu = cpu_seconds(flower)
        done, figures = await keep_busy(bot, users, SECONDS)
        figures["of which Flower's own"] = 1000 * (cpu_seconds(flower) - cpu) / done
        page.cancel()
        await asyncio.sleep(1.5)
        return figures | {"tasks shown/journey": (await count_successes(bot) - before) / done}


def medians(rounds: list[Figures]) -> Figures:
    return {name: statistics.median(figures[name] for figures in rounds) for name in rounds[0]}


def main() -> None:
    rounds = [(uvloop.run(measure(watched=False)), uvloop.run(measure(watched=True))) for _ in range(ROUNDS)]
    alone, watched = (medians(list(side)) for side in zip(*rounds, strict=True))
    lost = 100 * (1 - watched["journeys/s"] / alone["journeys/s"])
    print_table({"without Flower": alone, "with Flower": watched | {"throughput lost, %": lost}})


if __name__ == "__main__":
    main()
