"""What a check reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    """One line of the doctor's report: what was checked, and what was found or must be put right."""

    subject: str
    text: str
    is_fault: bool = False

    def __str__(self) -> str:
        return f"{'FIX' if self.is_fault else 'ok':4}{self.subject}: {self.text}"


def fault(subject: str, text: str) -> Finding:
    return Finding(subject, text, is_fault=True)
