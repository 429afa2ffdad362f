"""Journeys through two workers of each kind, while processes, Redis and Postgres are killed at random.

Afterwards every approval is checked against the tasks, and every message against the answers.
"""

import argparse
import asyncio
import contextlib
import os
import random
import re
import signal
import sys
import time
from collections import Counter

import uvloop

from benchmarks.rig.bots import Peer, family, running
from benchmarks.rig.journeys import errand, print_table
from benchmarks.rig.world import Shown

PATIENCE = 90
WORKERS = ("--runtime", "2", "--executor", "2", "--notifier", "2")


class Person:
    """Sometimes taps twice, sometimes discards, and takes up an offer to try again."""

    def __init__(self, bot: Peer, user: int, dice: random.Random, counts: Counter[str]) -> None:
        self.world, self.user, self.dice, self.counts = bot.world, user, dice, counts
        self.chat = bot.world.chats[user]
        self.used: set[str] = set()

    async def journey(self, description: str, approved: list[str]) -> None:
        since, wanted = len(self.chat.shown), self.dice.random() < 0.9
        await self.deliver(self.world.message(self.user, f"Remind me to {description} on 2031-05-20"))
        while True:
            shown = await self.chat.wait(lambda m: self.is_news(m, description), since, PATIENCE)
            self.used |= set(shown.buttons.values())
            if not shown.buttons:
                return
            if shown.button("Approve"):
                label = "Approve" if wanted else "Discard"
                approved += [description] if wanted else []
            else:
                label = next(iter(shown.buttons))
                self.counts[f"offers taken up: {label}"] += 1
            await asyncio.gather(*(self.deliver(self.world.tap(self.user, shown, label)) for _ in range(self.times())))

    def is_news(self, shown: Shown, description: str) -> bool:
        if shown.button("Approve") or not shown.buttons:
            return description in shown.text and self.used.isdisjoint(shown.buttons.values())
        return self.used.isdisjoint(shown.buttons.values())

    async def deliver(self, update: dict) -> None:
        await asyncio.gather(*(self.world.deliver(update, PATIENCE) for _ in range(self.times())))

    def times(self) -> int:
        return 2 if self.dice.random() < 0.1 else 1


async def wreak_havoc(bot: Peer, dice: random.Random, counts: Counter[str], every: float) -> None:
    while True:
        await asyncio.sleep(dice.uniform(0, 2 * every))
        victim = dice.choice(["ingress", "runtime", "executor", "notifier"] * 3 + ["redis", "postgres"])
        counts[f"kills: {victim}"] += 1
        if victim in ("redis", "postgres"):
            store = getattr(bot.stores, victim)
            store.kill()
            try:
                await asyncio.sleep(dice.uniform(0, 1))
            finally:
                await asyncio.shield(asyncio.to_thread(store.start))
            continue
        started = {int(pid) for pid in re.findall(rf"started.*\b{victim}\b.*pid=(\d+)", bot.log.read_text())}
        if alive := sorted(started & {process.pid for process in family(bot.process.pid)}):
            with contextlib.suppress(ProcessLookupError):
                os.kill(dice.choice(alive), signal.SIGKILL)


async def soak(journeys: int, seed: int, every: float) -> dict[str, float]:
    dice, counts, approved, started = random.Random(seed), Counter[str](), list[str](), time.perf_counter()
    remaining, unanswered = iter(range(journeys)), []
    async with running("sayso", *WORKERS) as bot:
        bot.world.model_delay, bot.world.telegram_delay = 0.05, 0.02

        async def live(person: Person) -> None:
            for _ in remaining:
                try:
                    await person.journey(description := errand(), approved)
                except TimeoutError:
                    unanswered.append(description)

        people = [Person(bot, user, dice, counts) for user in await bot.link(50)]
        havoc = asyncio.ensure_future(wreak_havoc(bot, random.Random(seed), counts, every))
        await asyncio.gather(*map(live, people))
        havoc.cancel()
        await asyncio.sleep(3)  # Whatever would be done twice has time to be.
        tasks = Counter(await bot.tasks())
        previews = {
            (m.message_id, m.text) for chat in bot.world.chats.values() for m in chat.shown if m.button("Approve")
        }
        [(waiting,)] = bot.stores.query("SELECT count(*) FROM chats WHERE answered < revision")
    return {
        "journeys": journeys,
        "seconds": time.perf_counter() - started,
        "approved": len(set(approved)),
        **dict(sorted(counts.items())),
        "previews shown a second time": len(previews) - len({text for _, text in previews}),
        "LOST": len(set(approved) - tasks.keys()),
        "DOUBLED": sum(count - 1 for count in tasks.values()),
        "NEVER APPROVED": len(tasks.keys() - set(approved)),
        "UNANSWERED": len(unanswered) + waiting,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--journeys", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kill-every", type=float, default=2, help="seconds, on average")
    options = parser.parse_args()
    figures = uvloop.run(soak(options.journeys, options.seed, options.kill_every))
    print_table({"sayso": figures})
    sys.exit(any(value for row, value in figures.items() if row.isupper()))


if __name__ == "__main__":
    main()
