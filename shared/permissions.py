"""The permissions. The core owns them: a plugin can name one but not invent one."""

PERMISSIONS = (
    "todo:create:self",
    "todo:read:self",
    "todo:update:self",
    "reminder:create:self",
    "typefully:create-saved-draft",
)
