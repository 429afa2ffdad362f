"""Journeys and rings through two workers of each kind, while Telegram fails and processes and stores are killed.

One journey in ten saves a draft in a Typefully that often fails, before or after saving, and one in ten adds a batch of
todos. Meanwhile five teams hand todos over, share lists and give second approvals, and four agents ask for todos.
Afterwards every approval is checked against the tasks and drafts, every message against the answers, every ring against
what was shown, and what each request's people and agent were told against its effect.
"""

import argparse
import asyncio
import contextlib
import datetime
import itertools
import os
import random
import re
import signal
import sys
import time
from collections import Counter

import uvloop
from aiohttp import web

from benchmarks.rig.agents import PREFIX, Agent, add_agents, check_agents
from benchmarks.rig.bots import Peer, Sayso, family, running
from benchmarks.rig.journeys import errand, print_table
from benchmarks.rig.outages import OUTAGES
from benchmarks.rig.teams import Team, check_teams, request_call
from benchmarks.rig.world import REQUEST, Json, Shown, World, nonce_in, reply, text_of, todo_model, tool_use
from sayso_notifier.giving_up import MISSING

PATIENCE = 90
BATCH = 10
DRAFTS = "/v2/social-sets/45/drafts"
TYPEFULLY = {
    "SAYSO_TYPEFULLY_URL": "{world}/v2",
    "SAYSO_TYPEFULLY_ACCOUNTS": "work=45",
    "SAYSO_TYPEFULLY_API_KEY": "key",
}
WORKERS = ("--runtime", "2", "--executor", "2", "--notifier", "2")
# Reminders for these people, which ring one after another, five a second.
SET_RINGS = """
WITH made AS (
    INSERT INTO tasks (id, description, date, time, timezone, assignee_id, created_by, attempt_id, proposal_id,
        proposal_version, payload_hash)
    SELECT id, 'ring ' || n || '.', '2031-05-20', '09:00', 'UTC', person_id, person_id, id, id, 1, ''
    FROM (SELECT n, gen_random_uuid() AS id FROM generate_series(1, {count}) AS n) AS ring,
        LATERAL (SELECT person_id FROM chats WHERE address = ((ARRAY{users})[1 + mod(n, 10)])::text) AS chat
    RETURNING id, assignee_id, date, substring(description FROM '[0-9]+')::int AS n
)
INSERT INTO alarms (task_id, person_id, day, rang_on, snoozed_until)
SELECT id, assignee_id, date, current_date, now() + n * interval '0.2 seconds' FROM made
"""
IS_WAITING = """
SELECT 1 FROM outbox WHERE state = 'pending' UNION SELECT 1 FROM alarms WHERE missed OR snoozed_until IS NOT NULL
"""
RUNG = """
SELECT address::bigint, description
FROM alarms JOIN tasks ON tasks.id = task_id JOIN chats USING (person_id)
WHERE channel <> 'web' AND snoozed_until IS NULL AND description LIKE 'ring %'
"""


def todos_in(description: str) -> list[str]:
    """The todos that an approved errand makes. One that starts with "post" is a draft, and with "batch" it is many."""
    if description.startswith("batch"):
        return [f"{description}, part {number}" for number in range(BATCH)]
    return [] if description.startswith("post") else [description]


def model(request: Json) -> Json:
    """The usual model, except for errands that are a draft, a batch or a request to another person."""
    if asked := request_call(text_of(request["messages"][-1]["content"])):
        if request["tools"][0]["name"] == "skill_load":
            return reply(tool_use("skill_load", plugin=asked["plugin"]))
        return reply(tool_use("skill_invoke", **asked, load_nonce=nonce_in(request)))
    answer = todo_model(request)
    words, call = REQUEST.findall(request["messages"][-1]["content"])[-1][0], answer["content"][0]["input"]
    if words.startswith("post"):
        other = {"plugin": "typefully", "action": "propose_draft", "input": {"x": [words]}}
    elif words.startswith("batch"):
        items = [{"description": todo} for todo in todos_in(words)]
        other = {"plugin": "lists", "action": "propose_add", "input": {"items": items, "list": "Errands"}}
    else:
        return answer
    call |= {name: value for name, value in other.items() if name in call}
    return answer


