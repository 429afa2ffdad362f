"""Calls an MCP tool once, for a write or a read, and decides what each kind of failure means."""

from sayso.calls import Fields
from sayso.errors import NoReply, Refused, Unreachable
from sayso.manifest import ActionManifest, McpServer
from sayso_shared.logs import log
from sayso_shared.plugin_host.mcp.errors import ToolFailed, ToolRefused
from sayso_shared.plugin_host.mcp.requests import CallTool, CheckTool, McpConnection, Report
from sayso_shared.plugin_host.mcp.warm import CheckFailed, WarmServers
from sayso_shared.text import storable

TOOL_SECONDS = 14
"""The time allowed for a tool that its server's `timeouts` does not name."""
UNREACHED = "I could not reach that tool's server{status}. An admin needs to look at it."
TOO_SLOW = "That tool's server took too long to start, so I did not call it. An admin needs to look at it."
CHANGED = "That tool has changed since it was reviewed, so I did not call it. An admin needs to review it again."
REFUSALS = {
    401: "That tool's server answered 401 (Unauthorized). Its token is missing, wrong or expired.",
    403: "That tool's server answered 403 (Forbidden). Its token may not allow this.",
}
UNSUPPORTED = "That tool's server does not know this call. An admin needs to look at it."


def call_tool(
    servers: WarmServers,
    server: McpServer,
    secret: str,
    person_id: int,
    tool: ActionManifest,
    fields: Fields,
    *,
    is_verbatim: bool = False,
) -> str:
    """Return the text of the tool's result.

    Raises Refused if nothing can have changed, as with any failure of a read. Any other error leaves that unknown.
    """
    seconds = server.timeouts.get(tool.tool, TOOL_SECONDS)
    check, call = CheckTool(tool.tool, tool.schema), CallTool(tool.tool, fields, seconds, is_verbatim)
    owner = (server.name, person_id) if person_id else None
    try:
        report = servers.call(owner, McpConnection.to(server, secret), check, call)
    except CheckFailed as failed:
        _log(tool, "check", failed.report)
        raise _why_not_sent(failed.report) from None
    if report.outcome == "done":
        return storable(report.text)
    _log(tool, "call", report)
    raise _why_failed(report, seconds, is_read=tool.is_read_tool)


def _why_not_sent(report: Report) -> Refused:
    match report.outcome:
        case "changed":
            return Refused(CHANGED)
        case "refused":
            return _refusal(report)
        case "late":
            return Unreachable(TOO_SLOW)
        case _:
            return Unreachable(UNREACHED.format(status=f", which answered {report.status}" if report.status else ""))


def _why_failed(report: Report, seconds: int, *, is_read: bool) -> Exception:
    match report.outcome:
        case "refused":
            return _refusal(report)
        case "error":
            words = storable(f"HTTP {report.status} {report.text}".strip() if report.status else report.text)
            return ToolRefused("That tool reported an error.").quoting(words) if is_read else ToolFailed(words)
        case "late":
            return ToolRefused(f"That tool did not answer within {seconds} seconds.") if is_read else TimeoutError()
        case _:
            return ToolRefused("That tool's server gave no answer that I could read.") if is_read else NoReply()


def _refusal(report: Report) -> Refused:
    return ToolRefused(REFUSALS.get(report.status or 0, UNSUPPORTED)).quoting(storable(report.text))


def _log(tool: ActionManifest, step: str, report: Report) -> None:
    """Log a failure without the server's words, which may repeat the person's."""
    about = {"server": tool.destination, "action": tool.name, "step": step}
    log.warning("tool_failed", **about, cause=report.outcome, status=report.status)
