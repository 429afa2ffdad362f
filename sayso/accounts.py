"""What an action needs of a person's account, in Sayso and in `sayso.testing` alike. Plugins do not use this module."""

from collections.abc import Collection, Mapping
from typing import Any

from sayso.manifest import ActionManifest, Manifest

ACCOUNT_CHANGED = "Your account has changed since that preview, so I did not go ahead."


def uses_account(manifest: Manifest, action: ActionManifest) -> bool:
    """Return whether the action reads or writes the person's account, or has one of its secrets sent."""
    return bool(
        manifest.account_schema and (action.access & {"Account", "AccountEditor"} or _sent_secrets(manifest, action))
    )


def find_lacking(manifest: Manifest, action: ActionManifest, given: Collection[str]) -> list[str]:
    """Return the names of what the person must still give before the action can run."""
    required = (manifest.account_schema or {}).get("required", []) if "Account" in action.access else []
    needed = {*required, *_sent_secrets(manifest, action)}
    return [name for name in manifest.account_fields if name in needed and name not in given]


def without_secrets(schema: Mapping[str, Any] | None, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings or an account as a plugin is given them, with every secret blank."""
    fields = (schema or {}).get("properties", {})
    return {**values, **{name: "" for name, field in fields.items() if field.get("writeOnly")}}


def _sent_secrets(manifest: Manifest, action: ActionManifest) -> set[str]:
    sent = {server.secret for server in manifest.mcp_servers if server.name == action.server}
    if "Http" in action.access:
        sent |= {api.secret for api in manifest.apis}
    return sent & manifest.account_fields.keys()
