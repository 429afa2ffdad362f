"""Makes a proposal of what a plugin has prepared, for a draft or for an agent's request."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import func, select

from sayso.actions import Preview
from sayso.calls import Prepared
from sayso_runtime.drafts.plugin_caller import PluginCaller, Refusal
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import Asker, NewProposal, OpenRequest, Version, propose
from sayso_shared.people.permissions import TO_WRITE
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.second_approvals import needs_second_approval
from sayso_shared.plugin_host.singles import BoundSingle
from sayso_shared.requests.names import TOO_MANY

SECOND_APPROVAL = "After you, a second person has to approve this."


class Bound(NamedTuple):
    """A proposal, with the whole preview that it binds and the note to show under that."""

    proposal: NewProposal
    preview: Preview
    note: str = ""


def read_baseline(caller: PluginCaller, contract: Contract) -> dict[str, Any] | None:
    """Return a value for each event that the plugin names in `stale_on`, or None if it names none.

    `take_taps` compares these with the present, to tell whether a preview has gone stale.
    Call this before the plugin prepares its preview, so that an event in between counts too.
    """
    manifest = contract.plugin.manifest
    if not manifest.stale_on:
        return None
    with caller.hosting.begin() as connection:
        present = connection.execute(select(func.current_baseline(manifest.id, caller.person_id))).scalar_one()
    present["timezone"] = caller.person.timezone  # The preview is drawn in the zone that the turn began with.
    return {event: present[event] for event in manifest.stale_on}


def check_open_requests(caller: PluginCaller, contract: Contract) -> Refusal | None:
    """Return a refusal if the action would open one request too many. Postgres counts again when it opens."""
    if "Requests" not in contract.action.methods.get("execute", ()):
        return None
    with caller.hosting.begin() as connection:
        has_room = connection.scalar(select(func.has_room_to_ask(caller.person_id)))
    return None if has_room else Refusal(TOO_MANY, is_temporary=True)


def bind(
    caller: PluginCaller,
    contract: Contract,
    prepared: Prepared,
    singles: Sequence[BoundSingle],
    baseline: dict[str, Any] | None,
    asker: Asker,
    now: datetime.datetime,
    *,
    version: Version | None = None,
    request: OpenRequest | None = None,
) -> Bound:
    """Return the proposal. It is either a `version` of a draft, or the copy of a `request`."""
    content, target, account = prepared.content, prepared.target, caller.account(contract)
    preview = complete(prepared.preview or Preview("", {}), content, is_trusted=not contract.plugin.is_installed)
    announced = _find_announced_lists(caller, contract, preview)
    proposal = propose(
        contract, content, target, asker, vars(preview), now, version, singles, account, request, announced
    )
    needs_second = needs_second_approval(contract, prepared, singles)
    if contract.is_outside or needs_second or request:  # Its preview may have to be shown again.
        proposal = replace(proposal, preview=preview)
    if baseline:
        proposal = replace(proposal, baseline=baseline)
    return Bound(proposal, preview, SECOND_APPROVAL if needs_second else "")


def _find_announced_lists(caller: PluginCaller, contract: Contract, preview: Preview) -> list[str]:
    """Return the ids of the shared lists whose readers an installed plugin names, by showing their label."""
    if not contract.plugin.is_installed or TO_WRITE.isdisjoint(contract.permissions):
        return []
    shared = (each for each in caller.todos.lists() if each.readers)
    return [each.id for each in shared if any(each.label in value for value in preview.lines.values())]
