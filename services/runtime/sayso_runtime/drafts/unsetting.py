"""Takes values off a draft, or off something stored. From here on, None in a field means that its value goes.

Only to an MCP tool is None a value, which is sent as null.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from sayso.calls import Fields
from sayso.errors import InvalidInput
from sayso.todos import Todo
from sayso_runtime.drafts.batches import WAS, as_batch, find_batch, item_fields, items_of
from sayso_runtime.turns.turn import Draft
from sayso_shared.plugin_host.contracts import Catalog, Contract

UNSET = "unset"
"""The key, beside an input or inside a batch's item, under which a model names the fields to take off."""
MARK = "important"


def with_unset(fields: Fields, raw: Fields, named: Sequence[str], contract: Contract, revised: Draft | None) -> Fields:
    """Return the fields with None for each that is to go. `raw` is the input as it came, and `named` its `unset`."""
    if not (named or contract.action.is_batch or None in raw.values()):
        return fields
    action, held = contract.action, _held(raw, contract, revised)
    able = {*action.removable, *(name for values in held if revised for name in values)}
    nulls = () if named else _find_meant_nulls(raw, contract, held, able)

    def taken_off(values: Fields, as_it_came: Fields, names: Sequence[str], able: Collection[str]) -> Fields:
        meant = [*names, *(name for name in nulls if name in as_it_came and as_it_came[name] is None)]
        # A field that is also given a new value gets that.
        own = _held_by(as_it_came, held)
        gone = [name for name in meant if name in able and (name not in values or _holds(own, name, values[name]))]
        return values | dict.fromkeys(gone)

    if revised:  # A null for a field that the draft lacks says nothing. In `unset`, it answers that field's question.
        able |= {*named} & {*action.schema["properties"], *item_fields(contract)}
    if action.is_batch and "items" in fields:
        items, inner = [], item_fields(contract) if revised else ()
        as_they_came = [item for item in raw["items"] if isinstance(item, dict)]
        for item, as_it_came in zip(items_of(fields), as_they_came, strict=True):
            values = {name: value for name, value in item.items() if name != UNSET and (revised or name != WAS)}
            items.append(taken_off(values, as_it_came, _names(item.get(UNSET)), inner))
        fields = fields | {"items": items}
    return taken_off(fields, raw, named, able)


def with_meant_mark(fields: Fields, named: Sequence[str], contract: Contract, revised: Draft | None) -> Fields:
    """Return the fields that `with_unset` gave, with a false mark only where the model means to take the mark off.

    Many models write false for each yes or no that they leave out. Like a null, it counts only as the one change.
    """
    if contract.plugin.is_installed or not (MARK in named or MARK in fields or contract.action.is_batch):
        return fields
    held = _held(fields, contract, revised)
    if MARK in named and changes_mark(contract) and not _holds(held, MARK, True):
        return fields | {MARK: False}
    parts = _parts(fields, contract)
    if _changes_nothing(parts, held, lambda name, _: name != MARK and name in Todo.__dataclass_fields__):
        return fields
    own, *items = ({name: part[name] for name in part if name != MARK or part[name] is not False} for part in parts)
    return own | ({"items": items} if items else {})


def with_tool_nulls(
    fields: Fields, raw: Fields, named: Sequence[str], contract: Contract, revised: Draft | None
) -> tuple[Fields, Draft | None]:
    """Return an MCP tool's fields with None only where it is to be sent null, and the draft without what is to go.

    `fields` are what `with_unset` gave. A null is sent if the tool takes it, unless it is a model's habit. That shows
    in a null for a field that takes none, or in one that would replace a draft's value beside another change.
    """
    from sayso_shared.plugin_host.formats import fits  # It is slow to import, and seldom needed.

    schema, held = contract.action.schema, revised.fields if revised else {}
    nulls = [name for name, value in raw.items() if value is None and name not in named]
    taken = [name for name in nulls if name in schema["properties"] and fits(schema["properties"][name], None, ())]
    gone = {name for name, value in fields.items() if value is None}
    needed = schema.get("required", ())
    sent = [name for name in taken if name in gone or (name not in held and (taken == nulls or name in needed))]
    if revised:
        revised = replace(revised, fields={name: value for name, value in held.items() if name not in gone})
    return {name: value for name, value in fields.items() if name not in gone} | dict.fromkeys(sent), revised


def changes_mark(contract: Contract) -> bool:
    """Return whether the action can take the mark for important off saved todos, which it does for false."""
    action = contract.action
    return action.operation == "update" and MARK in action.schema["properties"] and not contract.plugin.is_installed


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


def _find_meant_nulls(raw: Fields, contract: Contract, held: Sequence[Fields], able: set[str]) -> set[str]:
    """Return the fields whose nulls are all that the input changes. `able` are those that have a value to lose.

    Many models write null for each field that they leave out. That habit shows in a null beside a real change,
    in one for a field with nothing to lose, or in one for the subject among others. It takes nothing off.
    """
    parts, is_installed = _parts(raw, contract), contract.plugin.is_installed
    nulls = {name for part in parts for name, value in part.items() if value is None and name != WAS}
    if not nulls:
        return nulls
    # In a built-in action, false is the default, or else a habit.
    is_only_change = _changes_nothing(
        parts, held, lambda name, value: name != WAS and value is not None and (is_installed or value is not False)
    )
    subject = next(iter(item_fields(contract) or contract.action.schema["properties"]), None)
    return nulls if is_only_change and nulls <= able and (len(nulls) == 1 or subject not in nulls) else set()


def _parts(input: Fields, contract: Contract) -> list[Fields]:
    """Return the input's own fields, and then those of each item, if it is a batch's."""
    if not (contract.action.is_batch and isinstance(items := input.get("items"), list) and items):
        return [input]
    return [{name: input[name] for name in input if name != "items"}, *(i for i in items if isinstance(i, dict))]


def _changes_nothing(parts: Sequence[Fields], held: Sequence[Fields], counts: Callable[[str, Any], bool]) -> bool:
    """Return whether no item comes or goes, and each value that `counts` is what its own part already holds."""
    return len(parts) in (1, max(len(held), 2)) and all(
        value is not None and _holds(_held_by(part, held), name, value)
        for part in parts
        for name, value in part.items()
        if counts(name, value)
    )


def _held_by(part: Fields, held: Sequence[Fields]) -> Sequence[Fields]:
    """Return the values of the item that a part names by its number, or else all that are held."""
    return [values for number, values in enumerate(held) if number and number == part.get(WAS)] or held


def _holds(held: Sequence[Fields], name: str, value: Any) -> bool:
    return any(values.get(name) == value for values in held)


def _names(unset: Any) -> list[str]:
    if unset and not (isinstance(unset, list) and all(isinstance(name, str) for name in unset)):
        raise InvalidInput
    return list(unset or ())
