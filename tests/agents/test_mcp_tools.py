"""The tools of `sayso mcp`, and what it does when the API is away or is something else."""

import anyio
import httpx2
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mcp import Client, MCPError

from sayso_cli.commands.mcp_server import mcp
from sayso_cli.mcp_server import api
from sayso_cli.mcp_server.api import AgentApi, ApiRefused, OfferedAction
from sayso_cli.mcp_server.server import build_server
from sayso_cli.mcp_server.tools import describe_tool, name_tool, split_reason
from sayso_shared.errors import PlainError

NAMES = st.builds(str.__add__, st.sampled_from(["a", "a" * 29]), st.text("a_", max_size=3))


def action(plugin="files", name="write", **properties):
    schema = {"type": "object", "properties": properties}
    return OfferedAction(plugin=plugin, action=name, description="Write.", effect="write", input_schema=schema)


def through(responses, use, wait=30):
    """Return what `use` makes of a client, while the API gives these responses in turn and then hangs."""

    async def respond(_request):
        if not responses:
            await anyio.sleep_forever()
        if isinstance(response := responses.pop(0), Exception):
            raise response
        return response

    async def run():
        http = httpx2.AsyncClient(base_url="http://sayso.test", transport=httpx2.MockTransport(respond))
        async with Client(build_server(lambda _: AgentApi(http, "token"), wait)) as client:
            return await use(client)

    return anyio.run(run)


@given(st.sets(st.tuples(NAMES, NAMES), min_size=2))
@example({("a__a", "a"), ("a", "a__a"), ("a" * 32, "a" * 32), ("a" * 32, "a" * 31)})
def test_each_action_has_a_name_of_its_own_that_clients_accept(pairs):
    names = {name_tool(action(*pair)) for pair in pairs}
    assert len(names) == len(pairs)
    assert max(map(len, names)) <= 64


def test_the_reason_is_kept_apart_from_the_input_unless_the_action_has_such_a_field():
    arguments = {"reason": "its own", "sayso_reason": "why"}
    assert split_reason(action(reason={}), arguments) == ({"reason": "its own"}, "why")
    owning = action(sayso_reason={"type": "integer"})
    assert split_reason(owning, arguments) == (arguments, "")
    assert describe_tool(owning).input_schema == owning.input_schema
    with pytest.raises(ApiRefused) as raised:
        split_reason(action(), {"sayso_reason": "x" * 501})
    assert raised.value.refusal.field == "sayso_reason"


def test_an_outage_is_waited_out_and_the_id_outlasts_it(monkeypatch):
    monkeypatch.setattr(api, "RETRY_SECONDS", 0)

    async def use(client):
        await client.list_tools()
        return await client.call_tool("files__write", {})

    listing = httpx2.Response(200, json={"actions": [action().model_dump()]})
    responses = [
        listing,
        httpx2.ConnectError(""),
        listing,
        httpx2.ReadError(""),
        httpx2.Response(502, text="Bad Gateway"),
        httpx2.Response(200, json={"id": "r1", "state": "pending", "replayed": True}),
    ]
    result = through(responses, use, wait=0.5)
    assert not result.is_error
    assert result.structured_content.items() >= {"id": "r1", "state": "pending", "replayed": True}.items()
    assert "wait_for_request" in result.content[0].text


def test_a_wait_on_a_declined_request_gets_the_reason_that_is_being_written():
    declined = {"id": "r1", "state": "declined"}

    async def use(client):
        return await client.call_tool("wait_for_request", {"id": "r1"})

    responses = [httpx2.Response(200, json=body) for body in (declined, declined | {"reason": "Wrong folder"})]
    assert through(responses, use).structured_content["reason"] == "Wrong folder"


def test_what_cannot_be_done_is_said_in_words():
    async def use(client):
        with pytest.raises(MCPError, match="SAYSO_AGENT_URL"):
            await client.list_tools()
        results = [await client.call_tool("wait_for_request", {"id": id}) for id in ["../actions", *["r1"] * 5]]
        assert all(result.is_error for result in results)
        return [result.structured_content for result in results]

    responses = [
        httpx2.Response(200, text="<html>"),
        httpx2.Response(503, json={"error": "paused", "message": "Paused."}),
        httpx2.Response(503, json={"error": "try_later", "message": "The plugin is busy."}),
        httpx2.Response(429, json={"error": "too_many", "message": "Too many."}, headers={"Retry-After": "7"}),
        httpx2.ConnectError("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed"),
    ]
    bad_id, paused, busy, limited, untrusted, silent = through(responses, use, wait=0.2)
    assert "SSL_CERT_FILE" in untrusted["message"]
    assert (bad_id["field"], paused["error"], silent["error"]) == ("id", "paused", "unreachable")
    assert busy["message"] == "The plugin is busy."
    assert limited["message"] == "Too many. Wait 7 seconds before you try again."


@pytest.mark.parametrize("url", ["localhost:8480", "http://", "http://ann:secret@localhost", "http://localhost:99999"])
def test_a_bad_address_is_named_and_not_quoted(url, monkeypatch):
    monkeypatch.setenv("SAYSO_AGENT_URL", url)
    with pytest.raises(PlainError, match=r"^Set SAYSO_AGENT_URL to Sayso's address, such as http://127.0.0.1:8480.$"):
        mcp()
