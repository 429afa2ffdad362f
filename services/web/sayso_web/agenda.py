"""What a person can do in their todo list. Each action is the agenda plugin's, and takes the same path as in chat."""

import dataclasses
import re
from uuid import UUID

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, func, select

from sayso.actions import Person, Shortcut
from sayso.todos import Todo
from sayso_shared.chat.inputs import Call
from sayso_shared.chat.intake import TOASTS, Intake
from sayso_shared.chat.proposals import Asker
from sayso_shared.chat.replies import QUEUE_REPLIES, Press, Replies
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.db.database import Database, as_parameter
from sayso_shared.plugin_host.registry import Catalog, Registry
from sayso_shared.text import storable
from sayso_shared.todos.store import StoredTodos
from sayso_web.browsers import Browsers, Visitor
from sayso_web.forms import accept, new_form_id, note_submission, read_key
from sayso_web.listener import Listener
from sayso_web.todos import Search, TodoLists

LONGEST_FIELD = 500
LONGEST_SEARCH = 100
LABELS = {"complete": "Done", "reopen": "Reopen"}
CHANGED = "That todo has changed since it was shown, so nothing was done. Look again."
TODO = "/todos/<int(max=999999999):number>"


def agenda_pages(db: Database, browsers: Browsers, listener: Listener, intake: Intake, registry: Registry) -> Blueprint:
    """Return the routes of the todo list: searching it, and finishing, reopening, changing or deleting a todo."""
    pages = Blueprint("agenda", __name__)
    lists = TodoLists(db, registry)

    def require(visitor: Visitor, action: str) -> Catalog:
        """Return the visitor's catalog, or end the request if they may not use this action of the agenda."""
        catalog = registry.catalog(visitor.authority)
        if not visitor.may_read_todos or action not in catalog.get("agenda", {}):
            abort(403, "You are not allowed to do this.")
        return catalog

    def require_as_shown(connection: Connection, visitor: Visitor, number: int, *, done: bool) -> Todo:
        """Return the todo. A click is an approval, so it counts only for the todo exactly as it was shown."""
        todo = StoredTodos(connection, visitor.person_id).get(number)
        shown = request.form.get("revision"), request.form.get("due"), done
        if todo is None or shown != (str(todo.revision), todo.seen_from(visitor.timezone).due.isoformat(), todo.done):
            listener.announce(visitor.chat_id, only_talk=False)
            abort(409, CHANGED)
        return todo

    @pages.get("/todos")
    def search() -> ResponseReturnValue:
        return {"todos": lists.search(browsers.require_visitor(), _read_search()).draw()}

    @pages.post(f"{TODO}/<any(complete, reopen):verb>")
    def press(number: int, verb: str) -> ResponseReturnValue:
        """Make a button for this click and tap it. A repeat taps the same button, which acts only once."""
        visitor = browsers.require_visitor()
        catalog = require(visitor, f"propose_{verb}")
        # The key is new each time, so that a click that found the chat busy can be tried again.
        key = f"{read_key(visitor)}:{new_form_id()}"
        with db.begin() as connection:
            submission = note_submission(connection)
            button = Press(UUID(submission.token), 0)
            if submission.is_first:
                todo = require_as_shown(connection, visitor, number, done=verb == "reopen")
                _store_button(connection, visitor, catalog, todo, verb, button)
        verdict = intake.tap(key, visitor.address, button.data)
        listener.announce_tap(visitor.chat_id, verdict)
        return {"toast": TOASTS[verdict]}

    @pages.post(f"{TODO}/<any(change, delete):verb>")
    def ask(number: int, verb: str) -> ResponseReturnValue:
        """Ask for a change or a deletion.

        The plugin checks the fields, and its preview or question appears in the chat.
        """
        visitor, action = browsers.require_visitor(), f"propose_{verb}"
        require(visitor, action)
        changes = _read_changes() if verb == "change" else {}
        accept(db, intake, visitor, Call("agenda", action, {"todo": f"#{number}"} | changes))
        listener.announce(visitor.chat_id)
        return "", 204

    return pages


def _store_button(
    connection: Connection, visitor: Visitor, catalog: Catalog, todo: Todo, verb: str, button: Press
) -> None:
    """Store a button whose tap approves this verb for this todo, as if a list in the chat had shown it."""
    replies, name = Replies(), f"#{todo.number}"
    now = connection.execute(select(func.now())).scalar_one()
    asker = Asker(visitor.person_id, None, Person(visitor.timezone, visitor.now, list(catalog)))
    shortcut = Shortcut(LABELS[verb], f"propose_{verb}", {"todo": name}, todo)
    lines = [(name, todo.description), ("Due", todo.seen_from(visitor.timezone).when)]
    Shortcuts(replies, catalog, asker, now).buttons("agenda", [shortcut], lines, None)
    [presentation] = replies.presentations
    replies.presentations = [dataclasses.replace(presentation, id=button.presentation_id)]
    connection.execute(QUEUE_REPLIES, {"recipients": as_parameter([{"chat_id": visitor.chat_id, "replies": replies}])})


def _read_search() -> Search:
    words, page = storable(request.args.get("words", "")).strip(), request.args.get("page", "1")
    if len(words) > LONGEST_SEARCH:
        abort(400, f"A search can have up to {LONGEST_SEARCH} characters.")
    if not re.fullmatch("[1-9][0-9]{0,5}", page):
        abort(400, "That is no page of the list.")
    return Search(words, request.args.get("status") == "done", request.args.get("group", ""), int(page))


def _read_changes() -> dict[str, str]:
    changes = {name: storable(request.form[name]) for name in ("description", "date", "time") if name in request.form}
    if not changes:
        abort(400, "Change the description, date or time first.")
    if any(len(value) > LONGEST_FIELD for value in changes.values()):
        abort(400, f"A todo can have up to {LONGEST_FIELD} characters.")
    return changes
