"""What an action needs of a person's account, in Sayso and in `sayso.testing` alike. Plugins do not use this module."""

from collections.abc import Collection, Mapping
from typing import Any

from sayso.manifest import ActionManifest, Manifest

ACCOUNT_CHANGED = "Your account has changed since that preview, so I did not go ahead."


def account_fields(manifest: Manifest) -> dict[str, dict[str, Any]]:
    """Return the schema of each setting and secret that a person gives for themselves, by name."""
    return dict((manifest.account_schema or {}).get("properties", {}))


def uses_account(manifest: Manifest, action: ActionManifest) -> bool:
    """Return whether the action reads or writes the person's account, or has one of its secrets sent."""
    return bool(
        manifest.account_schema
        and (_asks_for(action, "Account") or _asks_for(action, "AccountEditor") or _sent_secrets(manifest, action))
    )


def find_lacking(manifest: Manifest, action: ActionManifest, given: Collection[str]) -> list[str]:
    """Return the names of what the person must still give before the action can run."""
    required = (manifest.account_schema or {}).get("required", []) if _asks_for(action, "Account") else []
    needed = {*required, *_sent_secrets(manifest, action)}
    return [name for name in account_fields(manifest) if name in needed and name not in given]


def without_secrets(schema: Mapping[str, Any] | None, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings or an account as a plugin is given them, with every secret blank."""
    fields = (schema or {}).get("properties", {})
    return {**values, **{name: "" for name, field in fields.items() if field.get("writeOnly")}}


def _asks_for(action: ActionManifest, name: str) -> bool:
    return any(name in asked for asked in action.methods.values())


def _sent_secrets(manifest: Manifest, action: ActionManifest) -> set[str]:
    sent = {server.secret for server in manifest.mcp_servers if server.name == action.server}
    if _asks_for(action, "Http"):
        sent |= {api.secret for api in manifest.apis}
    return sent & account_fields(manifest).keys()
