"""The inbox above the chat. Its buttons do what those of `/inbox` do, and are answered in the chat."""

from uuid import UUID

from flask import Blueprint
from flask.typing import ResponseReturnValue

from sayso_shared.chat.inputs import Tap
from sayso_shared.db.database import Database
from sayso_shared.requests.inbox import read_inbox
from sayso_web.browsers import Browsers, Visitor
from sayso_web.chat.sending import Sender
from sayso_web.drawing import macro


def draw_inbox(db: Database, visitor: Visitor) -> dict[str, str]:
    """Return the HTML of the inbox's counts and of its list, which is empty if no request is open."""
    with db.begin() as connection:
        waiting, sent = read_inbox(connection, visitor.person_id)
    counts, group = (macro("inbox.html", name) for name in ("counts", "group"))
    groups = "".join(group(requests, visitor.now) for requests in (waiting, sent))
    return {"counts": str(counts(waiting, sent)).strip(), "list": groups.strip()}


def inbox_pages(browsers: Browsers, sender: Sender) -> Blueprint:
    """Return the route that opens or withdraws a request."""
    pages = Blueprint("inbox", __name__)

    @pages.post("/inbox/<uuid:request_id>/<any(open, withdraw):verb>")
    def act(request_id: UUID, verb: str) -> ResponseReturnValue:
        visitor = browsers.require_visitor()
        sender.send(visitor, Tap(verb, str(request_id), message_id=None, draft_id=None, obstacle=None))
        return "", 204

    return pages
