"""A plugin as plain data. This is all that the core knows of it."""

from dataclasses import dataclass
from typing import Any, Literal

API_VERSION = 1


@dataclass(frozen=True)
class ActionManifest:
    name: str
    description: str
    effect: Literal["read", "proposal"]
    permission: str
    schema: dict[str, Any]
    methods: dict[str, list[str]]
    """Each method that the action defines, with the access that it asks for."""
    hidden: bool = False
    command: str = ""
    trigger: str | None = None
    success: str = ""
    operation: str = "read"
    destination: str = ""
    recovery: str | None = None
    date_only: bool = False


@dataclass(frozen=True)
class Manifest:
    id: str
    version: str
    display_name: str
    summary: str
    activation_hints: list[str]
    examples: list[str]
    instructions: str
    roles: list[str]
    channels: list[str]
    actions: list[ActionManifest]
    api_version: int = API_VERSION
