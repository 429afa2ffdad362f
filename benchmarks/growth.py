"""What a journey costs on an empty database, on a large one, and after a long load."""

import argparse
import asyncio
import statistics
from pathlib import Path

import uvloop

from benchmarks.rig.bots import Peer, megabytes, running
from benchmarks.rig.journeys import Figures, keep_busy, print_table

PEOPLE = 10_000


async def cost(bot: Peer, users: list[int]) -> Figures:
    runs = [(await keep_busy(bot, users, seconds=10))[1] for _ in range(3)]
    return {row: statistics.median(run[row] for run in runs) for row in runs[0]} | {
        "memory MB": megabytes(bot.process.pid)
    }


async def measure(minutes: float) -> dict[str, Figures]:
    async with running("sayso") as bot:
        users = await bot.link(PEOPLE)
        # The same people throughout, past their first summary, so that only the size of the tables differs.
        active = users[:: PEOPLE // 256][:256]
        await keep_busy(bot, active, seconds=10)
        columns = {"empty": await cost(bot, active)}
        await asyncio.to_thread(bot.stores.query, Path(__file__).with_name("growth.sql").read_text())
        for statement in ("VACUUM ANALYZE", "CHECKPOINT"):  # As they would have run while it grew.
            await asyncio.to_thread(bot.stores.query, statement)
        columns["large"] = await cost(bot, active)
        done, _ = await keep_busy(bot, active, seconds=60 * minutes)
        columns["after load"] = await cost(bot, active) | {"journeys in the load": done}
        return columns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    print_table(uvloop.run(measure(parser.parse_args().minutes)))


if __name__ == "__main__":
    main()
