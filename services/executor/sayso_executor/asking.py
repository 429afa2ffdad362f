"""The write that opens a request to another person."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from pydantic_core import to_jsonable_python

from sayso.text import shorten
from sayso_shared.chat.previews import parts
from sayso_shared.requests.names import LONGEST_GIST


@dataclass(frozen=True)
class Ask:
    """A request to open. The SQL function `make_ask` checks it against what its sender approved."""

    kind: str
    receiver_id: int
    action: str
    content: dict[str, Any]
    target: Any
    gist: str
    message_id: UUID | None = None
    """The message that shows the sender their result, with the Withdraw button."""
    verb: str = "ask"


class RequestWriter:
    """The `Requests` of one try, which notes what it asks. The request takes the attempt's id."""

    def __init__(self, attempt_id: UUID) -> None:
        self._attempt_id = attempt_id
        self.asked: Ask | None = None

    def ask(self, kind: str, receiver_id: int, action: str, content: dict[str, Any], target: Any) -> str:
        if self.asked:
            raise AssertionError("One proposal opens one request.")
        gist = shorten(next(iter(parts(content)), ""), LONGEST_GIST)
        self.asked = Ask(kind, receiver_id, action, content, to_jsonable_python(target), gist)
        return str(self._attempt_id)
