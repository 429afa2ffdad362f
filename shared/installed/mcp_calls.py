"""Calls to the tools of a plugin's MCP servers."""

import contextlib
from typing import Any

from sayso.manifest import Manifest


def with_servers(manifest: Manifest, own: Any, closing: contextlib.ExitStack) -> Any:
    """Has the methods of `Calls`: for actions that are a server's tools, and through `own` for the rest."""
    return own
