"""A person's account for a plugin, as the host holds it during a turn or a try."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sayso_shared.plugin_host.contracts import RegisteredPlugin


@dataclass(frozen=True, repr=False)
class OpenAccount:
    """One person's settings for one plugin, and their secrets in the clear."""

    settings: dict[str, Any] = field(default_factory=dict)
    """The settings that are not secret, with their defaults."""
    secrets: Mapping[str, Any] = field(default_factory=dict)
    secrets_revision: str = ""
    """What changes whenever the secrets do, and tells nothing of them. It is empty if there are none."""

    @property
    def given(self) -> set[str]:
        """The names of the settings and secrets that have a value."""
        return {*self.settings, *self.secrets}


NO_ACCOUNT = OpenAccount()


@dataclass(frozen=True)
class Accounts:
    """How a worker reaches people's accounts, and where they fill them in."""

    read: Callable[[RegisteredPlugin, int], OpenAccount]
    """A function that returns the account for a plugin and a person's id."""
    web_address: str

    def page(self, plugin_id: str) -> str:
        """Return the address of the page on which whoever is signed in fills in their account."""
        return f"{self.web_address}/accounts/{plugin_id}"
