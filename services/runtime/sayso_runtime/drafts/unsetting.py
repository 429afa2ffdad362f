"""Takes values off a draft, or off something stored. From here on, None in a field means that its value goes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sayso.calls import Fields
from sayso.errors import InvalidInput
from sayso_runtime.drafts.batches import WAS, as_batch, find_batch, item_fields, items_of
from sayso_runtime.turns.turn import Draft
from sayso_shared.plugin_host.registry import Catalog, Contract

UNSET = "unset"
"""The key, beside an input or inside a batch's item, under which a model names the fields to take off."""


def with_unset(fields: Fields, raw: Fields, named: Sequence[str], contract: Contract, revised: Draft | None) -> Fields:
    """Return the fields with None for each that is to go. `raw` is the input as it came, and `named` its `unset`."""
    action, held = contract.action, _held(raw, contract, revised)
    null = _find_meant_null(raw, contract, held)

    def taken_off(values: Fields, as_it_came: Fields, names: Sequence[str], able: Collection[str]) -> Fields:
        meant = [*names, *([null] if null and null in as_it_came and as_it_came[null] is None else [])]
        # A field that is also given a new value gets that.
        gone = [name for name in meant if name in able and (name not in values or _holds(held, name, values[name]))]
        return values | dict.fromkeys(gone)

    able = set(action.removable)
    if revised:  # A null for a field that the draft lacks says nothing. In `unset`, it answers that field's question.
        able |= {name for values in held for name in values}
        able |= {*named} & {*action.schema["properties"], *item_fields(contract)}
    if action.is_batch and "items" in fields:
        items, inner = [], item_fields(contract) if revised else ()
        as_they_came = [item for item in raw["items"] if isinstance(item, dict)]
        for item, as_it_came in zip(items_of(fields), as_they_came, strict=True):
            values = {name: value for name, value in item.items() if name != UNSET and (revised or name != WAS)}
            items.append(taken_off(values, as_it_came, _names(item.get(UNSET)), inner))
        fields = fields | {"items": items}
    return taken_off(fields, raw, named, able)


def find_holder(catalog: Catalog, draft: Draft, contract: Contract, gone: Collection[str]) -> tuple[Draft, Contract]:
    """Return the draft in the action that can do without the fields that are `gone`. In its own, they are asked for."""
    needed = {*gone} & {*contract.action.schema.get("required", ())}
    if contract.plugin.is_installed or not needed or not needed <= {"date", "time"} or "time" in draft.fields:
        return draft, contract
    for each in (each for contracts in catalog.values() for each in contracts.values()):
        holds_all = draft.fields.keys() <= each.action.schema["properties"].keys()
        if each.action.date_only and not each.plugin.is_installed and holds_all and "date" not in needed:
            return replace(draft, plugin=each.plugin.manifest.id, action=each.action.name), each
    batch = find_batch(catalog, contract)
    return (as_batch(draft, batch), batch) if batch else (draft, contract)


def _held(raw: Fields, contract: Contract, revised: Draft | None) -> list[Fields]:
    """Return the values that would be no change: those of the draft and its items, or else what names the target."""
    if revised is None:
        return [{name: raw.get(name) for name in list(contract.action.schema["properties"])[:1]}]
    return [revised.fields, *(items_of(revised.fields) if contract.action.is_batch else ())]


def _find_meant_null(raw: Fields, contract: Contract, held: Sequence[Fields]) -> str | None:
    """Return the field whose null is all that the input changes, if there is one.

    Any other null may be the habit of writing one for each field that is left out, and so takes nothing off.
    """
    parts = [raw]
    if contract.action.is_batch and isinstance(items := raw.get("items"), list):
        if len(items) != max(len(held) - 1, 1):  # An item comes or goes.
            return None
        parts = [{name: raw[name] for name in raw if name != "items"}, *(i for i in items if isinstance(i, dict))]
    values = [(name, value) for part in parts for name, value in part.items() if name != WAS]
    nulls = {name for name, value in values if value is None}
    is_only_change = len(nulls) == 1 and all(value is None or _holds(held, name, value) for name, value in values)
    return nulls.pop() if is_only_change else None


def _holds(held: Sequence[Fields], name: str, value: Any) -> bool:
    return any(values.get(name) == value for values in held)


def _names(unset: Any) -> list[str]:
    if unset and not (isinstance(unset, list) and all(isinstance(name, str) for name in unset)):
        raise InvalidInput
    return list(unset or ())
