"""Whether more workers mean more capacity, and whether one can come and go under load."""

import asyncio
import signal
import subprocess
import time
from collections import Counter

import uvloop

from benchmarks.rig.bots import running
from benchmarks.rig.journeys import Figures, errand, journey, print_table

PEOPLE = 240


async def burst(kind: str, workers: int) -> float:
    """Seconds until everybody has a preview. The slow part is a 0.5 s model call, or a 1 s Telegram call."""
    limit = {"SAYSO_MODEL_CONCURRENCY" if kind == "runtime" else "SAYSO_TELEGRAM_CONCURRENCY": "10"}
    async with running("sayso", f"--{kind}", str(workers), **limit) as bot:
        users = await bot.link(PEOPLE)
        await asyncio.gather(*(journey(bot, user) for user in users[:40]))
        bot.world.model_delay, bot.world.telegram_delay = (0.5, 0) if kind == "runtime" else (0, 1)
        started = time.perf_counter()
        await asyncio.gather(*(bot.world.propose(user, errand(), timeout=120) for user in users))
        return time.perf_counter() - started


async def comings_and_goings() -> Figures:
    """A worker of each kind joins and leaves, three times, while 64 people are mid-journey."""
    async with running("sayso") as bot:
        bot.world.model_delay, bot.world.telegram_delay, done = 0.2, 0.05, 0

        async def churn() -> None:
            for _ in range(3):
                commands = [[*bot.program, "run", kind] for kind in ("runtime", "executor", "notifier")]
                extras = [
                    subprocess.Popen(c, env=bot.env, cwd=bot.stores.folder, stderr=subprocess.DEVNULL) for c in commands
                ]
                while len(await asyncio.to_thread(bot.stores.query, "SELECT * FROM live_workers")) < 6:
                    await asyncio.sleep(0.2)
                await asyncio.sleep(2)
                for extra in extras:
                    extra.send_signal(signal.SIGTERM)
                    await asyncio.to_thread(extra.wait)

        async def person(user: int) -> None:
            nonlocal done
            while not churning.done():
                await journey(bot, user)
                done += 1

        users = await bot.link(64)
        churning = asyncio.ensure_future(churn())
        await asyncio.gather(churning, *map(person, users))
        tasks = Counter(await bot.tasks())
        return {"journeys": done, "lost or extra tasks": abs(done - len(tasks)) + tasks.total() - len(tasks)}


def main() -> None:
    columns = {}
    for kind in ("runtime", "notifier"):
        one, four = (uvloop.run(burst(kind, workers)) for workers in (1, 4))
        columns[kind] = {"one worker, s": one, "four workers, s": four, "times as fast": one / four}
    print_table(columns | {"come and go": uvloop.run(comings_and_goings())})


if __name__ == "__main__":
    main()
