"""A sentence while the grammar reads it. Each step takes out the words that it understands."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.wishes import Schedule
from sayso_runtime.interpreter.words import Span, cut, hide_names


@dataclass
class Reading:
    """What is left of the text, and the schedule that the rest has given so far."""

    text: str
    background: Background
    schedule: Schedule = field(default_factory=Schedule)

    @property
    def folded(self) -> str:
        return hide_names(self.text)

    def take(self, spans: Iterable[Span] = (), **values: Any) -> None:
        """Take the spans out of the text, and put the values in the schedule."""
        self.text, self.schedule = cut(self.text, spans), replace(self.schedule, **values)
