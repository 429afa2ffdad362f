"""What a check reports."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """One line of the doctor's report: what was checked, and what was found or must be put right."""

    subject: str
    text: str
    mark: Literal["ok", "FYI", "FIX"] = "ok"

    @property
    def is_fault(self) -> bool:
        return self.mark == "FIX"

    def __str__(self) -> str:
        return f"{self.mark:4}{self.subject}: {self.text}"


def fault(subject: str, text: str) -> Finding:
    return Finding(subject, text, "FIX")
