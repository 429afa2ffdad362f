"""Lists the tools of a plugin's MCP servers when it is built, and makes a proposal of each."""

import itertools
import os
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sayso.manifest import ActionManifest, Manifest, McpServer
from sayso.text import shorten
from sayso_cli.kit.mcp_listing import read_listing
from sayso_shared.errors import PlainError
from sayso_shared.people.permissions import to_use
from sayso_shared.plugin_host.adapters.mcp_servers import LONGEST_INSTRUCTIONS, server_faults, tool_methods
from sayso_shared.plugin_host.mcp.requests import Listing
from sayso_shared.plugin_host.mcp.schemas import LONGEST_DESCRIPTION, CannotFreeze, freeze_schema
from sayso_shared.text import storable

MOST_TOOLS = 100
INSTRUCTIONS = "Each action is a tool of another program. Give only the fields that the person's request calls for."


def freeze_tools(
    manifest: Manifest, secrets: Mapping[str, str] | None = None, excepted: Collection[str] = ()
) -> Manifest:
    """Return the manifest with an action for each allowed tool, as its server describes it now.

    A server that lists its tools only for a secret gets it from `secrets`, or else from SAYSO_MCP_<SETTING>. The
    `excepted` tools are left out. So is one that cannot be used, which is named on stderr. Any failure is a PlainError.
    """
    if not manifest.mcp_servers:
        return manifest
    if fault := next(server_faults(manifest), None):
        raise PlainError(f"The plugin {manifest.id!r} cannot be built: {fault}.")
    actions = [action for action in manifest.actions if not action.server]
    servers = []
    for server in manifest.mcp_servers:
        secret = (secrets or {}).get(server.secret) or os.environ.get(f"SAYSO_MCP_{server.secret.upper()}", "")
        listing = read_listing(server, _name_of(manifest.id, server), secret)
        allowed = _allowed_tools(manifest.id, server, listing, excepted)
        servers.append(_as_listed(server, listing, allowed))
        for tool, (description, schema) in allowed.items():
            name = _action_name(tool, [action.name for action in actions])
            actions.append(_action(manifest.id, server, name, tool, description, schema))
    return replace(manifest, actions=actions, mcp_servers=servers, instructions=manifest.instructions or INSTRUCTIONS)


def _name_of(id: str, server: McpServer) -> str:
    return f"The MCP server {id}::{server.name}"


def _allowed_tools(id: str, server: McpServer, listing: Listing, excepted: Collection[str]) -> dict[str, Any]:
    """Return the description and the frozen schema of each tool that is allowed and can be used."""
    its_name, tools = _name_of(id, server), listing.tools
    if unknown := [
        tool for tool in (*server.tools, *excepted, *server.timeouts, *server.no_approval) if tool not in tools
    ]:
        raise PlainError(f"{its_name} has no tool {unknown[0]!r}. It has {sorted(tools)}.")
    allowed = {}
    for tool in sorted({*(server.tools or tools)} - {*excepted}):
        try:
            allowed[tool] = tools[tool].description, freeze_schema(tools[tool].schema)
        except CannotFreeze as reason:
            if server.tools:  # It was asked for by name.
                raise PlainError(
                    f"{its_name} has a tool {tool!r}, but it cannot be used: its input {reason}."
                ) from None
            print(f"Skipped the tool {tool!r} of {id}::{server.name}: its input {reason}.", file=sys.stderr)
    if not 0 < len(allowed) <= MOST_TOOLS:
        raise PlainError(
            f"{its_name} has {len(allowed)} tools that are allowed and can be used; allow from 1 to {MOST_TOOLS}."
        )
    if left_out := [tool for tool in server.no_approval if tool not in allowed]:
        raise PlainError(f"{its_name} cannot run {left_out[0]!r} with no approval, since that tool is left out.")
    return allowed


def _as_listed(server: McpServer, listing: Listing, allowed: Collection[str]) -> McpServer:
    """Return the server with what it says of itself. By the protocol, a tool is open to the world unless it says no."""
    hints = {tool: listing.tools[tool].annotations for tool in allowed}
    reads = [tool for tool, said in hints.items() if said.get("readOnlyHint") and said.get("openWorldHint") is False]
    instructions = shorten(storable(listing.instructions), LONGEST_INSTRUCTIONS)
    return replace(server, instructions=instructions, said_to_read=reads)


def _action(id: str, server: McpServer, name: str, tool: str, description: str, schema: Any) -> ActionManifest:
    return ActionManifest(
        name=name,
        description=shorten(storable(description), LONGEST_DESCRIPTION) or f"Call {name}.",
        effect="proposal",
        permission=to_use(id),
        schema=schema,
        methods=tool_methods(server, tool),
        requires=server.requires,
        success="Done",
        operation="update",
        destination=f"{id}::{server.name}",
        recovery="operator_reconciliation_only",
        server=server.name,
        tool=tool,
    )


def _action_name(tool: str, taken: Collection[str]) -> str:
    """Return a valid action name that is made from a tool's name, and is not taken."""
    words = re.findall("[a-z0-9]+", re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", tool).lower())
    stem = "_".join(words if words and words[0][0].isalpha() else ["tool", *words])
    names = itertools.chain([stem[:32]], (f"{stem[:28]}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
