"""Draws a further copy of an agent's request, which binds the very same payload and preview as the one before."""

import datetime
from dataclasses import fields, replace

from sqlalchemy import Connection, func, select

from sayso.actions import Preview
from sayso_runtime.drafts.binding import SECOND_APPROVAL, Bound
from sayso_runtime.requests.receivers import Receiver
from sayso_runtime.requests.stored import Request
from sayso_shared.chat.proposals import NewProposal
from sayso_shared.db.tables import proposals, request_copies
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.registry import Registry

EARLIER = select(*(proposals.c[field.name] for field in fields(NewProposal))).join(
    request_copies, request_copies.c.proposal_id == proposals.c.id
)


def draw_again(
    connection: Connection, registry: Registry, request: Request, receiver: Receiver, _now: datetime.datetime
) -> Bound | None:
    """Return the copy, or None if the person may not use the action in this chat."""
    row = connection.execute(EARLIER.where(request_copies.c.request_id == request.id)).first()
    if not (row and request.action in registry.catalog(receiver.authority).get(request.plugin, {})):
        return None
    preview = Preview(**row.preview)
    is_ruled = connection.scalar(select(func.find_approvers(row.id))) is not None
    copy = replace(NewProposal(**row._asdict()), id=new_id(), preview=preview)
    return Bound(copy, preview, SECOND_APPROVAL if is_ruled else "")
