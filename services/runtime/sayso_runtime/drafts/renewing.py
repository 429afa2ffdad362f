"""Gives a proposal that could not run a fresh preview, when it has no draft to go back to."""

import datetime
from dataclasses import replace
from uuid import UUID

from sqlalchemy import select

from sayso.calls import Context, Prepared
from sayso_runtime.drafts.binding import SECOND_APPROVAL
from sayso_runtime.drafts.drafting import Drafting
from sayso_shared.chat.messages import Message
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import SHORTCUT_LIFE, Asker, Payload, propose, read_payload_if_any
from sayso_shared.chat.replies import Choice
from sayso_shared.db.database import Database
from sayso_shared.db.tables import proposals
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.second_approvals import needs_second_approval

GONE = "That draft is gone. Tell me again what you would like."


def renew(db: Database, drafting: Drafting, proposal_id: UUID) -> None:
    """Ask for the proposal's action again, with the same input."""
    query = select(*proposals.c["payload", "created_at"]).where(proposals.c.id == proposal_id)
    with db.begin() as connection:
        row = connection.execute(query).first()
    if not (row and (payload := read_payload_if_any(row.payload))):
        drafting.outcome.show(GONE)
        return
    plugin, action = payload.terms["plugin"], payload.terms["action"]
    contract = drafting.catalog.get(plugin, {}).get(action)
    if contract and _keeps_its_target(contract, payload) and row.created_at + SHORTCUT_LIFE > drafting.turn.now:
        _show_again(drafting, contract, payload, row.created_at)
    else:
        drafting.start(plugin, action, payload.content)


def _keeps_its_target(contract: Contract, payload: Payload) -> bool:
    """Return whether this is a button's own action, such as an Undo, and the code that made its target is the same.

    Only the button knows what an Undo is to put back, so a new approval rule must not make it start afresh.
    """
    is_same_code = payload.terms | {"policy_digest": ""} == contract.terms | {"policy_digest": ""}
    return is_same_code and contract.action.hidden and not contract.plugin.is_installed


def _show_again(drafting: Drafting, contract: Contract, payload: Payload, shown_at: datetime.datetime) -> None:
    turn, person, plugin = drafting.turn, drafting.caller.person, contract.plugin
    prepared = Prepared(payload.content, payload.target)
    drawn = plugin.calls.preview(contract.action.name, prepared, Context(person, plugin.settings), {})
    preview = complete(drawn, prepared.content, is_trusted=True)
    asker = Asker(turn.person_id, turn.conversation_id, person)
    proposal = propose(contract, prepared.content, prepared.target, asker, vars(preview), turn.now, is_drawn=True)
    drafting.outcome.replies.proposals.append(replace(proposal, preview=preview, created_at=shown_at))
    note = SECOND_APPROVAL if needs_second_approval(contract, prepared, ()) else ""
    message = Message(preview.title, fields=list(preview.lines.items()), note=note, kind="preview")
    drafting.outcome.replies.offer(message, [Choice("Approve", "approve", proposal.id)], is_preview=True)
