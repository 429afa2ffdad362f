"""Reads a proposal's baseline, by which `take_taps` tells whether its preview has gone stale."""

from typing import Any

from sqlalchemy import func, select

from sayso_runtime.drafts.plugin_caller import PluginCaller
from sayso_shared.plugin_host.contracts import Contract


def read_baseline(caller: PluginCaller, contract: Contract) -> dict[str, Any] | None:
    """Return a value for each event that the plugin names in `stale_on`, or None if it names none.

    Call this before the plugin prepares its preview, so that an event in between counts too.
    """
    manifest = contract.plugin.manifest
    if not manifest.stale_on:
        return None
    with caller.hosting.begin() as connection:
        present = connection.execute(select(func.current_baseline(manifest.id, caller.person_id))).scalar_one()
    present["timezone"] = caller.person.timezone  # The preview is drawn in the zone that the turn began with.
    return {event: present[event] for event in manifest.stale_on}
