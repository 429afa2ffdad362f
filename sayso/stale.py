"""The events that a plugin can name in `stale_on`. After one of them, Approve on an older preview runs nothing."""

from typing import Literal

StaleEvent = Literal["settings", "account", "timezone", "success"]
Staleness = StaleEvent | Literal["running"]
"""The reason why a preview is stale. "running" is a success that may be about to happen."""

REASONS: dict[Staleness, str] = {
    "settings": "An admin has changed that plugin's setup since that preview, so nothing ran.",
    "account": "Your account for that plugin has changed since that preview, so nothing ran.",
    "timezone": "Your time zone has changed since that preview, so nothing ran.",
    "success": "That plugin has run something else for you since that preview, so this did not run.",
    "running": "That plugin is still running something else for you, so this did not run. Wait for that result.",
}
