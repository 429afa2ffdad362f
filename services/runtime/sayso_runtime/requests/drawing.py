"""Draws a receiver's copy of each kind of request: the preview that they accept, and the proposal behind it."""

import datetime
import json
from dataclasses import fields, replace

from sqlalchemy import Connection, any_, func, literal, select

from sayso.actions import Preview
from sayso.calls import Context, Prepared
from sayso.hashes import canonical
from sayso.plugin import ROLES
from sayso_runtime.drafts.binding import SECOND_APPROVAL, Bound
from sayso_runtime.requests.receivers import Receiver
from sayso_runtime.requests.stored import Request
from sayso_shared.approvals.rules import TO_APPROVE
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import NewProposal, OpenRequest, propose
from sayso_shared.db.tables import proposals, request_copies
from sayso_shared.ids import new_id
from sayso_shared.plugin_host.registry import Registry

SAME_AS_PROPOSERS = proposals.c[
    "payload", "payload_hash", "preview_hash", "plugin", "action", "contract_digest", "single_contracts"
]

COPIES_PROPOSALS = select(*(proposals.c[field.name] for field in fields(NewProposal))).join(
    request_copies, request_copies.c.proposal_id == proposals.c.id
)


def draw_asked(
    _connection: Connection, registry: Registry, request: Request, receiver: Receiver, now: datetime.datetime
) -> Bound | None:
    """Return a copy that runs the asked action as the receiver's own, or None if they may not use that action."""
    contract = registry.catalog(receiver.authority).get(request.plugin, {}).get(request.action)
    if contract is None:
        return None
    person = receiver.asker.person
    # Drawn from the values as they will be stored, so that the executor can draw the very same preview.
    asked = Prepared(*json.loads(canonical([request.content, request.target])))
    drawn = contract.plugin.calls.preview(request.action, asked, Context(person, contract.plugin.settings), {})
    preview = complete(drawn, asked.content, is_trusted=not contract.plugin.is_installed)
    answers = OpenRequest(request.id, request.expires_at)
    proposal = propose(contract, asked.content, asked.target, receiver.asker, vars(preview), now, request=answers)
    if contract.rules:  # Its Accept then sends this preview on to an approver.
        proposal = replace(proposal, preview=preview, lapses_at=drawn.lapses_at)
    note = SECOND_APPROVAL if contract.rules else ""
    return Bound(replace(proposal, baseline={"timezone": person.timezone}), preview, note)


def draw_approval(
    connection: Connection, _registry: Registry, request: Request, receiver: Receiver, _now: datetime.datetime
) -> Bound | None:
    """Return the approver's copy, or None if they may no longer approve it.

    It has the proposer's own preview, payload and contract, so it goes out of date when the proposer's does. It never
    runs: its tap queues the proposer's proposal.
    """
    may_approve = literal(receiver.asker.person_id) == any_(func.find_approvers(proposals.c.id))
    query = select(proposals.c.preview, *SAME_AS_PROPOSERS).where(proposals.c.id == request.proposal_id, may_approve)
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
        **{column.name: row._mapping[column] for column in SAME_AS_PROPOSERS},
    )
    return Bound(copy, Preview(**row.preview))


def draw_agents_request(
    connection: Connection, registry: Registry, request: Request, receiver: Receiver, _now: datetime.datetime
) -> Bound | None:
    """Return an agent's request just as it was first shown, or None if the person may not use its action here."""
    row = connection.execute(COPIES_PROPOSALS.where(request_copies.c.request_id == request.id)).first()
    if not (row and request.action in registry.catalog(receiver.authority).get(request.plugin, {})):
        return None
    preview = Preview(**row.preview)
    needs_second = connection.scalar(select(func.find_approvers(row.id))) is not None
    copy = replace(NewProposal(**row._asdict()), id=new_id(), preview=preview)
    return Bound(copy, preview, SECOND_APPROVAL if needs_second else "")
