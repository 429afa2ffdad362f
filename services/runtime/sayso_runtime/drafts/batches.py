"""The drafts of batches: how a correction changes their items, and how the draft of one todo becomes a batch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sayso.calls import Fields
from sayso.errors import InvalidInput
from sayso_runtime.turns.turn import Draft
from sayso_shared.plugin_host.registry import Catalog, Contract

WAS = "was"
"""The key with which a model names an item of the draft that it corrects, by its number."""


def item_fields(contract: Contract) -> dict[str, Any]:
    """Return the schemas of the fields of a batch's items. Any other action has none."""
    if not contract.action.is_batch:
        return {}
    return dict(contract.action.schema["properties"]["items"]["items"]["properties"])


def find_batch(catalog: Catalog, contract: Contract) -> Contract | None:
    """Return the person's batch, if any, that can hold as one item whatever this action creates."""
    if contract.plugin.is_installed or contract.action.operation != "create":
        return None
    names = contract.action.schema["properties"].keys()
    offered = (each for contracts in catalog.values() for each in contracts.values())
    return next((each for each in offered if each.action.is_batch and names <= item_fields(each).keys()), None)


def as_batch(draft: Draft, batch: Contract) -> Draft:
    """Return the draft as a batch's, with all its values in the one item."""
    return replace(draft, plugin=batch.plugin.manifest.id, action=batch.action.name, fields={"items": [draft.fields]})


def fits_as_item(draft: Draft, batch: Contract) -> bool:
    """Return whether this is the draft of one thing, which the batch can hold."""
    return bool(draft.fields) and draft.fields.keys() <= item_fields(batch).keys()


def is_about(draft: Draft, batch: Contract, fields: Fields) -> bool:
    """Return whether a batch's input speaks of what the draft holds, rather than of other things only."""
    old = [draft.fields] if fits_as_item(draft, batch) else draft.fields.get("items", [])
    return bool(old) and ("items" not in fields or any(_pair(old, _items(fields), batch)))


def names_an_item(batch: Contract, fields: Fields) -> bool:
    """Return whether a batch's input names an item by its number, which only a correction can."""
    return batch.action.is_batch and any(item.get(WAS) for item in _items(fields))


def revise_items(draft: Draft, batch: Contract, fields: Fields) -> Draft:
    """Return the draft as a batch's with this input. An item that it already has keeps the values that are left out."""
    is_moving = fits_as_item(draft, batch)
    kept = (as_batch(draft, batch) if is_moving else draft).fields
    kept = {name: value for name, value in kept.items() if name in batch.action.schema["properties"]}
    if "items" in fields:
        old, new = kept.get("items", []), _items(fields)
        pairs = _pair(old, new, batch)
        items = [_merge(before or {}, item) for before, item in zip(pairs, new, strict=True)]
        # A model that gives only what changes gives only the second todo.
        fields = fields | {"items": [*old, *items] if is_moving and not any(pairs) else items}
    return replace(draft, plugin=batch.plugin.manifest.id, action=batch.action.name, fields=kept | fields)


def _items(fields: Fields) -> list[Fields]:
    items = fields.get("items", [])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InvalidInput
    return items


def _pair(old: Sequence[Fields], new: Sequence[Fields], batch: Contract) -> list[Fields | None]:
    """Return for each new item the old one that it stands for: by its number, or else by its first field."""
    subject = next(iter(item_fields(batch)))
    numbered = dict(enumerate(old, 1))
    named = [item[WAS] for item in new if item.get(WAS) is not None]
    if not all(type(number) is int and number in numbered for number in named):
        raise InvalidInput
    free = [number for number in numbered if number not in named]

    def find(place: int, item: Fields) -> Fields | None:
        if item.get(WAS) is not None:
            return numbered[item[WAS]]
        if item.get(subject) is None:
            found = [place] if len(old) == len(new) and place in free else []
        else:
            found = [number for number in free if _is_same(numbered[number].get(subject), item[subject])]
        return numbered[free.pop(free.index(found[0]))] if found else None

    return [find(place, item) for place, item in enumerate(new, 1)]


def _merge(old: Fields, new: Fields) -> Fields:
    """Return the old item with the new values. A value that a model saw shortened, and gave back so, stays whole."""
    given = {name: value for name, value in new.items() if name != WAS and value is not None}
    return old | {name: value for name, value in given.items() if not _is_shortened(old.get(name), value)}


def _is_same(old: Any, new: Any) -> bool:
    return str(old).casefold() == str(new).casefold() or _is_shortened(old, new)


def _is_shortened(old: Any, new: Any) -> bool:
    return isinstance(old, str) and str(new).endswith("…") and " ".join(old.split()).startswith(new[:-1])
