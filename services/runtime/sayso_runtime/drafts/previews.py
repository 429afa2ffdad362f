"""Refuses input that a preview could not show."""

from typing import Any

from sayso.errors import Refused
from sayso.text import hidden_character
from sayso_shared.chat.previews import parts


def refuse_hidden(content: dict[str, Any]) -> None:
    """A field of a plain type has not been checked for what a preview cannot show."""
    for part in parts(content):
        if hidden := hidden_character(part.replace("\n", " ")):
            raise Refused(f"That has {hidden}, which a preview cannot show.")
