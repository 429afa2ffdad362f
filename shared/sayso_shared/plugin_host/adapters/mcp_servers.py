"""The adapter for MCP servers. A build freezes each allowed tool as an action, which is registered like any other."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from sayso.manifest import Manifest, McpServer
from sayso_shared.plugin_host.checks import NAME
from sayso_shared.settings.values import LOOPBACK

LONGEST_INSTRUCTIONS = 2000
LONGEST_TIMEOUT = 40
"""The most seconds that a tool can be given. With its server's start, that still fits in an attempt's lease."""


def tool_methods(server: McpServer, tool: str) -> dict[str, list[str]]:
    """Return the methods of the action that is this tool. The host's own code is behind them all."""
    methods = {"preview": [], "execute": ["Secrets"]}
    return methods | {"answer": ["Secrets"]} if tool in server.no_approval else methods


def server_faults(manifest: Manifest) -> Iterator[str]:
    """Yield each fault in the plugin's MCP servers, and in the actions that are their tools."""
    servers = {server.name: server for server in manifest.mcp_servers}
    if len(servers) < len(manifest.mcp_servers):
        yield "two of its MCP servers have the same name"
    for name, server in servers.items():
        its = f"its MCP server {name!r}"
        if not NAME.fullmatch(name):
            yield f"{its} needs a name of up to 32 lowercase letters, digits or _, starting with a letter"
        if len(server.instructions) > LONGEST_INSTRUCTIONS:
            yield f"{its} may have at most {LONGEST_INSTRUCTIONS} characters of instructions"
        if bool(server.command) == bool(server.url):
            yield f"{its} needs either a command or a url"
        if server.url and not _is_private_in_transit(server.url):
            yield f"{its} needs a url that starts with https:// (or http:// on this machine) and holds no password"
        if server.command and server.secret and not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", server.secret_variable):
            yield f"{its} needs the name of an environment variable as its secret_variable"
        for tool, seconds in server.timeouts.items():
            if not 1 <= seconds <= LONGEST_TIMEOUT:
                yield f"{its} needs a timeout of 1 to {LONGEST_TIMEOUT} seconds for {tool!r}"
        admins_secret = "" if server.secret in manifest.account_fields else server.secret
        for setting in filter(None, (admins_secret, server.requires)):
            if setting not in manifest.settings_fields:
                yield f"{its} names the setting {setting!r}, which its Settings class does not have"
    for action in manifest.actions:
        # Anything else could get a tool called without approval, or twice.
        methods = tool_methods(servers[action.server], action.tool) if action.server in servers else None
        fixed = "proposal", methods, "operator_reconciliation_only", f"{manifest.id}::{action.server}"
        stated = action.effect, action.methods, action.recovery, action.destination
        if action.server and stated != fixed:
            yield f"its action {action.name} is not a tool of one of its MCP servers, as a build writes it"


def _is_private_in_transit(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    is_here = parts.scheme == "http" and parts.hostname in LOOPBACK
    return bool(parts.hostname) and "@" not in parts.netloc and (parts.scheme == "https" or is_here)
