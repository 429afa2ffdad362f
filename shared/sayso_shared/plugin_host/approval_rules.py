"""A rule that asks for a second approval, as the registry knows it."""

from collections.abc import Collection
from typing import NamedTuple


class ApprovalRule(NamedTuple):
    """What one rule covers. Who approves is left to Postgres, which knows who is active at each moment."""

    target: str
    """A plugin's id, alone or followed by a dot and an action."""
    permissions: list[str]
    """Any proposal that needs one of these is covered too."""
    revision: str

    def covers(self, plugin: str, action: str, permissions: Collection[str]) -> bool:
        """Return whether a proposal of this action is under the rule. At a tap, `rule_covers` in SQL decides."""
        return self.target in (plugin, f"{plugin}.{action}") or not set(permissions).isdisjoint(self.permissions)
