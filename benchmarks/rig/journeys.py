"""A journey is one message, two model calls, a preview, a tap on Approve, a task row and a result."""

import asyncio
import itertools
import time

from benchmarks.rig.bots import Peer

Figures = dict[str, float]
_errands = itertools.count(100_000)


def errand() -> str:
    return f"send invoice {next(_errands)} to the accountant"


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[int(share * (len(values) - 1))]


async def journey(bot: Peer, user: int, timeout: float = 30) -> tuple[float, float]:
    """Seconds from message to preview, and from tap to result."""
    description, started = errand(), time.perf_counter()
    preview = await bot.world.propose(user, description, timeout=timeout)
    tapped = time.perf_counter()
    await bot.world.approve(user, preview, description, timeout)
    return tapped - started, time.perf_counter() - tapped


async def keep_busy(bot: Peer, users: list[int], seconds: float, at_once: int = 64) -> tuple[int, Figures]:
    """Journeys back to back with an instant model. Returns how many, and what each cost, stores included."""
    done = 0

    async def take_turns(people: list[int]) -> None:
        nonlocal done
        for user in itertools.cycle(people):
            if time.perf_counter() - started >= seconds:
                return
            await journey(bot, user)
            bot.world.chats[user].shown.clear()
            done += 1

    cpu, started = bot.cpu_seconds(), time.perf_counter()
    await asyncio.gather(*(take_turns(users[n::at_once]) for n in range(at_once)))
    elapsed, cpu = time.perf_counter() - started, bot.cpu_seconds() - cpu
    return done, {"journeys/s": done / elapsed, "cpu ms/journey": 1000 * cpu / done}


def print_table(columns: dict[str, Figures]) -> None:
    print(f"{'':44}" + "".join(f"{name[-16:]:>18}" for name in columns))
    for row in dict.fromkeys(row for figures in columns.values() for row in figures):
        cells = (f"{figures[row]:18.2f}" if row in figures else " " * 18 for figures in columns.values())
        print(f"{row:44}" + "".join(cells), flush=True)
