"""Draws an approver's copy, which shows the proposer's own preview and binds the very same payload."""

import datetime

from sqlalchemy import Connection, any_, func, literal, select

from sayso.actions import Preview
from sayso.plugin import ROLES
from sayso_runtime.drafts.binding import Bound
from sayso_runtime.requests.receivers import Receiver
from sayso_runtime.requests.stored import Request
from sayso_shared.approvals.rules import TO_APPROVE
from sayso_shared.chat.proposals import NewProposal
from sayso_shared.db.tables import proposals
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.registry import Registry

SAME = proposals.c["payload", "payload_hash", "preview_hash", "plugin", "action", "contract_digest", "single_contracts"]


def draw_approval(
    connection: Connection, _registry: Registry, request: Request, receiver: Receiver, _now: datetime.datetime
) -> Bound | None:
    """Return the approver's copy, or None if they may no longer approve it.

    It is under the proposer's contract, so it goes out of date when that does. It never runs: its tap queues the
    proposer's proposal.
    """
    may_approve = literal(receiver.asker.person_id) == any_(func.find_approvers(proposals.c.id))
    query = select(proposals.c.preview, *SAME).where(proposals.c.id == request.proposal_id, may_approve)
    if not (row := connection.execute(query).first()):
        return None
    copy = NewProposal(
        id=new_id(),
        draft_id=None,
        version=1,
        permissions=[TO_APPROVE],
        roles=list(ROLES),
        is_outside=False,
        expires_at=request.expires_at,
        request_id=request.id,
        **{column.name: row._mapping[column] for column in SAME},
    )
    return Bound(copy, Preview(**row.preview))
