"""Translates between wishes and the plugins' actions: an open draft into a wish, and a wish into a call."""

import contextlib
import datetime
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, get_args

from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.background import Background
from sayso_runtime.interpreter.wishes import (
    AGENDA,
    LISTS,
    REMINDER,
    TEAM,
    TODO,
    AddWish,
    Call,
    Drafted,
    EditWish,
    Item,
    Removed,
    Schedule,
    Vague,
    Verb,
)
from sayso_runtime.model.provider import OpenDraft

CREATE, ADD, HAND_OVER = "propose_create", "propose_add", "propose_hand_over"
_VERBS: dict[str, Verb] = {f"propose_{verb}": verb for verb in get_args(Verb)}

Parsed = TypeVar("Parsed")


def as_wish(draft: OpenDraft) -> Drafted | None:
    """Return the wish that a draft holds, or None if the interpreter cannot correct a draft of that action."""
    fields = draft.fields
    if draft.plugin == AGENDA and draft.action in _VERBS:
        chosen = {"todo": fields["todo"]} if "todo" in fields else {}
        return EditWish(_VERBS[draft.action], chosen, _as_item(fields), revises=draft.name, awaiting=draft.awaiting)
    if (draft.plugin, draft.action) in ((TODO, CREATE), (REMINDER, CREATE), (LISTS, ADD), (TEAM, HAND_OVER)):
        items = [Item(list=fields.get("list")) | _as_item(each) for each in fields.get("items") or [fields]]
        person = fields.get("person", "") if draft.plugin == TEAM else None
        return AddWish(tuple(items), person, revises=draft.name, awaiting=draft.awaiting)
    return None


def as_call(wish: Drafted | Call, draft: OpenDraft | None, background: Background) -> Call:
    """Return the call that carries out the wish. `draft` is the one it revises."""
    if isinstance(wish, Call):
        return replace(wish, input=_written(wish.input))
    if isinstance(wish, EditWish):
        call = Call(AGENDA, f"propose_{wish.verb}", _written(wish.chosen | _values(wish.change)))
    else:
        call = _adding(wish, draft, background)
    items = wish.items if isinstance(wish, AddWish) else [wish.change]
    remark = " ".join(dict.fromkeys(item.schedule.remark for item in items if item.schedule.remark))
    if isinstance(wish, AddWish) and wish.person is not None:  # The answer will be read on the receiver's clock.
        remark = remark.replace(replies.ON_YOUR_CLOCK, replies.ON_THEIR_CLOCK)
    if background.has_reminders and any(item.schedule.repeat is Vague.REPEAT for item in items):
        remark = f"{remark} {replies.KNOWN_REPEATS}".lstrip()
    if draft and call.plugin != LISTS:  # Only what changes, and the field that Sayso has just asked for.
        new = {name: v for name, v in call.input.items() if v != draft.fields.get(name, ...) or name == draft.awaiting}
        call = replace(call, input=new)
    elif call.action == CREATE:  # The core asks for a required field that is left out, but a repeat needs no time.
        unclear = ("repeat", "time") if "repeat" in call.input and background.has_lists else ("repeat",)
        call = replace(call, input={name: value for name, value in call.input.items() if value or name in unclear})
    return replace(call, revises=draft.name if draft else None, remark=remark)


def _adding(wish: AddWish, draft: OpenDraft | None, background: Background) -> Call:
    """Return the call of the simplest plugin that can hold these new todos."""
    items = [_settled(item, background) for item in wish.items]
    item, schedule, was = items[0], items[0].schedule, draft and draft.plugin
    if wish.person is not None:
        relative = schedule.relative or (False if draft and draft.fields.get("relative") else None)
        given = _values(Item(item.description, schedule)) | {"person": wish.person or None, "relative": relative}
        return Call(TEAM, HAND_OVER, _written(given))
    has_time = schedule.time not in (None, Removed.NONE)
    is_silent = not has_time and (item.important or schedule.rings)
    needs_lists = len(items) > 1 or was == LISTS or item.list or item.note or schedule.date is Removed.NONE or is_silent
    if needs_lists and background.has_lists:
        had_own = draft and any("list" in each for each in draft.fields.get("items", ()))  # Left out, it would stay.
        shared = None if had_own or any(each.list != item.list for each in items) else item.list
        listed = [_values(replace(each, list=None) if shared else each) for each in items if each.description]
        return Call(LISTS, ADD, _written({"items": [_written(each, "?") for each in listed] or None, "list": shared}))
    day = None if schedule.date is Removed.NONE else schedule.date
    rings = schedule.rings or (was == REMINDER and schedule.time is not Removed.NONE)
    if rings and (background.has_reminders or isinstance(schedule.repeat, str)):  # No todo can stand in for a repeat.
        return Call(REMINDER, CREATE, _written(_values(replace(item, list=None, note=None)) | {"date": day or ""}))
    fields = {"description": item.description, "date": day}
    if wish.is_forwarded and background.has_lists and not schedule.rings:  # Only a batch has room for its note.
        return Call(LISTS, ADD, {"items": [_written({name: value or "?" for name, value in fields.items()}, "?")]})
    return Call(TODO, CREATE, _written(fields))  # The core explains the rest.


def _settled(item: Item, background: Background) -> Item:
    """Return the item with the day that its time or repeat implies, or without them if it is to have no day."""
    day, hour, rule = item.schedule.date, item.schedule.time, item.schedule.repeat
    if day is Removed.NONE and item.schedule.rings:
        return item.at(Schedule(time=Removed.NONE, repeat=Removed.NONE))
    if rule is Vague.REPEAT and not background.has_reminders:
        return replace(item, schedule=Schedule(Vague.DATE))
    if day is None and rule not in (None, Removed.NONE):
        return item.at(Schedule(background.today))
    if day is None and background.has_reminders and isinstance(hour, datetime.time):
        is_past = max((hour, *(item.schedule.later_times or ()))) <= background.now.time()
        return item.at(Schedule(background.today + datetime.timedelta(is_past)))
    return item


def _as_item(fields: Mapping[str, Any]) -> Item:
    def read(name: str, parse: Callable[[str], Parsed]) -> Parsed | Removed | None:
        with contextlib.suppress(KeyError, ValueError):  # A draft may hold a value that was refused, or none.
            return Removed.NONE if fields[name] is None else parse(str(fields[name]))
        return None

    times = fields.get("later_times")
    later = tuple(map(datetime.time.fromisoformat, times)) if isinstance(times, list) else None
    day, hour = read("date", datetime.date.fromisoformat), read("time", datetime.time.fromisoformat)
    schedule = Schedule(day, hour, read("repeat", str), later, relative=fields.get("relative"))
    return Item(fields.get("description"), schedule, read("list", str), read("note", str), fields.get("important"))


def _values(item: Item) -> dict[str, Any]:
    return vars(item) | vars(item.schedule) | {"schedule": None, "remark": None, "relative": None}


def _written(fields: Mapping[str, Any], unclear: str = "") -> dict[str, Any]:
    """Return the fields as an action's input. A vague value becomes the text `unclear`, which the core asks about.

    One that is to go becomes None.
    """

    def write(value: object) -> object:
        match value:
            case Vague():
                return unclear
            case Removed() | ():
                return None
            case datetime.date():
                return value.isoformat()
            case datetime.time():
                return f"{value:%H:%M}"
            case tuple():
                return list(map(write, value))
        return value

    return {name: write(value) for name, value in fields.items() if value is not None}
