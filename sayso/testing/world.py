"""The state that a `Host` shares with its stand-ins for the host services."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sayso.actions import Person
from sayso.host import Ran, Reply
from sayso.plugin import Plugin
from sayso.todos import Todo


@dataclass(frozen=True)
class Request:
    """What a plugin sent through `Http`, with the secret that the host added."""

    method: str
    url: str
    headers: dict[str, str]
    json: Any
    form: dict[str, str] | None
    params: dict[str, Any] | None


@dataclass(eq=False, repr=False)
class World:
    """Everything around a plugin under test. A test may read or replace any of it between calls."""

    plugin: Plugin
    person: Person
    settings: dict[str, Any]
    """The plugin's settings, with the secret ones."""
    http: Callable[[Request], Reply] | None
    """The function that plays the outside service."""
    programs: Callable[[list[str], str], Ran] | None
    """The function that plays the plugin's programs."""
    attachments: Mapping[str, bytes]
    account: dict[str, Any] = field(default_factory=dict)
    """The person's own settings for the plugin, with the secret ones."""
    own_attachments: dict[str, bytes] = field(default_factory=dict, kw_only=True)
    """The files that the plugin has stored for the person."""
    todos: list[Todo] = field(default_factory=list)
    """The person's stored todos."""
    requests: list[Request] = field(default_factory=list)
    """The requests that have reached `http`."""
    logged: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """The events that the plugin has given to `Log`, each with its details."""
