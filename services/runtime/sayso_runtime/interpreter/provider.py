"""Turns a wish into the tool calls of a turn's two requests."""

import datetime
from dataclasses import replace
from functools import cache, partial
from typing import Any

from sayso.host import TodoReader
from sayso.todos import Todo as SavedTodo
from sayso_runtime.interpreter import replies
from sayso_runtime.interpreter.conversation import understand
from sayso_runtime.interpreter.drafts import AGENDA, CREATE, REMINDER, TODO, as_fields, changes_only
from sayso_runtime.interpreter.naming import names
from sayso_runtime.interpreter.plugin_questions import answered_draft, fill
from sayso_runtime.interpreter.wishes import EditWish, ListWish, Removed, Schedule, TodoWish, Vague
from sayso_runtime.model.provider import Discard, ModelRequest, Situation, ToolCall
from sayso_runtime.turns.events import FixedReply


class Interpreter:
    """The provider that works by rules, from a request's typed situation and never from its prose.

    Both calls of a turn read the same situation, and so reach the same wish. It calls what was asked for even if the
    person may not use it, since the core then tells them so.
    """

    name = "built-in"
    model = "interpreter"

    def __init__(self, todos: TodoReader | None = None, rung: SavedTodo | None = None) -> None:
        """Make an interpreter for one turn. `rung` is the reminder whose ring the person may be answering."""
        self._is_saved = cache(partial(_is_saved, todos)) if todos else lambda _: False
        self._rung = rung

    def ask(self, request: ModelRequest) -> ToolCall | Discard | FixedReply:
        situation = request.situation
        wish = understand(situation, self._is_saved, self._rung)
        if REMINDER not in situation.catalog:
            # A todo can stand in for a reminder that rings once, but not for one that repeats.
            unlimited = replace(situation, catalog=[*situation.catalog, REMINDER])
            meant = understand(unlimited, self._is_saved, self._rung)
            if isinstance(meant, TodoWish) and isinstance(meant.schedule.repeat, str):
                situation, wish = unlimited, meant
        asked = answered_draft(situation, wish)
        if isinstance(asked, Discard):
            return asked
        if asked:
            call = fill(asked, situation) if situation.plugin else {"plugin": asked.plugin}
        elif isinstance(wish, Discard):
            return wish
        else:
            call = wish if isinstance(wish, FixedReply) else _call(wish, situation)
        if isinstance(call, FixedReply):
            return call
        if situation.plugin is None:
            return ToolCall({"plugin": call["plugin"]})
        return ToolCall(call | {"load_nonce": situation.nonce})


def _is_saved(todos: TodoReader, words: str) -> bool:
    found = todos.search(words=words.split())[0]
    return any(names(words, todo.description) for todo in found)


def _call(wish: TodoWish | EditWish | ListWish, situation: Situation) -> dict[str, Any] | FixedReply:
    """Return the plugin, action and input that carry out the wish, or a question that must come first."""
    if isinstance(wish, ListWish):
        return {"plugin": AGENDA, "action": "list", "input": as_fields(wish)}
    draft = next((draft for draft in situation.drafts if draft.name == wish.revises), None)
    plugin, action, fields = TODO, CREATE, as_fields(wish)
    if isinstance(wish, EditWish):
        plugin, action = AGENDA, f"propose_{wish.verb}"
    elif wish.schedule.time is Removed.NONE:
        fields = as_fields(replace(wish, schedule=Schedule(wish.schedule.date)))
    elif REMINDER in situation.catalog and (wish.schedule.rings or (draft and draft.plugin == REMINDER)):
        plugin = REMINDER
        fields.setdefault("date", _first_day(wish.schedule, situation))
        # The core would first ask at what time, which makes no sense for "every two hours".
        if wish.schedule.repeat is Vague.REPEAT and not all(map(fields.get, ("description", "date", "time"))):
            return replies.WHICH_REPEATS
    else:
        fields.pop("time", None)  # The core explains that a todo holds no time.
        fields.pop("repeat", None)
    if draft:
        return {"plugin": plugin, "action": action, "input": changes_only(fields, draft), "revises": draft.name}
    if action == CREATE:  # The core asks for a required field that is left out.
        fields = {name: value for name, value in fields.items() if value or name == "repeat"}
    return {"plugin": plugin, "action": action, "input": fields}


def _first_day(schedule: Schedule, situation: Situation) -> str:
    """Return the day for a reminder that names none: today for a repeat, or else the day its time next comes."""
    said = situation.said[-1]
    if schedule.repeat not in (None, Removed.NONE):
        return said.day.isoformat()
    if isinstance(schedule.time, datetime.time):
        return (said.day + datetime.timedelta(schedule.time <= said.time)).isoformat()
    return ""
