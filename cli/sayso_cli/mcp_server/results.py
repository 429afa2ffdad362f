"""What a tool returns: the API's own fields, and a note that tells a model what to do next."""

import json
from typing import Any

from mcp.types import CallToolResult, TextContent

from sayso_cli.mcp_server.api import AgentRequest, Refusal

_KEEP_WAITING = "Call wait_for_request with this id, and do not ask again."
NOTES = {
    "pending": f"It has not been approved yet, and nothing has been done. {_KEEP_WAITING}",
    "executing": f"It was approved, and Sayso is carrying it out. {_KEEP_WAITING}",
    "succeeded": "Sayso has done it.",
    "declined": "It was declined, and nothing was done. Do not try to do it in another way.",
    "expired": "Nobody decided in time, and nothing was done.",
    "withdrawn": "It was withdrawn, and nothing was done.",
    "failed_safe": "It failed, and nothing was changed.",
    "outcome_unknown": "It may or may not have happened. Do not ask again until the person has checked.",
}
REPLAYED = (
    "You have made this same call before, so this is that request and not a new one. "
    "The same call counts as new from two minutes after this one is settled."
)


def report_request(request: AgentRequest, *, wanted: str = "succeeded") -> CallToolResult:
    """Return the request's state. An open one is no error, or clients would send the call again."""
    notes = [REPLAYED if request.replayed else "", NOTES.get(request.state, "")]
    fields = request.model_dump() | {"note": " ".join(filter(None, notes))}
    is_on_its_way = request.is_open and wanted == "succeeded"
    return _result(fields, is_error=not (request.state == wanted or is_on_its_way))


def report_refusal(refusal: Refusal) -> CallToolResult:
    return _result(refusal.model_dump(exclude_none=True), is_error=True)


def _result(fields: dict[str, Any], *, is_error: bool) -> CallToolResult:
    text = json.dumps(fields, ensure_ascii=False)  # Many clients show a model only the text.
    return CallToolResult(content=[TextContent(text=text)], structured_content=fields, is_error=is_error)