class Person:
    """Sometimes taps twice, sometimes discards, and takes up an offer to try again."""

    def __init__(self, bot: Peer, user: int, dice: random.Random, counts: Counter[str]) -> None:
        self.world, self.user, self.dice, self.counts = bot.world, user, dice, counts
        self.chat = bot.world.chats[user]
        self.used: set[str] = set()

    async def journey(self, description: str, approved: list[str]) -> None:
        self.previews = set[int]()
        since, wanted = len(self.chat.shown), self.dice.random() < 0.9
        await self.deliver(self.world.message(self.user, f"Remind me to {description} on 2031-05-20"))
        while True:
            shown = await self.chat.wait(lambda m: self.is_news(m, description), since, PATIENCE)
            self.previews.add(shown.message_id)
            self.used |= set(shown.buttons.values())
            if not shown.buttons or shown.button("Undo"):
                return
            if shown.button("Approve"):
                label = "Approve" if wanted else "Discard"
                approved += todos_in(description) if wanted else []
            else:
                label = next(iter(shown.buttons))
                self.counts[f"offers taken up: {label}"] += 1
            await asyncio.gather(*(self.deliver(self.world.tap(self.user, shown, label)) for _ in range(self.times())))

    def is_news(self, shown: Shown, description: str) -> bool:
        if shown.button("Approve") and description in shown.text:  # Of two copies, the later one gets the result.
            self.previews.add(shown.message_id)
        if not shown.buttons and description.startswith("post"):  # Its result is an edit that does not repeat it.
            return bool(shown.text) and shown.message_id in self.previews
        if shown.button("Approve") or shown.button("Undo") or not shown.buttons:
            return description in shown.text and self.used.isdisjoint(shown.buttons.values())
        return self.used.isdisjoint(shown.buttons.values())

    async def is_told(self, since: int) -> bool:
        """Whether Sayso says that a message may be missing, at the next contact if not before."""
        await self.deliver(self.world.message(self.user, "/todo"))
        with contextlib.suppress(TimeoutError):
            return bool(await self.chat.wait(lambda shown: shown.text == MISSING.text, since, PATIENCE))
        return False

    async def deliver(self, update: dict) -> None:
        await asyncio.gather(*(self.world.deliver(update, PATIENCE) for _ in range(self.times())))

    def times(self) -> int:
        return 2 if self.dice.random() < 0.1 else 1


class Typefully:
    def __init__(self, world: World, dice: random.Random) -> None:
        self.world, self.dice, self.drafts = world, dice, list[Json]()
        world.routes[DRAFTS] = self.serve

    async def serve(self, request: web.Request) -> web.Response:
        if request.method == "GET":
            offset = int(request.query["offset"])
            return web.json_response(
                {"results": self.drafts[::-1][offset : offset + 50], "next": offset + 50 < len(self.drafts)}
            )
        fate, body = self.dice.choices([201, 429, 422, 500, 502], [80, 5, 5, 5, 5])[0], await request.json()
        await asyncio.sleep(self.dice.uniform(0, 0.1))
        if fate in (201, 502):
            now, id = datetime.datetime.now(datetime.UTC).isoformat(), len(self.drafts)
            self.drafts.append(draft := body | {"id": id, "status": "draft", "created_at": now})
            self.world.routes[f"{DRAFTS}/{id}"] = lambda _: asyncio.sleep(0, web.json_response(draft))
        await asyncio.sleep(self.dice.uniform(0, 0.1))
        return web.json_response(self.drafts[id] if fate == 201 else {}, status=fate)

    def check(self, bot: Peer) -> dict[str, float]:
        saved = {draft["scratchpad_text"][-16:] for draft in self.drafts}
        texts = Counter(draft["platforms"]["x"]["posts"][0]["text"] for draft in self.drafts)
        rows = bot.stores.query("SELECT state, right(replace(id::text, '-', ''), 16) FROM attempts WHERE is_outside")
        return {
            **Counter(f"drafts: {state}" for state, _ in sorted(rows)),
            "SECOND DRAFTS": texts.total() - len(texts),
            "FALSE 'NOTHING WAS SAVED'": sum(state == "failed_safe" and marker in saved for state, marker in rows),
            "FALSE 'SAVED'": sum(state == "succeeded" and marker not in saved for state, marker in rows),
        }


