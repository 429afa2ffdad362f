"""Programs outside Sayso: agents that ask it for actions, and MCP servers whose tools it calls."""

import aiohttp
from mcp import Client, StdioServerParameters

from benchmarks.agents import Agent
from benchmarks.features.person import Person
from benchmarks.features.timing import ROUNDS, Stopwatch
from benchmarks.rig.journeys import errand


async def agents(watch: Stopwatch, owner: Person, token: str) -> None:
    bot = owner.bot
    async with aiohttp.ClientSession() as http:
        agent = Agent(bot, http, owner.user, token)

        async def read() -> None:
            reply = await agent.call("POST", "/requests", {"plugin": "agenda", "action": "list", "input": {}})
            assert reply["state"] == "succeeded", reply

        async def approve() -> None:
            await bot.world.deliver(bot.world.tap(owner.user, agent.preview, "Approve"))
            await agent.wait()

        await watch.repeat("Outside agents: list its actions", agent.call, "GET", "/actions")
        await watch.repeat("Outside agents: read", read)
        for _ in range(ROUNDS):
            await watch.time("Outside agents: write, to preview", agent.ask())
            await watch.time("Outside agents: write, Approve to result", approve())

    env = {"SAYSO_AGENT_URL": bot.url, "SAYSO_AGENT_TOKEN": token}
    async with Client(StdioServerParameters(command=bot.program[0], args=["mcp"], env=env)) as client:
        for _ in range(ROUNDS):
            result = await watch.time("Outside agents: read through sayso mcp", client.call_tool("agenda__list", {}))
            assert not result.is_error, result


async def mcp_tools(watch: Stopwatch, person: Person) -> None:
    await person.say("/new", "conversation")  # A read needs a tap after anything from another plugin.
    for _ in range(ROUNDS):
        answer = await watch.time("MCP tools: read", person.ask_for("echo", "read", {"text": (text := errand())}, text))
        assert not answer.button("Approve")
    for _ in range(ROUNDS):
        preview = await watch.time("MCP tools: write, to preview", person.ask_for("echo", "write", {"text": errand()}))
        await watch.time("MCP tools: write, to result", person.tap(preview, "Approve", "Stored"))
