"""An agent asks through `sayso mcp` with the official client, and Sayso calls another MCP server for it."""

import asyncio
import contextlib
import os
import re

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.installed_plugins.test_mcp import SERVER, add_mcp, calls, token_of
from tests.kit.commands import SAYSO, Command
from tests.kit.waiting import until

pytestmark = pytest.mark.slow

NOTE = {"text": "Buy milk", "colour": "green"}


@pytest.fixture
def http_url(sayso, tmp_path):
    """The address of a `sayso mcp --http`. The token in its environment must never be used."""
    log = tmp_path / "mcp.log"
    log.touch()
    env = os.environ | {"SAYSO_AGENT_URL": sayso.url, "SAYSO_AGENT_TOKEN": "unused"}
    server = Command(["mcp", "--http", "--port", "0"], env, log)
    try:
        yield until(lambda: re.search("http://.*/mcp", log.read_text()), explain=log.read_text)[0]
    finally:
        server.terminate()
        server.wait()
    assert "sayso_agent_" not in log.read_text()


@contextlib.asynccontextmanager
async def over_http(url, token, mode):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


def test_a_call_that_is_resent_across_a_crash_is_made_once(sayso, chat, http_url, tmp_path):
    adding = ["notes", "--user", chat.name, "--tool", "addNote"], ["--", *SERVER, tmp_path]
    add_mcp(sayso, *adding[0], "--token", token_of(add_mcp(sayso, *adding[0], *adding[1])), *adding[1])
    token, other_token = (
        sayso.cli("agent", "add", f"{name}-{chat.name}", "--for", chat.name, "--allow", allowed).split()[-1]
        for name, allowed in [("coder", "notes"), ("planner", "todo.propose_create")]
    )
    env = {"SAYSO_AGENT_URL": sayso.url, "SAYSO_AGENT_TOKEN": token}
    stdio = StdioServerParameters(command=SAYSO, args=["mcp"], env=env)

    def find_previews():
        return [message for message in chat.messages if "Buy milk" in message.text]

    async def converse():
        async with Client(stdio, mode="legacy") as old, over_http(http_url, token, "2026-07-28") as new:
            names = [tool.name for tool in (await new.list_tools()).tools]
            assert names == ["notes__add_note", "wait_for_request", "withdraw_request"]
            refused = await new.call_tool("notes__add_note", {"text": "Buy milk"})
            assert (refused.is_error, refused.structured_content["field"]) == (True, "colour")

            given_up = asyncio.create_task(old.call_tool("notes__add_note", NOTE | {"sayso_reason": "We are out."}))
            [preview] = await asyncio.to_thread(until, find_previews, explain=sayso.explain)
            assert "We are out." in preview.text
            given_up.cancel()
            for service in ("ingress", "runtime", "executor"):
                sayso.kill(service)
            resent = asyncio.gather(*(client.call_tool("notes__add_note", NOTE) for client in (old, new)))
            assert calls(tmp_path) == []
            await asyncio.to_thread(chat.tap, preview, "Approve")
            replies = [result.structured_content for result in await resent]
            assert replies[0] == replies[1]
            assert (replies[0]["state"], replies[0]["replayed"]) == ("succeeded", True)
            assert "Noted: Buy milk" in str(replies[0]["result"])

            handle = {"id": replies[0]["id"]}
            assert not (await new.call_tool("wait_for_request", handle)).is_error
            assert (await new.call_tool("withdraw_request", handle)).is_error
        async with over_http(http_url, other_token, "legacy") as other:
            assert (await other.call_tool("wait_for_request", handle)).structured_content["error"] == "not_found"
            assert (await other.call_tool("notes__add_note", NOTE)).structured_content["error"] == "not_allowed"

    asyncio.run(converse())
    assert [call["text"] for call in calls(tmp_path)] == ["Buy milk"]
    assert httpx2.post(http_url, json={}).status_code == 401
    from_a_page = {"Authorization": f"Bearer {token}", "Origin": "https://elsewhere.example"}
    for version in ("2025-11-25", "2026-07-28"):
        assert (
            httpx2.post(http_url, json={}, headers=from_a_page | {"MCP-Protocol-Version": version}).status_code == 403
        )
    sayso.wait_until_ready()
