"""What differs between the kinds of request."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import Connection

from sayso_runtime.drafts.binding import Bound
from sayso_runtime.requests.drawing import draw_agents_request, draw_approval, draw_asked
from sayso_runtime.requests.receivers import Receiver
from sayso_runtime.requests.stored import Request
from sayso_shared.plugin_host.registry import Registry


@dataclass(frozen=True)
class RequestKind:
    """How one kind of request is shown, and what is said of it."""

    draw: Callable[[Connection, Registry, Request, Receiver, datetime.datetime], Bound | None]
    """Returns a receiver's copy, or None if they cannot be asked in that chat."""
    accept_label: str
    accepted_title: str
    success_text: str
    """What the sender is told once it has been carried out."""
    is_redrawn: bool = True
    """Whether a copy that has gone stale is drawn afresh. Otherwise the request is void."""
    waiting_title: str = ""
    """The title that the sender's preview takes while it waits, if no attempt has turned that into a result."""
    note: str = ""
    """What stands under a receiver's copy."""
    sender_label: str = "From"
    """The label of the sender's name, in a receiver's copy and in what it turns into."""
    shows_senders_preview: bool = False
    """Whether a copy was drawn for the sender, so that its "You" is not the receiver."""


KINDS: dict[str, RequestKind] = {
    "hand_over": RequestKind(
        draw_asked, "Accept", "Request accepted", "It is on their list now. I will tell you when it is done."
    ),
    "share": RequestKind(draw_asked, "Accept", "Request accepted", "You now share this list."),
    "approval": RequestKind(
        draw_approval,
        "Approve",
        "Request approved",
        "It has been carried out.",
        is_redrawn=False,
        waiting_title="Waiting for a second approval",
        note="Whoever asked has approved this preview. It runs only with a second approval.",
        sender_label="Asked by",  # "From" may be the action's own line, as an email's is.
        shows_senders_preview=True,
    ),
    "agent": RequestKind(
        draw_agents_request,
        "Approve",
        "Request approved",
        "",
        is_redrawn=False,
        note="An outside agent asks for this. If you approve, Sayso does it once, and tells the agent the result.",
    ),
}
