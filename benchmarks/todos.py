"""Lists and searches for a person with many todos, batches, and many reminders that are due at once."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial

import uvloop

from benchmarks.rig.bots import Peer, running
from benchmarks.rig.browser import Browser
from benchmarks.rig.journeys import Figures, errand, journey, print_table
from benchmarks.rig.world import Json, calling, todo_model

# Thirty todos are on one list and the rest on another. Each has a note.
PUT_ON_LISTS = """
INSERT INTO lists (person_id, name, key)
SELECT id, title, lower(title) FROM people, unnest('{Shopping,Work}'::text[]) AS title;
UPDATE tasks SET list_id = lists.id, note = 'Ask at the desk for the parcel, and bring the slip from the post.'
FROM lists WHERE person_id = assignee_id AND (name = 'Shopping') = (number <= 30);
ANALYZE
"""


def add_todos(bot: Peer, each: int, clock: str = "NULL", repeat: str = "NULL") -> None:
    bot.stores.query(f"""
        INSERT INTO tasks (id, attempt_id, proposal_id, proposal_version, payload_hash, description, date, time, repeat,
            assignee_id, created_by, timezone)
        SELECT id, id, id, 1, 'x', 'errand ' || md5(n::text), current_date + n % 99, {clock}, {repeat}, who, who, 'UTC'
        FROM (SELECT gen_random_uuid() AS id, people.id AS who, n FROM people, generate_series(1, {each}) AS n) AS t;
        ANALYZE
    """)


async def timed(bot: Peer, user: int, text: str) -> float:
    times = []
    for _ in range(30):
        started = time.perf_counter()
        await bot.world.send(user, bot.world.message(user, text), lambda shown: shown.buttons)
        times.append(time.perf_counter() - started)
        await asyncio.sleep(0.02)
    return 1000 * statistics.median(times)


async def lists(todos: int) -> Figures:
    async with running("sayso") as bot:
        [user] = await bot.link(1)
        add_todos(bot, todos)
        bot.stores.query(PUT_ON_LISTS)
        texts = {"/list": "/list", "find one by words": "/done errand c4ca4238", "find many": "/done errand"}
        texts |= {"/lists": "/lists", "a list": "/lists shopping", "a list of nearly all": "/lists work"}
        texts |= {"search in notes": "/list parcel c4ca4238"}
        return {f"{name}, p50 ms": await timed(bot, user, text) for name, text in texts.items()}


async def batches() -> Figures:
    """Whole journeys, from the message to the result: of one todo, of 50 items, and of changes to many todos."""
    async with running("sayso") as bot:
        users = await bot.link(15)

        async def approve(user: int, plugin: str, action: str, input: Json) -> None:
            bot.world.model = calling(plugin, action, input)
            preview = await bot.world.send(user, bot.world.message(user, "Go on"), lambda m: m.button("Approve"))
            await bot.world.send(user, bot.world.tap(user, preview, "Approve"), lambda shown: shown.button("Undo"))
            bot.world.model = todo_model

        async def measure(name: str, each: Callable[[int], Awaitable[object]]) -> None:
            cpu, times = bot.cpu_seconds(), []
            for user in users:
                started = time.perf_counter()
                await each(user)
                times.append(time.perf_counter() - started)
            figures[f"{name}, p50 ms"] = 1000 * statistics.median(times)
            figures[f"{name}, cpu ms"] = 1000 * (bot.cpu_seconds() - cpu) / len(users)

        figures: Figures = {}
        for _ in range(4):  # The last round counts, and the others warm up.
            await measure("one todo", partial(journey, bot))
            items = {"items": [{"description": errand()} for _ in range(50)], "list": "Work"}
            await measure("add 50", partial(approve, plugin="lists", action="propose_add", input=items))
        for count, date in ((50, "2031-05-21"), (200, "2031-05-22")):
            change = {"todo": f"2-{count + 1}", "date": date}
            await measure(f"change {count}", partial(approve, plugin="agenda", action="propose_change", input=change))
        return figures


async def web_lists(todos: int) -> Figures:
    """A third of the todos have no date, a quarter have a note with a link, and half are on one list."""
    async with running("sayso") as bot:
        await bot.link(1)
        add_todos(bot, todos)
        bot.stores.query("""
            INSERT INTO lists (person_id, name, key) SELECT id, 'Work', 'work' FROM people;
            UPDATE tasks SET date = CASE WHEN mod(number, 3) > 0 THEN date END,
                note = CASE WHEN mod(number, 4) = 0 THEN 'See https://example.com/' || number END,
                list_id = (SELECT id FROM lists WHERE person_id = assignee_id AND mod(number, 2) = 0);
            ANALYZE
        """)
        paths = {"overview": "/chat/updates", "one list": "/todos?list=Work", "search": "/todos?words=errand"}
        async with Browser.signed_in(bot, 1) as [browser]:
            return {f"web {name}, p50 ms": await fetched(browser, path) for name, path in paths.items()}


async def fetched(browser: Browser, path: str) -> float:
    times = []
    for _ in range(30):
        started = time.perf_counter()
        async with browser.http.get(path) as response:
            async for chunk in response.content.iter_any():
                if chunk.endswith(b"\n"):  # A stream's first update ends so, as a whole response does.
                    break
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


async def rings(people: int) -> Figures:
    """Everybody has a daily reminder for the same moment. Sends are paced, and some people keep talking."""
    async with running("sayso", SAYSO_TELEGRAM_SENDS_PER_SECOND="30", SAYSO_TIMEZONE="UTC") as bot:
        users = await bot.link(people)
        add_todos(bot, 1, "'00:00'::time", "'FREQ=DAILY'")
        bot.stores.query("UPDATE tasks SET date = current_date")

        async def count(query: str) -> float:
            return (await asyncio.to_thread(bot.stores.query, query))[0][0]

        while await count("SELECT count(*) FROM digests WHERE day IS NULL"):
            await asyncio.sleep(0.2)
        bot.stores.query(
            "INSERT INTO alarms SELECT id, assignee_id, date, NULL, NULL, now() + interval '2 s' FROM tasks"
        )
        due, delays = (await count("SELECT min(due_at) FROM alarms")).isoformat(), []
        await asyncio.sleep(1.5)
        for user in users[-20:]:
            delays.append((await journey(bot, user))[0])
            await asyncio.sleep(0.3)
        async with asyncio.timeout(60):
            while await count("SELECT count(*) FROM outbox WHERE unasked") < people:
                await asyncio.sleep(0.5)
        seconds = "SELECT extract(epoch FROM {}(created_at) - '{}')::float FROM outbox WHERE unasked"
        return {
            "first ring queued after, s": await count(seconds.format("min", due)),
            "last ring queued after, s": await count(seconds.format("max", due)),
            "a live preview meanwhile, p50 ms": 1000 * statistics.median(delays),
            "a live preview meanwhile, worst ms": 1000 * max(delays),
        }


def main() -> None:
    print_table({f"{size} todos": uvloop.run(lists(size)) for size in (100, 10_000)})
    print_table({"batches": uvloop.run(batches())})
    print_table({f"{size} todos": uvloop.run(web_lists(size)) for size in (100, 10_000)})
    print_table({f"{size} due": uvloop.run(rings(size)) for size in (100, 10_000)})


if __name__ == "__main__":
    main()
