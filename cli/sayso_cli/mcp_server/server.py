"""The server's two handlers, which list an agent's tools and call one.

A call that is cancelled leaves its request open. Clients cancel when they time out, and then send the call again.
"""

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import anyio
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.types import INTERNAL_ERROR, CallToolRequestParams, CallToolResult, ListToolsResult

from sayso_cli.mcp_server.api import RETRY_SECONDS, AgentApi, AgentRequest, ApiRefusal, ApiRefused
from sayso_cli.mcp_server.results import report_refusal, report_request
from sayso_cli.mcp_server.tools import WAIT, WITHDRAW, describe_tool, name_tool, split_reason

LISTING_SECONDS = 5
INSTRUCTIONS = (
    "These tools act through Sayso. A read answers at once. For any other, a person sees the exact call, and Sayso "
    "carries it out once if they approve. While a reply's state is pending or executing, call wait_for_request."
)
UNREACHABLE = "Sayso did not answer in time. Check that it is running, and that SAYSO_AGENT_URL is its address."

Context = ServerRequestContext[Any]


def build_server(api_for: Callable[[Context], AgentApi], wait: float) -> Server[Any]:
    """Return a server that acts as the agent that `api_for` gives, and whose calls last `wait` seconds at most."""

    async def list_tools(context: Context, _params: object) -> ListToolsResult:
        try:
            with anyio.fail_after(LISTING_SECONDS):
                actions = await api_for(context).list_actions()
        except TimeoutError:
            raise MCPError(INTERNAL_ERROR, f"{UNREACHABLE} Then connect again.") from None
        except ApiRefused as refused:
            raise MCPError(INTERNAL_ERROR, refused.refusal.message) from None
        return ListToolsResult(tools=[*map(describe_tool, actions), WAIT, WITHDRAW])

    async def call_tool(context: Context, params: CallToolRequestParams) -> CallToolResult:
        try:
            return await _call(api_for(context), params.name, params.arguments or {}, wait)
        except ApiRefused as refused:
            return report_refusal(refused.refusal)

    return Server(
        "sayso",
        version=version("sayso"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda _name: None,  # Otherwise the SDK lists the tools before each call.
    )


async def _call(api: AgentApi, name: str, arguments: dict[str, Any], wait: float) -> CallToolResult:
    """Return the request once it is settled, or as it was last seen when the time is up."""
    request = None
    with anyio.move_on_after(wait):
        if name == WITHDRAW.name:
            return report_request(await api.withdraw(_read_id(arguments)), wanted="withdrawn")
        request = await (api.fetch(_read_id(arguments)) if name == WAIT.name else _submit(api, name, arguments))
        may_change = request.is_open or request.state == "declined"  # The person may be writing their reason.
        while may_change:
            earliest_retry = anyio.current_time() + RETRY_SECONDS
            latest = await api.fetch(request.id, wait=True)
            request = latest.model_copy(update={"replayed": request.replayed})
            if may_change := request.is_open:
                await anyio.sleep_until(earliest_retry)
    if request is None:
        advice = "The call may have arrived. Send exactly the same one again, and a write is not made twice."
        return report_refusal(ApiRefusal(error="unreachable", message=f"{UNREACHABLE} {advice}"))
    return report_request(request)


async def _submit(api: AgentApi, name: str, arguments: dict[str, Any]) -> AgentRequest:
    for action in await api.list_actions():
        if name_tool(action) == name:
            return await api.submit(action, *split_reason(action, arguments))
    raise ApiRefused("not_allowed", "This agent has no tool of that name. List the tools again.")


def _read_id(arguments: dict[str, Any]) -> str:
    """Return the id that a call names. It goes into a path, so it may hold nothing that could lead elsewhere."""
    id = arguments.get("id")
    if not (isinstance(id, str) and re.fullmatch("[0-9A-Za-z_-]{1,64}", id)):
        raise ApiRefused("invalid_input", "Give the id of a request, as an earlier reply had it.", "id")
    return id
