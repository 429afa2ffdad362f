"""Which draft a call is about."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sayso_runtime.turns.turn import Draft
from sayso_shared.plugin_host.registry import Contract


def find_revised(
    drafts: Sequence[Draft], named: Draft | None, contract: Contract, fields: dict[str, Any]
) -> Draft | None:
    """The person's own gesture counts first, then the model's word, then our open question. None means a new draft."""
    if contract.action.effect == "read":
        return None
    alike = [d for d in drafts if (d.plugin, d.action) == (contract.plugin.manifest.id, contract.action.name)]
    for draft in alike:
        if draft.awaiting == "changes" and (draft.is_open or _has_same_subject(draft, contract, fields)):
            return draft
    if named and (named.is_open or named in alike):
        return named
    # Something else, asked for while our question is open, must not overwrite what the draft already holds.
    if alike and alike[0] is drafts[0] and alike[0].state == "collecting" and _agrees(alike[0].fields, fields):
        return alike[0]
    return None


def revise(draft: Draft, contract: Contract, fields: dict[str, Any]) -> Draft:
    """Fields left out keep their value, also when the draft moves to another action that has them."""
    kept = {name: value for name, value in draft.fields.items() if name in contract.action.schema["properties"]}
    return replace(draft, plugin=contract.plugin.manifest.id, action=contract.action.name, fields=kept | fields)


def _has_same_subject(draft: Draft, contract: Contract, fields: dict[str, Any]) -> bool:
    """A reply to finished work may well be a new request. An action's first field says what it is about."""
    subject = list(contract.action.schema["properties"])[:1]
    return _agrees(draft.fields, {name: fields[name] for name in subject if name in fields})


def _agrees(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return all(str(old[name]).casefold() == str(new[name]).casefold() for name in old.keys() & new.keys())