async def break_telegram(world: World, dice: random.Random, counts: Counter[str], every: float) -> None:
    for outage in itertools.cycle(OUTAGES) if every else ():
        await asyncio.sleep(dice.uniform(0.5 * every, 1.5 * every))
        counts[f"outages: {outage}"] += 1
        await asyncio.shield(world.gateway.fail(outage, OUTAGES[outage] * dice.uniform(0.5, 1)))


async def count_messages(bot: Peer, listeners: list[Person]) -> dict[str, float]:
    """Counts the copies of every message that can be told from others by its buttons, and the rings never shown."""
    chats = bot.world.chats
    copies = Counter(
        tuple(shown.buttons.values())
        for chat in chats.values()
        for shown in chat.shown
        if shown.buttons and shown.call["method"] == "sendMessage"
    )
    rung = bot.stores.query(RUNG)
    shown_rings = Counter(
        ring for each in listeners for shown in each.chat.shown for ring in re.findall(r"ring \d+\.", shown.text)
    )
    unheard = Counter(user for user, ring in rung if ring not in shown_rings)
    untold = [each.user for each in listeners if unheard[each.user] and not await each.is_told(0)]
    return {
        **Counter(f"given up: {cause}" for cause in re.findall(r"message_dropped.*cause=(\w+)", bot.log.read_text())),
        "rings": len(rung),
        "rings never shown": unheard.total(),
        "messages shown twice": sum(count == 2 for count in copies.values()),
        "notices of a missing message": sum(m.text == MISSING.text for chat in chats.values() for m in chat.shown),
        "SHOWN MORE THAN TWICE": sum(count > 2 for count in [*copies.values(), *shown_rings.values()]),
        "RINGS LOST IN SILENCE": sum(unheard[user] for user in untold),
    }


async def form_teams(bot: Peer, users: list[int], dice: random.Random) -> list[Team]:
    """Makes two pairs that hand over and two that share. The last two users approve the reminders of the one before."""
    assert isinstance(bot, Sayso)
    for approver in users[9:]:
        await bot.cli("approval", "require", "reminder", "--from", f"person{approver}")
    groups = [users[0:2], users[2:4], users[4:6], users[6:8], users[8:]]
    kinds = "hand_over", "hand_over", "share", "share", "approval"
    return [Team(bot, kind, each[0], each[1:], dice, PATIENCE) for kind, each in zip(kinds, groups, strict=True)]


async def find_warned(bot: Peer, people: list[Person]) -> set[int]:
    """Returns those who lost a message to an outage, and are told so."""
    lost = bot.stores.query("SELECT address FROM chats JOIN outbox ON chat_id = chats.id WHERE lost_at IS NOT NULL")
    return {each.user for each in people if (str(each.user),) in lost and await each.is_told(0)}


async def wreak_havoc(bot: Peer, dice: random.Random, counts: Counter[str], every: float) -> None:
    while every:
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


