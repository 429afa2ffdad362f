"""What a person can do in their todo list. Each action is a plugin's, and takes the same path as in the chat."""

import re
from collections.abc import Sequence
from functools import partial

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from sayso.calls import Fields
from sayso.todos import LONGEST_DESCRIPTION, LONGEST_LIST_NAME, LONGEST_NOTE, Todo
from sayso_shared.chat.inputs import Call
from sayso_shared.text import storable
from sayso_web.browsers import Browsers
from sayso_web.forms import read_yes_or_no
from sayso_web.todos.approving import Approving, ShownTodo
from sayso_web.todos.panel import Search
from sayso_web.todos.reading import TodoLists

LONGEST = {"description": LONGEST_DESCRIPTION, "date": 10, "time": 8, "list": LONGEST_LIST_NAME, "note": LONGEST_NOTE}
LONGEST_SEARCH = 100
MOST_SELECTED = 200


def todo_pages(browsers: Browsers, lists: TodoLists, approving: Approving) -> Blueprint:
    """Return the routes of the todo list: searching it, adding to it, and acting on one or several of its todos."""
    pages = Blueprint("todos", __name__)

    @pages.get("/todos")
    def search() -> ResponseReturnValue:
        return {"todos": lists.search(browsers.require_visitor(), _read_search()).draw()}

    @pages.post("/todos/add")
    def add() -> ResponseReturnValue:
        visitor = browsers.require_visitor()
        item = {name: value for name, value in _read_typed("description", "date", "list").items() if value}
        return approving.approve(visitor, Call("lists", "propose_add", {"items": [item]}), has_values=True)

    @pages.post("/todos/<numbers>/<any(complete, reopen, change, delete):verb>")
    def act(numbers: str, verb: str) -> ResponseReturnValue:
        """Act on the todos with these numbers, which are separated by commas."""
        visitor, shown = browsers.require_visitor(), _read_shown(numbers)
        changes = _read_changes() if verb == "change" else {}
        named = ", ".join(f"#{todo.number}" for todo in shown)
        call = Call("agenda", f"propose_{verb}", {"todo": named} | changes)
        if verb == "delete":
            return approving.ask(visitor, call)
        needs_preview = partial(_does_more_than_it_shows, changes)
        return approving.approve(visitor, call, shown, needs_preview, has_values=bool(changes))

    return pages


def _does_more_than_it_shows(changes: Fields, todo: Todo) -> bool:
    """Return whether a new day or time would also change a repeat, or take off a time that the form did not show."""
    if todo.recurs:
        return "date" in changes or "time" in changes
    return todo.time is not None and changes.get("date", "") is None and "time" not in changes


def _read_search() -> Search:
    words, list_name = (storable(request.args.get(name, "")).strip() for name in ("words", "list"))
    page = request.args.get("page", "1")
    if max(len(words), len(list_name)) > LONGEST_SEARCH:
        abort(400, f"A search can have up to {LONGEST_SEARCH} characters.")
    if not re.fullmatch("[1-9][0-9]{0,5}", page):
        abort(400, "That is no page of the list.")
    return Search(words, request.args.get("status") == "done", request.args.get("group", ""), int(page), list_name)


def _read_shown(numbers: str) -> Sequence[ShownTodo]:
    """Return each numbered todo as the page showed it. The form gives revisions and due days in the same order."""
    if not re.fullmatch("[0-9]{1,9}(,[0-9]{1,9})*", numbers):
        abort(404)
    columns = [numbers.split(","), *(request.form.get(name, "").split(",") for name in ("revision", "due"))]
    if len(columns[0]) > MOST_SELECTED or len({len(column) for column in columns}) > 1:
        abort(400, f"Name up to {MOST_SELECTED} todos, each with its revision and the day that is due.")
    return [ShownTodo(int(number), revision, due) for number, revision, due in zip(*columns, strict=True)]


def _read_changes() -> Fields:
    """Return the input for a change. A field that was emptied is taken off."""
    typed = _read_typed(*LONGEST)
    changes: Fields = {name: value if value or name == "description" else None for name, value in typed.items()}
    if "important" in request.form:
        changes["important"] = read_yes_or_no("important")
    return changes or abort(400, "Change something first.")


def _read_typed(*names: str) -> dict[str, str]:
    """Return those of these fields that the form has. A list's name is put in quotes, which mean exactly that list."""
    typed = {name: storable(request.form[name]).strip() for name in names if name in request.form}
    for name, value in typed.items():
        if len(value) > LONGEST[name]:
            abort(400, f"A todo's {name} can have up to {LONGEST[name]:,} characters.")
    return typed | ({"list": f'"{typed["list"]}"'} if typed.get("list") else {})
