"""What agents cost: how soon a request becomes a preview, and journeys by turns with and without 1,000 waiting."""

import argparse
import asyncio
import contextlib
import statistics
import time
from collections.abc import AsyncIterator

import aiohttp
import psycopg
import uvloop

from benchmarks.race import combine
from benchmarks.rig.bots import Peer, megabytes, running
from benchmarks.rig.journeys import Figures, errand, journey, keep_busy, percentile, print_table
from benchmarks.rig.world import Json, Shown
from sayso_shared.agents.agents import new_token
from sayso_shared.people.sign_in import hash_secret
from sayso_shared.workers.open_files import raise_open_file_limit

PEOPLE, WAITING, TIMED, WAIT_SECONDS = 64, 1000, 100, 45
COUNT_CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'sayso_ingress'"


class Agent:
    """An agent with a person of its own, and at most one request at a time."""

    def __init__(self, bot: Peer, http: aiohttp.ClientSession, user: int, token: str) -> None:
        self.bot, self.http, self.user, self.token = bot, http, user, token

    async def call(self, method: str, path: str, body: Json | None = None) -> Json:
        headers = {"Authorization": f"Bearer {self.token}"}
        async with self.http.request(method, f"{self.bot.url}/api/v1{path}", json=body, headers=headers) as response:
            response.raise_for_status()
            return await response.json()

    async def ask(self) -> float:
        """Submit a todo, and return the seconds until its preview reached Telegram."""
        self.description, chat = errand(), self.bot.world.chats[self.user]
        input = {"description": self.description, "date": "2031-05-20"}
        since, started = len(chat.shown), time.perf_counter()
        reply = asyncio.ensure_future(
            self.call("POST", "/requests", {"plugin": "todo", "action": "propose_create", "input": input})
        )
        self.preview: Shown = await chat.wait(lambda m: m.button("Approve") and self.description in m.text, since, 60)
        seconds = time.perf_counter() - started
        self.id = (await reply)["id"]
        return seconds

    async def wait(self, first: float = WAIT_SECONDS) -> None:
        """Wait until the request has succeeded, calling again whenever a wait runs out."""
        seconds = first
        while (state := (await self.call("GET", f"/requests/{self.id}?wait={seconds}"))["state"]) != "succeeded":
            if state not in ("pending", "executing"):
                raise RuntimeError(f"a request ended as {state}")
            seconds = WAIT_SECONDS

    async def approve(self) -> float:
        """Have the person approve, and return the seconds from their tap until the waiting agent knew."""
        waiting = asyncio.ensure_future(self.wait())
        await asyncio.sleep(0.05)
        started = time.perf_counter()
        await self.bot.world.deliver(self.bot.world.tap(self.user, self.preview, "Approve"))
        await waiting
        return time.perf_counter() - started


def add_agents(bot: Peer, users: list[int]) -> list[str]:
    """Give each of these people an agent, and return the tokens. A command for each would take minutes."""
    tokens = [new_token() for _ in users]
    with psycopg.connect(bot.stores.database_url) as connection:
        connection.cursor().executemany(
            "INSERT INTO agents (name, person_id, token_hash, allowed) SELECT name, id, %s, '{todo,agenda}'"
            " FROM people WHERE name = %s",
            [(hash_secret(token), f"person{user}") for user, token in zip(users, tokens, strict=True)],
        )
    return tokens


@contextlib.asynccontextmanager
async def all_waiting(agents: list[Agent]) -> AsyncIterator[None]:
    """Have these agents ask and wait. Their waits run out evenly, so any stretch of time has its share of new calls."""
    for start in range(0, len(agents), 20):
        await asyncio.gather(*(agent.ask() for agent in agents[start : start + 20]))
    waits = [
        asyncio.ensure_future(agent.wait(round(WAIT_SECONDS * (n + 1) / len(agents), 2)))
        for n, agent in enumerate(agents)
    ]
    await asyncio.sleep(2)  # For the opening calls, which all come at once.
    yield
    for wait in waits:
        if not wait.cancel():
            raise RuntimeError("an agent stopped waiting") from wait.exception()


async def time_requests(agents: list[Agent]) -> Figures:
    """One request at a time, from submitting it to its result."""
    times = [(await agent.ask(), await agent.approve()) for agent in agents]
    previews, results = ([1000 * seconds for seconds in part] for part in zip(*times, strict=True))
    return {
        "submit to preview p50 ms": statistics.median(previews),
        "submit to preview p95 ms": percentile(previews, 0.95),
        "tap to the agent's result p50 ms": statistics.median(results),
    }


async def measure(waiting: int, seconds: float) -> Figures:
    """The race's throughput and latency, and the agents' own, on a new Sayso in which this many agents wait."""
    async with running("sayso") as bot, aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        everybody = await bot.link(PEOPLE + TIMED + WAITING)
        users, owners = everybody[:PEOPLE], everybody[PEOPLE:]
        agents = [Agent(bot, http, *pair) for pair in zip(owners, add_agents(bot, owners), strict=True)]
        async with all_waiting(agents[TIMED : TIMED + waiting]):
            await keep_busy(bot, users, seconds=3)  # Warm up.
            _, figures = await keep_busy(bot, users, seconds)
            previews = [(await journey(bot, user))[0] for user in users]
            return {
                **figures,
                "message to preview p50 ms": 1000 * statistics.median(previews),
                **await time_requests(agents[:TIMED]),
                "the ingress's Postgres connections": bot.stores.query(COUNT_CONNECTIONS)[0][0],
                "memory MB": megabytes(bot.process.pid),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=10, help="how long each throughput trial lasts")
    options = parser.parse_args()
    raise_open_file_limit()
    rounds = [[uvloop.run(measure(count, options.seconds)) for count in (0, WAITING)] for _ in range(options.rounds)]
    alone, crowded = (combine(list(side)) for side in zip(*rounds, strict=True))
    crowded["throughput lost, %"] = 100 * (1 - crowded["journeys/s"] / alone["journeys/s"])
    print_table({"none waiting": alone, f"{WAITING:,} waiting": crowded})


if __name__ == "__main__":
    main()