async def soak(journeys: int, seed: int, kill_every: float, outage_every: float) -> dict[str, float]:
    dice, counts, approved, started = random.Random(seed), Counter[str](), list[str](), time.perf_counter()
    remaining, unanswered = iter(range(journeys)), []
    async with running("sayso", *WORKERS, **TYPEFULLY) as bot:
        typefully = Typefully(bot.world, dice)
        bot.world.model, bot.world.model_delay, bot.world.telegram_delay = model, 0.05, 0.02

        async def live(person: Person) -> None:
            for _ in remaining:
                since = len(person.chat.shown)
                description = dice.choices(["post ", "batch ", ""], [1, 1, 8])[0] + errand()
                try:
                    await person.journey(description, approved)
                except TimeoutError:
                    if await person.is_told(since):
                        counts["answers never shown, and told so"] += 1
                        continue
                    unanswered.append(description)
                    last = [(shown.message_id, shown.text) for shown in person.chat.shown[-4:]]
                    print(f"No answer to {description!r}. The chat ends with {last}", file=sys.stderr)

        async def work_together(team: Team) -> None:
            while not journeying.done():
                try:
                    await team.ask()
                except TimeoutError:
                    team.stalls += 1
                    last = [[each.text for each in bot.world.chats[user].shown[-3:]] for user in team.people]
                    print(f"A {team.kind} stalled. The chats end with {last}", file=sys.stderr)

        async def work_alone(agent: Agent) -> None:
            while not journeying.done():
                try:
                    await agent.ask()
                except TimeoutError:
                    agent.stalls += 1
                    last = [each.text for each in bot.world.chats[agent.user].shown[-3:]]
                    print(f"An agent stalled. Its person's chat ends with {last}", file=sys.stderr)

        everybody = [Person(bot, user, dice, counts) for user in await bot.link(75)]
        people, listeners, teammates, owners = everybody[:50], everybody[50:60], everybody[60:71], everybody[71:]
        agents = await add_agents(bot, [each.user for each in owners], dice, PATIENCE)
        teams = await form_teams(bot, [each.user for each in teammates], dice)
        bot.stores.query(SET_RINGS.format(count=journeys // 4, users=[each.user for each in listeners]))
        havoc = asyncio.ensure_future(wreak_havoc(bot, random.Random(seed), counts, kill_every))
        outages = asyncio.ensure_future(break_telegram(bot.world, random.Random(seed), counts, outage_every))
        journeying = asyncio.gather(*map(live, people))
        await asyncio.gather(journeying, *map(work_together, teams), *map(work_alone, agents))
        havoc.cancel()
        outages.cancel()
        await asyncio.sleep(8)  # Time for the last lookups, and for whatever would be done twice.
        bot.stores.query("DELETE FROM alarms WHERE snoozed_until > now()")
        async with asyncio.timeout(PATIENCE):
            while bot.stores.query(IS_WAITING):
                await asyncio.sleep(0.5)
        messages = await count_messages(bot, listeners)
        tasks = Counter(task for task in await bot.tasks() if not task.startswith(("ring ", "joint ", PREFIX)))
        [(waiting,)] = bot.stores.query("SELECT count(*) FROM chats WHERE answered < revision")
        outside = typefully.check(bot)
        requests = check_teams(bot, teams, await find_warned(bot, teammates))
        requests |= check_agents(bot, agents, await find_warned(bot, owners))
    batches = Counter(task.partition(",")[0] for task in tasks if task.startswith("batch"))
    return {
        "journeys": journeys,
        "seconds": time.perf_counter() - started,
        "approved todos": len(set(approved)),
        "batches": len(batches),
        **dict(sorted(counts.items())),
        **messages,
        "LOST": len(set(approved) - tasks.keys()),
        "DOUBLED": sum(count - 1 for count in tasks.values()),
        "PART OF A BATCH": sum(count != BATCH for count in batches.values()),
        "NEVER APPROVED": len(tasks.keys() - set(approved)),
        "UNANSWERED": len(unanswered) + waiting,
        **outside,
        **requests,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--journeys", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kill-every", type=float, default=2, help="seconds, on average; 0 for never")
    parser.add_argument("--outage-every", type=float, default=15, help="seconds between Telegram's outages; 0 for none")
    options = parser.parse_args()
    figures = uvloop.run(soak(options.journeys, options.seed, options.kill_every, options.outage_every))
    print_table({"sayso": figures})
    sys.exit(any(value for row, value in figures.items() if row.isupper()))


if __name__ == "__main__":
    main()
