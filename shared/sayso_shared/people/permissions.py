"""The permissions that a person can have. The core owns them: a plugin can name one but not invent one."""

from dataclasses import dataclass

PERMISSIONS = (
    "todo:create:self",
    "todo:read:self",
    "todo:update:self",
    "reminder:create:self",
    "typefully:create-saved-draft",
    "todo:hand-over",
    "list:share",
    "approval:give",
)
TO_ADD_TODO, TO_ADD_REMINDER = "todo:create:self", "reminder:create:self"
TO_ADD = {TO_ADD_TODO, TO_ADD_REMINDER}
"""The permissions that the items of a batch may need."""
TO_WRITE = TO_ADD | {"todo:update:self"}
# For each host service that reaches a person's todos, the permissions of which they need one.
NEEDED_FOR = {
    "OwnTodos": ("todo:create:self",),
    "OwnReminders": ("reminder:create:self",),
    "TodoReader": ("todo:read:self", "todo:update:self", "todo:hand-over", "list:share"),
    "TodoEditor": ("todo:update:self",),
}
ALSO_NEEDS = {("team", "propose_give"): "todo:update:self"}
"""The second permission of a built-in action that has one, by plugin and action."""


def to_use(plugin_id: str) -> str:
    """Return the name of an installed plugin's own permission."""
    return f"plugin:{plugin_id}:use"


@dataclass(frozen=True)
class Users:
    """The people who have a plugin's own permission, unless it is revoked. Admins are always among them."""

    everybody: bool = False
    ids: frozenset[int] = frozenset()

    def include(self, person_id: int | None, role: str) -> bool:
        """Return whether this person is one of the users.

        The view `proposal_authority` applies the same rule, at the approval and before the effect.
        """
        return self.everybody or role == "admin" or person_id in self.ids


ADMINS, EVERYBODY = Users(), Users(everybody=True)
