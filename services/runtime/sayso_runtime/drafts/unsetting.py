"""Works out which values a model means to take off a draft, or off something saved.

It should name them in `unset`. It may write null or false instead, but many models also write those for each field that
they leave out. So a null or a false takes a value off only if it is all that the input changes.

In the fields that this module returns, None means that the value goes. Only an MCP tool is sent None, as null.
`raw` is always the input as it came, with its nulls. `revised` is the draft that it corrects, if any.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from sayso.calls import Fields
from sayso.errors import InvalidInput
from sayso.todos import Todo
from sayso_runtime.drafts.batches import WAS, item_fields, items_of, subject_of
from sayso_runtime.turns.turn import Draft
from sayso_shared.plugin_host.contracts import Contract

UNSET = "unset"
"""The key, beside an input or inside a batch's item, under which a model names the fields to take off."""
MARK = "important"


def with_unset(fields: Fields, raw: Fields, unset: Sequence[str], contract: Contract, revised: Draft | None) -> Fields:
    """Return the fields with None for each that is to go."""
    action = contract.action
    if not (unset or action.is_batch or None in raw.values()):
        return fields
    held = _held(raw, contract, revised)
    can_go = set(action.removable)
    if revised:
        can_go.update(*held)
        # `unset` may also name a field that the draft lacks, as the answer to a question about it.
        can_go |= {*unset} & {*action.schema["properties"], *item_fields(contract)}
    nulls = () if unset else _find_meant_nulls(raw, contract, held, can_go)

    def take_off(part: Fields, raw_part: Fields, named: Sequence[str], allowed: Collection[str]) -> Fields:
        meant = [*named, *(name for name in nulls if name in raw_part and raw_part[name] is None)]
        before = _held_by(raw_part, held)
        # A field that is also given a new value gets that value.
        gone = [name for name in meant if name in allowed and (name not in part or _holds(before, name, part[name]))]
        return part | dict.fromkeys(gone)

    if action.is_batch and "items" in fields:
        items = []
        raw_items = [item for item in raw["items"] if isinstance(item, dict)]
        for item, raw_item in zip(items_of(fields), raw_items, strict=True):
            values = {name: value for name, value in item.items() if name != UNSET and (revised or name != WAS)}
            items.append(take_off(values, raw_item, _read_unset(item), item_fields(contract) if revised else ()))
        fields = fields | {"items": items}
    return take_off(fields, raw, unset, can_go)


def with_meant_mark(fields: Fields, unset: Sequence[str], contract: Contract, revised: Draft | None) -> Fields:
    """Return the fields that `with_unset` gave, with `important: false` only where the model means it."""
    if contract.plugin.is_installed or not (MARK in unset or MARK in fields or contract.action.is_batch):
        return fields
    held = _held(fields, contract, revised)
    if MARK in unset and changes_mark(contract) and not _holds(held, MARK, True):
        return fields | {MARK: False}
    parts = _parts(fields, contract)
    if _changes_nothing(parts, held, lambda name, _: name != MARK and name in Todo.__dataclass_fields__):
        return fields
    own, *items = ({name: part[name] for name in part if name != MARK or part[name] is not False} for part in parts)
    return own | ({"items": items} if items else {})


def with_tool_nulls(
    fields: Fields, raw: Fields, unset: Sequence[str], contract: Contract, revised: Draft | None
) -> tuple[Fields, Draft | None]:
    """Return an MCP tool's fields with None only where it is to be sent null, and the draft without what is to go.

    `fields` are what `with_unset` gave. A null is sent if the tool takes it, unless it is a model's habit. That shows
    in a null for a field that takes none, or in one that would replace a draft's value beside another change.
    """
    from sayso_shared.plugin_host.formats import fits  # It is slow to import, and seldom needed.

    properties, required = contract.action.schema["properties"], contract.action.schema.get("required", ())
    held = revised.fields if revised else {}
    nulls = [name for name, value in raw.items() if value is None and name not in unset]
    nullable = [name for name in nulls if name in properties and fits(properties[name], None, ())]
    is_habit = nullable != nulls
    gone = {name for name, value in fields.items() if value is None}
    sent = [name for name in nullable if name in gone or (name not in held and (not is_habit or name in required))]
    if revised:
        revised = replace(revised, fields={name: value for name, value in held.items() if name not in gone})
    return {name: value for name, value in fields.items() if name not in gone} | dict.fromkeys(sent), revised


def changes_mark(contract: Contract) -> bool:
    """Return whether the action takes `important: false` to mean that saved todos lose their mark."""
    action = contract.action
    return action.operation == "update" and MARK in action.schema["properties"] and not contract.plugin.is_installed


def _held(raw: Fields, contract: Contract, revised: Draft | None) -> list[Fields]:
    """Return the values that an input can repeat without changing anything.

    With a draft, they are its own and then each item's. Without one, there is only the field that names the target.
    """
    if revised is None:
        return [{name: raw.get(name) for name in list(contract.action.schema["properties"])[:1]}]
    return [revised.fields, *(items_of(revised.fields) if contract.action.is_batch else ())]


def _find_meant_nulls(raw: Fields, contract: Contract, held: Sequence[Fields], can_go: set[str]) -> set[str]:
    """Return the fields whose nulls are all that the input changes. `can_go` are those that have a value to lose.

    The set is empty if the nulls look like a habit: one stands beside a real change, one is for a field with
    nothing to lose, or the subject is among several.
    """
    parts, is_installed = _parts(raw, contract), contract.plugin.is_installed
    nulls = {name for part in parts for name, value in part.items() if value is None and name != WAS}
    if not nulls:
        return nulls
    # In a built-in action, false is the default, or else a habit.
    is_only_change = _changes_nothing(
        parts, held, lambda name, value: name != WAS and value is not None and (is_installed or value is not False)
    )
    blanks_subject = len(nulls) > 1 and subject_of(contract) in nulls
    return nulls if is_only_change and nulls <= can_go and not blanks_subject else set()


def _parts(input: Fields, contract: Contract) -> list[Fields]:
    """Return the input's own fields, and then those of each item, if it is a batch's."""
    if not (contract.action.is_batch and isinstance(items := input.get("items"), list) and items):
        return [input]
    return [{name: input[name] for name in input if name != "items"}, *(i for i in items if isinstance(i, dict))]


def _changes_nothing(parts: Sequence[Fields], held: Sequence[Fields], counts: Callable[[str, Any], bool]) -> bool:
    """Return whether no item comes or goes, and each value that `counts` is what its own part already holds."""
    # Both lists start with the top level. A draft of one todo has no items, and counts as a batch of one.
    keeps_items = len(parts) in (1, max(len(held), 2))
    return keeps_items and all(
        value is not None and _holds(_held_by(part, held), name, value)
        for part in parts
        for name, value in part.items()
        if counts(name, value)
    )


def _held_by(part: Fields, held: Sequence[Fields]) -> Sequence[Fields]:
    """Return the values of the item that a part names by its number, or else all that are held."""
    return [values for number, values in enumerate(held[1:], 1) if number == part.get(WAS)] or held


def _holds(held: Sequence[Fields], name: str, value: Any) -> bool:
    return any(values.get(name) == value for values in held)


def _read_unset(item: Fields) -> list[str]:
    unset = item.get(UNSET)
    if unset and not (isinstance(unset, list) and all(isinstance(name, str) for name in unset)):
        raise InvalidInput
    return list(unset or ())
