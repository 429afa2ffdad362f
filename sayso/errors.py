"""What a plugin raises, and what it may have to catch."""

from typing import Any


class Unclear(ValueError):
    """Raise this to have a field asked for again: in its validator, or in `resolve` or `preview` with its name.

    The reason is shown before the field's question, unless it is a question itself. `choices` become buttons.
    """

    def __init__(self, reason: str = "", *, field: str = "", choices: dict[str, Any] | None = None) -> None:
        super().__init__(reason)
        self.reason, self.field, self.choices = reason, field, choices or {}


class Refused(Exception):
    """Raise this to say, in words for the person, that the action cannot be done and nothing has changed."""


class TryLater(Refused):
    """Nothing has changed, and the same call may work in a moment. After five tries it counts as a refusal."""


class Unreachable(TryLater):
    """From `Http`: the request provably never left."""


class NoReply(Exception):
    """From `Http`: the request may have been carried out. Let it pass, and the recovery mode takes over."""


class NotGranted(Exception):
    """From a host service: the plugin, or the person, may not do that."""


class InvalidInput(Exception):
    """The input breaks the schema in a way that no answer from the person could mend."""
