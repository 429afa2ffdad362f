"""How many tokens a request to the model may take."""

from dataclasses import dataclass
from typing import Self

_PARTS = "summary", "events", "excerpts", "drafts"


@dataclass(frozen=True)
class Limits:
    """The most tokens that a request, its response and each part of the request may take."""

    total: int = 16_384
    output: int = 4_096
    summary: int = 2_048
    events: int = 8_192
    excerpts: int = 4_096
    drafts: int = 512

    @classmethod
    def within(cls, total: int, output: int, **parts: int | None) -> Self:
        """Return the limits in which each part that is not given has its usual share of the total."""
        return cls(total, output, **{name: parts[name] or getattr(cls, name) * total // cls.total for name in _PARTS})

    @property
    def parts(self) -> int:
        """The sum of the parts' limits."""
        return sum(getattr(self, name) for name in _PARTS)
