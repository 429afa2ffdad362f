"""Makes a model's ordinary habits harmless: empty values for what it leaves out, and fields of another action."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from sayso.calls import Fields, Place
from sayso.fields import QUESTION, REMOVABLE
from sayso_runtime.drafts.drafting import Drafting
from sayso_shared.plugin_host.contracts import Contract

EMPTY: tuple[Any, ...] = (None, "", [], {})


def read_input(drafting: Drafting, contract: Contract, input: Fields) -> Fields:
    """Return the values that a model's input gives this action. The person is told of any that it cannot take."""
    fields, strays = _without_strays(input, contract, drafting.catalog[contract.plugin.manifest.id].values())
    if strays:
        names = ", ".join(f"“{name.replace('_', ' ')}”" for name in strays)
        drafting.outcome.show_and_remember(f"I had to leave out {names}, so check what follows.")
    return _without_empties(_without_nulls(fields, contract), partial(drafting.caller.find_refused, contract))


def _without_strays(input: Fields, contract: Contract, offered: Iterable[Contract]) -> tuple[Fields, list[str]]:
    """Return the input without what only another action takes, and the names of those strays that said something.

    The tool has one schema for all the `offered` actions, since providers refuse or garble a choice of schemas.
    """
    own = contract.action.schema["properties"]
    others = [each.action.schema["properties"] for each in offered if each is not contract]
    if not others:
        return input, []

    def is_stray(name: str, value: Any) -> bool:
        theirs = [other[name] for other in others if name in other]
        if name not in own:
            return bool(theirs)
        rivals = (schema for schema in theirs if rules_of(schema) != rules_of(own[name]))
        return any(_fits(rival, value) for rival in rivals) and not _fits(own[name], value)

    strays = [name for name, value in input.items() if is_stray(name, value)]
    kept = {name: value for name, value in input.items() if name not in strays}
    return kept, [name for name in strays if input[name]]


def rules_of(schema: dict[str, Any]) -> dict[str, Any]:
    """Return a field's schema without what only explains it."""
    return {key: value for key, value in schema.items() if key not in ("description", QUESTION, REMOVABLE)}


def find_misfits(fields: Fields, old: Contract, new: Contract) -> list[str]:
    """Return the names of a draft's fields that another action has too, but takes another kind of value for."""
    before, after = old.action.schema["properties"], new.action.schema["properties"]
    shared = fields.keys() & before.keys() & after.keys()
    unlike = (name for name in shared if rules_of(before[name]) != rules_of(after[name]))
    return [name for name in unlike if not _fits(after[name], fields[name])]


def _without_nulls(input: Fields, contract: Contract) -> Fields:
    """Return the input without its null fields, or those of a batch's items."""
    known = contract.action.schema["properties"]
    fields = {name: value for name, value in input.items() if value is not None or name not in known}
    if contract.action.is_batch and isinstance(items := fields.get("items"), list):
        places = [("items", at, name) for at, item in enumerate(items) if isinstance(item, dict) for name in item]
        fields = _without(fields, places, (None,))
    return fields


def _without_empties(fields: Fields, find_refused: Callable[[Fields], Sequence[Place]]) -> Fields:
    """Return the fields without the empty values that their action refuses, at any depth. Valid ones stay."""
    # Leaving one out may empty the list or the object that held it.
    while _has_empty(fields) and (fewer := _without(fields, find_refused(fields), EMPTY)) != fields:
        fields = fewer
    return fields


def _has_empty(holder: Any) -> bool:
    values = holder.values() if isinstance(holder, dict) else holder if isinstance(holder, list) else ()
    return any(value in EMPTY or _has_empty(value) for value in values)


def _without(holder: Any, places: Sequence[Place], unwanted: tuple[Any, ...]) -> Any:
    """Return a JSON value without each `unwanted` value that is at one of these places, or on the way to one."""
    if not places or not isinstance(holder, dict | list):
        return holder
    values = holder if isinstance(holder, dict) else dict(enumerate(holder))
    inside: dict[str | int, list[Place]] = {}
    for place in places:
        # Among the steps of a place, pydantic also names the branch of a union.
        if (at := next((at for at, step in enumerate(place) if step in values), None)) is not None:
            inside.setdefault(place[at], []).append(place[at + 1 :])
    kept = {
        step: _without(value, inside.get(step, ()), unwanted)
        for step, value in values.items()
        # An empty item stays, since a batch's correction may match its items by their places.
        if step not in inside or value not in unwanted or (value == {} and isinstance(holder, list))
    }
    return kept if isinstance(holder, dict) else list(kept.values())


def _fits(schema: dict[str, Any], value: Any) -> bool:
    """Return whether the value is of the kind that a field takes. If it is only too long, say, it can be asked for."""
    from sayso_shared.plugin_host.formats import fits  # It is slow to import, and seldom needed.

    return fits(schema, value)
