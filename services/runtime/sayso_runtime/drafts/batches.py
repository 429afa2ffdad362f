"""The drafts of batches: how a correction changes their items, and how the draft of one todo becomes a batch."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, TypeGuard

from sayso.calls import Fields
from sayso.errors import InvalidInput, Refused
from sayso_runtime.turns.turn import Draft
from sayso_shared.plugin_host.contracts import Catalog, Contract, contracts_in

WAS = "was"
"""The key with which a model names an item of the draft that it corrects, by its number."""


def item_fields(contract: Contract) -> dict[str, Any]:
    """Return the schemas of the fields of a batch's items. Any other action has none."""
    if not contract.action.is_batch:
        return {}
    return dict(contract.action.schema["properties"]["items"]["items"]["properties"])


def subject_of(contract: Contract) -> str:
    """Return the name of the field that says what an input is about: its first, or the first of a batch's item."""
    return next(iter(item_fields(contract) or contract.action.schema["properties"]), "")


def move_to(draft: Draft, contract: Contract, fields: Fields) -> Draft:
    """Return the draft with these fields, as one of this action."""
    return replace(draft, plugin=contract.plugin.manifest.id, action=contract.action.name, fields=fields)


def find_batch(catalog: Catalog, contract: Contract) -> Contract | None:
    """Return the person's batch, if any, that can hold as one item whatever this action creates."""
    if contract.plugin.is_installed or contract.action.operation != "create":
        return None
    names = contract.action.schema["properties"].keys()
    batches = (each for each in contracts_in(catalog) if each.action.is_batch)
    return next((batch for batch in batches if names <= item_fields(batch).keys()), None)


def as_batch(draft: Draft, batch: Contract) -> Draft:
    """Return the draft as a batch's, with all its values in the one item."""
    return move_to(draft, batch, {"items": [draft.fields]})


def fits_as_item(draft: Draft, batch: Contract) -> bool:
    """Return whether this is the draft of one thing, which the batch can hold."""
    return bool(draft.fields) and draft.fields.keys() <= item_fields(batch).keys()


def is_about(draft: Draft, batch: Contract, fields: Fields) -> bool:
    """Return whether a batch's input speaks of what the draft holds, rather than of other things only."""
    old = [draft.fields] if fits_as_item(draft, batch) else draft.fields.get("items", [])
    return bool(old) and ("items" not in fields or any(_pair(old, items_of(fields), batch)))


def names_an_item(batch: Contract, fields: Fields) -> bool:
    """Return whether a batch's input names an item by its number, which only a correction can."""
    return batch.action.is_batch and any(item.get(WAS) for item in items_of(fields))


def revise_items(draft: Draft, batch: Contract, fields: Fields) -> Draft:
    """Return the draft as a batch's with this input. An item that it already has keeps the values that are left out."""
    was_single = fits_as_item(draft, batch)
    kept = (as_batch(draft, batch) if was_single else draft).fields
    kept = {name: value for name, value in kept.items() if name in batch.action.schema["properties"]}
    gone = {name: None for name in item_fields(batch) if name in fields and fields[name] is None}
    if gone and "items" in kept:  # What is taken off the batch is taken off each item.
        kept["items"] = [merge(item, gone) for item in kept["items"]]
    if fields.get("items") is not None:
        old, new = kept.get("items", []), items_of(fields)
        pairs = _pair(old, new, batch)
        items = [_merge_item(before or {}, item) for before, item in zip(pairs, new, strict=True)]
        # Told to give only what changes, a model adds a second todo by giving that one alone.
        fields = fields | {"items": [*old, *items] if was_single and not any(pairs) else items}
    return move_to(draft, batch, merge(kept, fields))


def merge(old: Fields, new: Fields, removable: Collection[str] = ()) -> Fields:
    """Return the old values with the new ones. None takes a value out.

    A `removable` field keeps its None, which tells the plugin to take a saved value off.
    """
    if "time" in new and new["time"] is None:  # The later times go with the first.
        old = {name: value for name, value in old.items() if name != "later_times"}
    return {name: value for name, value in (old | new).items() if value is not None or name in removable}


def items_of(fields: Fields) -> list[Fields]:
    """Return the items of a batch's input, or raise InvalidInput if they are not a list of objects."""
    if not are_items(items := fields.get("items", [])):
        raise InvalidInput
    return items


def are_items(value: object) -> TypeGuard[list[Fields]]:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _pair(old: Sequence[Fields], new: Sequence[Fields], batch: Contract) -> list[Fields | None]:
    """Return for each new item the old one that it stands for: by its number, or else by its subject."""
    subject = subject_of(batch)
    numbered = dict(enumerate(old, 1))
    named = [item[WAS] for item in new if item.get(WAS)]
    if not all(type(number) is int for number in named):
        raise InvalidInput
    if not numbered.keys() >= set(named):
        raise Refused("The draft has no item with that number, so I have left it as it was.")
    free = [number for number in numbered if number not in named]

    def find(place: int, item: Fields) -> Fields | None:
        if item.get(WAS):
            return numbered[item[WAS]]
        if item.get(subject) is None:  # Only its place can tell, and only if no item comes or goes.
            found = [place] if len(old) == len(new) and place in free else []
        else:
            found = [number for number in free if _is_same(numbered[number].get(subject), item[subject])]
        if not found:
            return None
        free.remove(found[0])
        return numbered[found[0]]

    return [find(place, item) for place, item in enumerate(new, 1)]


def _merge_item(old: Fields, new: Fields) -> Fields:
    """Return the old item with the new values. A value that a model saw shortened, and gave back so, stays whole."""
    given = {name: value for name, value in new.items() if name != WAS and not _is_shortened(old.get(name), value)}
    return merge(old, given)


def _is_same(old: Any, new: Any) -> bool:
    return str(old).casefold() == str(new).casefold() or _is_shortened(old, new)


def _is_shortened(old: Any, new: Any) -> bool:
    return isinstance(old, str) and str(new).endswith("…") and " ".join(old.split()).startswith(new[:-1])
