"""Draws the preview that a receiver accepts, and the proposal behind it."""

import datetime
import json
from dataclasses import replace

from sqlalchemy import Connection

from sayso.calls import Context, Prepared
from sayso.hashes import canonical
from sayso_runtime.drafts.binding import SECOND_APPROVAL, Bound
from sayso_runtime.requests.receivers import Receiver
from sayso_runtime.requests.stored import Request
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import OpenRequest, propose
from sayso_shared.plugin_host.registry import Registry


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
