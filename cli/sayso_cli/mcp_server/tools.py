"""The tools that an agent sees: one for each of its actions, and two for a request that it has made."""

import hashlib
from typing import Any

from mcp.types import Tool, ToolAnnotations

from sayso_cli.mcp_server.api import ApiRefused, OfferedAction

LONGEST_NAME = 64  # The protocol allows 128, but models' providers refuse more than this.
REASON, LONGEST_REASON = "sayso_reason", 500
_REASON_SCHEMA = {
    "type": "string",
    "maxLength": LONGEST_REASON,
    "description": "Why you ask, in a sentence for the person.",
}
_ID_SCHEMA = {
    "type": "object",
    "properties": {"id": {"type": "string", "description": "The request's id, from an earlier reply."}},
    "required": ["id"],
}

WAIT = Tool(
    name="wait_for_request",
    description="Wait for a request that is still pending or executing, and return its state and any result. "
    "If it is still open when this returns, call this again.",
    input_schema=_ID_SCHEMA,
    annotations=ToolAnnotations(read_only_hint=True),
)
WITHDRAW = Tool(
    name="withdraw_request",
    description="Take back a request that the person has not decided yet, and return its state.",
    input_schema=_ID_SCHEMA,
    annotations=ToolAnnotations(destructive_hint=False, idempotent_hint=True),
)


def name_tool(action: OfferedAction) -> str:
    """Return PLUGIN__ACTION. A name that is too long, or that another action could have too, ends in a hash."""
    name = f"{action.plugin}__{action.action}"
    if len(name) <= LONGEST_NAME and name.partition("__")[0] == action.plugin:
        return name
    ending = hashlib.sha256(f"{action.plugin}.{action.action}".encode()).hexdigest()[:8]
    return f"{name[: LONGEST_NAME - len(ending) - 1]}-{ending}"  # No plain name has a hyphen.


def describe_tool(action: OfferedAction) -> Tool:
    is_read = action.effect == "read"
    schema: dict[str, Any] = action.input_schema | {"type": "object"}
    if not is_read:
        schema["properties"] = {REASON: _REASON_SCHEMA} | schema.get("properties", {})
    return Tool(
        name=name_tool(action),
        description=action.description if is_read else f"{action.description}\n\nThe person must approve this first.",
        input_schema=schema,
        annotations=ToolAnnotations(read_only_hint=is_read),
    )


def split_reason(action: OfferedAction, arguments: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """Return the action's input, and the agent's reason. An action that has a field of that name keeps it."""
    if REASON in action.input_schema.get("properties", {}):
        return arguments, ""
    input = dict(arguments)
    reason = input.pop(REASON, None) or ""
    if not isinstance(reason, str) or len(reason) > LONGEST_REASON:  # The API would name it `reason`, its own word.
        raise ApiRefused("invalid_input", f"{REASON} must be a text of at most {LONGEST_REASON} characters.", REASON)
    return input, reason
