"""What a tool returns: the API's own fields, and a note that tells a model what to do next."""

import json
from typing import Any

from mcp.types import CallToolResult, TextContent

from sayso_cli.mcp_server.api import AgentRequest, ApiRefusal

KEEP_WAITING = "Call wait_for_request with this id, and do not ask again."
REPLAYED = (
    "You have made this same call before, so this is that request, and it is not carried out again. "
    "Once it is settled, the same call counts as new after two minutes, or after you have asked for another write."
)


def report_request(request: AgentRequest, *, wanted: str = "succeeded") -> CallToolResult:
    """Return the request's state. An open one is no error, or clients would send the call again."""
    notes = [REPLAYED if request.replayed else "", KEEP_WAITING if request.is_open else ""]
    fields = request.model_dump()
    if note := " ".join(filter(None, notes)):
        fields["note"] = note
    is_on_its_way = request.is_open and wanted == "succeeded"
    return _result(fields, is_error=not (request.state == wanted or is_on_its_way))


def report_refusal(refusal: ApiRefusal) -> CallToolResult:
    return _result(refusal.model_dump(exclude_none=True), is_error=True)


def _result(fields: dict[str, Any], *, is_error: bool) -> CallToolResult:
    text = json.dumps(fields, ensure_ascii=False)  # Many clients show a model only the text.
    return CallToolResult(content=[TextContent(text=text)], structured_content=fields, is_error=is_error)
