"""The exceptions that a plugin raises, and those that it may have to catch."""

from typing import Any, Self

LONGEST_DELAY = 365 * 86_400
"""The seconds that any longer delay counts as."""


class Unclear(ValueError):
    """Raise this to have a field asked for again: in its validator, or in `resolve` or `preview` with its name.

    The reason is shown before the field's question, unless it is a question itself. `choices` become buttons.
    From `resolve`, `input` gives values that replace those of the draft while it waits. None takes one out.
    """

    def __init__(
        self,
        reason: str = "",
        *,
        field: str = "",
        choices: dict[str, Any] | None = None,
        input: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(reason)
        self.reason, self.field, self.choices, self.input = reason, field, choices or {}, input or {}


class Refused(Exception):
    """Raise this to say, in words for the person, that the action cannot be done and nothing has changed."""

    about = ""

    def quoting(self, words: str) -> Self:
        """Return the refusal with the person's words that it is about. Only a built-in plugin's are shown."""
        self.about = words
        return self


class TryLater(Refused):
    """Raise this when nothing has changed and the same call may work in a moment. The fifth is a refusal.

    The next try waits for `seconds`, or for the last response's `Retry-After` if that is longer. A wait that would
    end more than four minutes after the approval is a refusal too, which tells the person when to ask again.
    """

    seconds: float = 0

    def __init__(self, *reason: object, seconds: float | None = None) -> None:
        super().__init__(*reason)
        self.seconds = min(max(0, float(seconds or 0)), LONGEST_DELAY)


class Unreachable(TryLater):
    """Raised by `Http` when the request provably never left."""


class NoReply(Exception):
    """Raised by `Http` when the request may have been carried out. Let it pass, and the recovery mode takes over."""


class ReplyTooLarge(NoReply):
    """Raised by `Http` when the response is over the limit. Asking again would not help."""


class NotGranted(Exception):
    """Raised by a host service when the plugin, or the person, may not do what was asked."""


class InvalidInput(Exception):
    """Raised when the input breaks the schema in a way that no answer from the person could mend."""


class Canceled(BaseException):
    """Raised in an installed plugin's running method when the host stops waiting for it.

    The method has a second to tidy up, without host services. `except Exception` does not catch this.
    """
