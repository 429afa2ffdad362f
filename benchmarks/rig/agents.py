"""The soak's outside agents. Each sends every call several times, and again after any failure, as real clients do."""

import asyncio
import contextlib
import random
from collections import Counter
from dataclasses import dataclass, field

import aiohttp

from benchmarks.rig.bots import Peer, Sayso
from benchmarks.rig.journeys import errand
from benchmarks.rig.world import Json, Shown

COPIES = 5
PREFIX = "agent's "
UNSETTLED = "pending", "executing"


@dataclass
class Agent:
    """An agent that asks for one todo after another, and the person who answers it."""

    bot: Peer
    user: int
    token: str
    dice: random.Random
    patience: float
    stalls: int = 0
    """How often the agent or its person waited in vain."""
    second_taps: int = 0
    splits: int = 0
    """How often the copies of one call became more than one request."""
    answers: dict[str, str] = field(default_factory=dict)
    """What was done with each preview."""
    states: dict[str, str] = field(default_factory=dict)
    """How the agent was told that each request ended."""

    async def ask(self) -> None:
        chat, words = self.bot.world.chats[self.user], PREFIX + errand()
        since = len(chat.shown)
        body: Json = {"plugin": "todo", "action": "propose_create"}
        body["input"] = {"description": words, "date": "2031-05-20"}
        # A script sends a key. `sayso mcp` has none, and asks for identical writes to be merged.
        body["merge"] = self.dice.random() < 0.5
        headers = {} if body["merge"] else {"Idempotency-Key": words.encode().hex()}
        copies = await asyncio.gather(*(self._call("POST", "", body, headers) for _ in range(COPIES)))
        self.splits += len({copy["id"] for copy in copies}) > 1
        path = f"/{copies[0]['id']}"

        preview = await chat.wait(lambda shown: words in shown.text and shown.button("Approve"), since, self.patience)
        may_withdraw = list(self.states.values()).count("withdrawn") < 15  # Twenty would use up the agent's places.
        self.answers[words] = answer = self.dice.choices(["yes", "no", "race"], [2, 1, 2 if may_withdraw else 0])[0]
        tapping = self._tap(preview, "Decline" if answer == "no" else "Approve")
        withdrawing = [self._withdraw(path)] if answer == "race" else []
        self.states[words], *_ = await asyncio.gather(self._wait_for_end(path), tapping, *withdrawing)

    async def _tap(self, preview: Shown, label: str) -> None:
        """Tap several times at once, and again only if Sayso asks for that because an earlier turn is unfinished."""
        world = self.bot.world
        async with asyncio.timeout(self.patience):
            while True:
                await asyncio.sleep(self.dice.uniform(0, 0.2))
                taps = [world.tap(self.user, preview, label) for _ in range(COPIES)]
                await asyncio.gather(*(world.deliver(tap, self.patience) for tap in taps))
                if not all("tap again" in world.toasts.get(tap["callback_query"]["id"], "") for tap in taps):
                    return
                self.second_taps += 1

    async def _withdraw(self, path: str) -> None:
        await asyncio.sleep(self.dice.uniform(0, 0.2))
        await self._call("DELETE", path)

    async def _wait_for_end(self, path: str) -> str:
        async with asyncio.timeout(self.patience):
            while (state := (await self._call("GET", f"{path}?wait=20"))["state"]) in UNSETTLED:
                pass
        return str(state)

    async def _call(self, method: str, path: str, body: Json | None = None, headers: Json | None = None) -> Json:
        url = f"{self.bot.url}/api/v1/requests{path}"
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        async with asyncio.timeout(self.patience), aiohttp.ClientSession(headers=headers) as http:
            while True:
                with contextlib.suppress(aiohttp.ClientError):
                    async with http.request(method, url, json=body) as response:
                        if response.status < 300:
                            return dict(await response.json())
                        if response.status not in (429, 503):
                            raise RuntimeError(f"{method} got {response.status}: {await response.text()}")
                await asyncio.sleep(0.5)


async def add_agents(bot: Peer, users: list[int], dice: random.Random, patience: float) -> list[Agent]:
    assert isinstance(bot, Sayso)
    printed = [await bot.cli("agent", "add", f"agent{n}", "--for", f"person{n}", "--allow", "todo") for n in users]
    return [Agent(bot, user, out.split()[-1], dice, patience) for user, out in zip(users, printed, strict=True)]


def check_agents(bot: Peer, agents: list[Agent], warned: set[int]) -> dict[str, float]:
    """`warned` has the people who were told that a message may be missing."""
    effects = Counter(
        words for (words,) in bot.stores.query("SELECT description FROM tasks") if words.startswith(PREFIX)
    )
    answers = {words: answer for agent in agents for words, answer in agent.answers.items()}
    states = {words: state for agent in agents for words, state in agent.states.items()}
    return {
        **Counter(f"agents' requests: {state}" for state in sorted(states.values())),
        "taps that Sayso asked for again": sum(agent.second_taps for agent in agents),
        "AGENTS STALLED IN SILENCE": sum(agent.stalls for agent in agents if agent.user not in warned),
        "AGENTS' CALLS DOUBLED": effects.total() - len(effects) + sum(agent.splits for agent in agents),
        "AGENTS' CALLS LOST": sum(answer == "yes" and words not in effects for words, answer in answers.items()),
        "AGENTS SERVED WITHOUT A YES": sum(answers.get(words, "no") == "no" for words in effects),
        "AGENTS TOLD WHAT IS NOT SO": sum(
            (state == "succeeded") != (words in effects) for words, state in states.items()
        ),
    }
