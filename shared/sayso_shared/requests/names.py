"""The names, limits and buttons of requests that several services share."""

from typing import Literal
from uuid import UUID

from sayso_shared.chat.replies import Choice

Kind = Literal["hand_over", "share", "approval", "agent"]
State = Literal["open", "accepted", "declined", "withdrawn", "expired", "void"]
Cause = Literal[
    "no_sender",
    "no_receiver",
    "rule_changed",
    "outdated",
    "changed",
    "todo_changed",
    "list_gone",
    "members_changed",
    "unshared",
]
"""Why a request is void."""

LONGEST_GIST = 200
# The SQL function `has_room_to_ask` holds the limit.
TOO_MANY = "You have 20 requests that are still waiting, which is the most. Withdraw one in /inbox first."
HOW_TO_WITHDRAW = "While it waits, you can take it back with Withdraw, here or in /inbox."


def withdraw_choice(request_id: UUID, label: str = "Withdraw") -> Choice:
    """Return the button with which a sender takes their request back."""
    return Choice(label, "withdraw", request_id)


def decline_choice(request_id: UUID, label: str = "Decline") -> Choice:
    return Choice(label, "decline", request_id)
