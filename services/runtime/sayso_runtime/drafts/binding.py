"""Binds what a plugin has prepared into a proposal, for a draft or for an agent's request."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sayso.actions import Preview
from sayso.calls import Prepared
from sayso_runtime.drafts.plugin_caller import PluginCaller
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import Asker, NewProposal, OpenRequest, Version, propose
from sayso_shared.people.permissions import TO_WRITE
from sayso_shared.plugin_host.contracts import Contract
from sayso_shared.plugin_host.second_approvals import needs_second_approval
from sayso_shared.plugin_host.singles import BoundSingle

SECOND_APPROVAL = "After you, a second person has to approve this."


class Bound(NamedTuple):
    """A proposal, with the whole preview that it binds and what is to stand under that."""

    proposal: NewProposal
    preview: Preview
    note: str = ""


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
    content, target, account = prepared.content, prepared.target, caller.account(contract)
    preview = complete(prepared.preview or Preview("", {}), content, is_trusted=not contract.plugin.is_installed)
    announced = _find_announced_lists(caller, contract, preview)
    proposal = propose(
        contract, content, target, asker, vars(preview), now, version, singles, account, request, announced
    )
    is_ruled = needs_second_approval(contract, prepared, singles)
    if contract.is_outside or is_ruled or request:  # It will be recalled, or shown again.
        proposal = replace(proposal, preview=preview)
    if baseline:
        proposal = replace(proposal, baseline=baseline)
    return Bound(proposal, preview, SECOND_APPROVAL if is_ruled else "")


def _find_announced_lists(caller: PluginCaller, contract: Contract, preview: Preview) -> list[str]:
    """Return the ids of the shared lists whose readers an installed plugin names, by showing their label."""
    if not contract.plugin.is_installed or TO_WRITE.isdisjoint(contract.permissions):
        return []
    shared = (each for each in caller.todos.lists() if each.readers)
    return [each.id for each in shared if any(each.label in value for value in preview.lines.values())]
