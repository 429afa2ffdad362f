"""Tells an admin, in plain words, why an attempt did not simply succeed."""

from collections.abc import Mapping

REASONS = {
    "refused": "The plugin, its service or a guard refused it.",
    "unreachable": "The service could not be reached.",
    "busy": "The service or the plugin was too busy to take it.",
    "tool_error": "The tool reported an error, which the person was shown. It may have done part of its work.",
    "no_response": "The request was sent, and no response came.",
    "timed_out": "The action ran out of time.",
    "plugin_error": "The plugin failed after it may have acted.",
    "interrupted": "A try was cut short after it may have acted, and it was not safe to repeat.",
    "kept_failing": "Every try ended in an unexpected error or was cut short. The executor's log has the attempt's id.",
    "not_allowed": "The person was disabled or unlinked, or lost the permission, before it ran.",
    "changed": "The plugin, its settings or Sayso changed after the preview was shown.",
    "conflict": "The todo changed after the preview was shown.",
    "not_theirs": "Only whoever added the item, or the creator of its list, may do that.",
    "other_clock": "The repeat would have rung in another time zone than the preview named.",
    "list_changed": "The list was shared, renamed or left after the preview was shown.",
    "not_announced": "The plugin wrote to a shared list, and its preview had not said who would see that.",
    "collision": "Another todo is stored under the same id.",
    "not_approved": "The plugin tried to make another change than the approved one.",
    "too_many_requests": "The person already had as many open requests as one sender may.",
    "too_many_files": "The plugin already kept as many files for that person as it may.",
    "list_gone": "The list that was to be joined or left had been deleted.",
    "already_done": "The item of a shared list had already been ticked.",
    "no_receiver": "The person who was to be asked had been disabled.",
    "restored": "It was unfinished in the backup that was restored.",
    "happened": "An admin found that it happened.",
    "did_not_happen": "An admin found that it did not happen.",
}
HINTS = dict.fromkeys(["401", "403"], " Check the plugin's key or token.")


def explain(receipt: Mapping[str, str] | None) -> str | None:
    """Return the reason that an attempt's receipt stands for, or None if it gives none."""
    receipt = receipt or {}
    reason = REASONS.get(receipt.get("code") or receipt.get("finding", ""))
    if reason and (status := receipt.get("status")):
        return f"{reason} The service responded with HTTP {status}.{HINTS.get(status, '')}"
    return reason
