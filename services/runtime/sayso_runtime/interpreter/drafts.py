"""Translates between wishes and the fields of drafts."""

import contextlib
import datetime
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, get_args

from sayso_runtime.interpreter.wishes import EditWish, ListWish, Removed, Schedule, TodoWish, Vague, Verb
from sayso_runtime.model.provider import OpenDraft

TODO, REMINDER, AGENDA = "todo", "reminder", "agenda"
CREATE = "propose_create"
_VERBS: dict[str, Verb] = {f"propose_{verb}": verb for verb in get_args(Verb)}

Parsed = TypeVar("Parsed")


def is_known(draft: OpenDraft) -> bool:
    """Return whether the draft is of a built-in action for which the interpreter has rules."""
    return draft.action in {TODO: [CREATE], REMINDER: [CREATE], AGENDA: list(_VERBS)}.get(draft.plugin, [])


def as_wish(draft: OpenDraft) -> TodoWish | EditWish:
    fields = draft.fields
    day = _parsed(datetime.date.fromisoformat, fields.get("date"))
    time = _parsed(Removed, fields.get("time")) or _parsed(datetime.time.fromisoformat, fields.get("time"))
    schedule = Schedule(day, time, _parsed(Removed, fields.get("repeat")) or fields.get("repeat"))
    todo = TodoWish(fields.get("description"), schedule)
    if draft.plugin == AGENDA:
        return EditWish(_VERBS[draft.action], fields.get("todo"), todo, draft.name)
    return replace(todo, revises=draft.name)


def as_fields(wish: TodoWish | EditWish | ListWish) -> dict[str, Any]:
    """Return the wish as an action's input. What is unclear becomes an empty text, which the core asks about."""
    match wish:
        case ListWish():
            values = {"text": wish.text, "from": wish.start, "to": wish.end, "done": wish.done or None}
        case EditWish():
            return ({"todo": wish.reference} if wish.reference else {}) | as_fields(wish.change)
        case TodoWish():
            values = {"description": wish.description} | vars(wish.schedule)
    return {name: _written(value) for name, value in values.items() if value is not None}


def changes_only(fields: dict[str, Any], draft: OpenDraft) -> dict[str, Any]:
    """Return the fields that differ from the draft's, and the one that Sayso has just asked for."""
    return {name: value for name, value in fields.items() if value != draft.fields.get(name) or name == draft.awaiting}


def _parsed(parse: Callable[[str], Parsed], value: object) -> Parsed | None:
    with contextlib.suppress(ValueError):  # A draft may hold a value that was refused, or none.
        return parse(str(value))
    return None


def _written(value: object) -> object:
    match value:
        case Vague():
            return ""
        case Removed():
            return value.value
        case datetime.date():
            return value.isoformat()
        case datetime.time():
            return f"{value:%H:%M}"
    return value
