"""The permissions. The core owns them: a plugin can name one but not invent one."""

PERMISSIONS = ("todo:create:self",)
