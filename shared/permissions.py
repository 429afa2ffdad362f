"""The permissions. The core owns them: a plugin can name one but not invent one."""

PERMISSIONS = (
    "todo:create:self",
    "todo:read:self",
    "todo:update:self",
    "reminder:create:self",
    "typefully:create-saved-draft",
)
# For each host service that reaches a person's todos, the permissions of which they need one.
NEEDED_FOR = {
    "OwnTodos": ("todo:create:self",),
    "OwnReminders": ("reminder:create:self",),
    "TodoReader": ("todo:read:self", "todo:update:self"),
    "TodoEditor": ("todo:update:self",),
}


def to_use(plugin_id: str) -> str:
    """An installed plugin's own permission."""
    return f"plugin:{plugin_id}:use"
