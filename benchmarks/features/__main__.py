"""Sets a team up, and takes it through each feature."""

import argparse
import asyncio
import sys
from pathlib import Path

import uvloop

from benchmarks.agents import add_agents
from benchmarks.features import alone, command_line, outside, together, web
from benchmarks.features.person import Person
from benchmarks.features.timing import Stopwatch, print_markdown
from benchmarks.rig.bots import Sayso, running
from benchmarks.rig.browser import Browser
from benchmarks.todos import add_todos

HERE = Path(__file__).parent
# How many people there are, and how many todos each has.
SIZES = {"small": (10, 30), "large": (1000, 200)}


async def add_plugins(bot: Sayso) -> None:
    """Install a plugin with a command, an MCP server, and another for which each person has an account."""
    await bot.cli("plugin", "new", "followup")
    archive = (await bot.cli("plugin", "build", "followup")).splitlines()[-1]
    server = ["--", sys.executable, str(HERE / "echo_server.py")]
    await asyncio.gather(
        review_and_accept(bot, "install", archive),
        review_and_accept(bot, "add-mcp", "echo", "--no-approval", "read", *server),
        review_and_accept(bot, "add-mcp", "own", "--own-secret", "--secret-variable", "KEY", *server),
    )


async def review_and_accept(bot: Sayso, command: str, *arguments: str) -> None:
    # Without a token, the command prints its review, which ends with one, and fails.
    review = await bot.cli("plugin", command, "--everybody", *arguments, may_fail=True)
    await bot.cli("plugin", command, "--everybody", "--token", review.split()[-1], *arguments)


async def set_up(bot: Sayso, people: int, todos_each: int) -> tuple[list[Person], str]:
    """Return the people, and the token of the first one's agent."""
    users = await bot.link(people)
    ann, ben, *_ = team = [Person(bot, user) for user in users]
    token, *_ = add_agents(bot, users)
    await asyncio.gather(add_plugins(bot), asyncio.to_thread(add_todos, bot, todos_each))
    await ann.tap(await together.offer_todo(ann, ben.name), "Approve", "Accept", ben)
    for name in ("history", "team"):
        await asyncio.to_thread(bot.stores.query, (HERE / f"{name}.sql").read_text())
    return team, token


async def with_a_model(watch: Stopwatch, team: list[Person], token: str) -> None:
    ann, ben, *others = team
    for feature in (alone.commands, alone.one_todo, alone.many_todos, alone.searches, alone.several_steps):
        await feature(watch, ann)
    await together.hand_overs(watch, ann, ben)
    await together.second_approvals(watch, ann, ben)
    await outside.agents(watch, ann, token)
    await outside.mcp_tools(watch, ann)
    async with Browser.signed_in(ann.bot, most=1) as [admin]:
        await together.shared_lists(watch, ann, admin, others[-5:])
        await together.hand_overs_on_the_web(watch, ann, admin)
        await web.chat(watch, admin)
        await web.todo_list(watch, admin)
        await web.pages(watch, admin, ann)


async def restart_with_no_key(bot: Sayso) -> None:
    bot.kill()
    bot.env = {name: value for name, value in bot.env.items() if not name.startswith("SAYSO_MODEL_")}
    await bot.start()


async def measure(people: int, todos_each: int) -> tuple[Stopwatch, dict[str, float]]:
    """Return the times, and each command's megabytes."""
    watch = Stopwatch()
    async with running("sayso", SAYSO_INSTALLED_PLUGINS="true") as bot:
        team, token = await set_up(bot, people, todos_each)
        await with_a_model(watch, team, token)
        await restart_with_no_key(bot)
        await alone.with_no_key(watch, team[0])
        megabytes = await command_line.commands(watch, bot, people * todos_each)
        await command_line.retention(watch, bot)
    return watch, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--steps", action="store_true", help="print a row for each step")
    options = parser.parse_args()
    watches = {}
    for people, todos_each in map(SIZES.get, options.sizes):
        watches[f"{people:,} people, {people * todos_each:,} todos"], megabytes = uvloop.run(
            measure(people, todos_each)
        )
    print_markdown(watches, by_step=options.steps)
    encoder = megabytes.pop("understand")
    print(f"\n`sayso understand` used {encoder:.0f} MB, and no other command over {max(megabytes.values()):.0f} MB.")


if __name__ == "__main__":
    main()
