"""What a person can do in their todo list. Each action is the agenda plugin's, and takes the same path as in chat."""

import re

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from sqlalchemy import func, select

from sayso.actions import Person, Shortcut
from services.web.browsers import Browsers, Visitor
from services.web.forms import accept, read_key
from services.web.listener import Listener
from services.web.todos import Search, TodoLists
from shared.database import Database
from shared.inputs import Call
from shared.intake import TOASTS, Intake
from shared.messages import storable
from shared.proposals import Asker
from shared.registry import Catalog, Registry
from shared.shortcuts import Shortcuts
from shared.speech import SPEAK, Speech
from shared.todos import StoredTodos

LONGEST_FIELD = 500
LONGEST_SEARCH = 100
LABELS = {"complete": "Done", "reopen": "Reopen"}
CHANGED = "That todo has changed since it was shown, so nothing was done. Look again."
TODO = "/todos/<int(max=999999999):number>"


def agenda_pages(db: Database, browsers: Browsers, listener: Listener, intake: Intake, registry: Registry) -> Blueprint:
    pages = Blueprint("agenda", __name__)
    lists = TodoLists(db, registry)

    def require(visitor: Visitor, action: str) -> Catalog:
        catalog = registry.catalog(visitor.authority)
        if not visitor.may_read_todos or action not in catalog.get("agenda", {}):
            abort(403, "You are not allowed to do this.")
        return catalog

    @pages.get("/todos")
    def search() -> ResponseReturnValue:
        return {"todos": lists.search(browsers.require_visitor(), _read_search()).draw()}

    @pages.post(f"{TODO}/<any(complete, reopen):verb>")
    def press(number: int, verb: str) -> ResponseReturnValue:
        """The click is the approval, so it counts only for the todo exactly as it was shown."""
        visitor, action = browsers.require_visitor(), f"propose_{verb}"
        catalog, key = require(visitor, action), read_key(visitor)
        with db.begin() as connection:
            todo = StoredTodos(connection, visitor.person_id).get(number)
            now = connection.execute(select(func.now())).scalar_one()
        shown = request.form.get("revision"), request.form.get("due"), verb == "reopen"
        if todo is None or shown != (str(todo.revision), todo.due.isoformat(), todo.done):
            listener.announce(visitor.chat_id, only_talk=False)
            abort(409, CHANGED)
        speech = Speech()
        asker = Asker(visitor.person_id, None, Person(visitor.timezone, visitor.now, list(catalog)))
        shortcut = Shortcut(LABELS[verb], action, {"todo": f"#{number}"}, todo)
        lines = [(f"#{number}", todo.description), ("Due", todo.when)]
        [button] = Shortcuts(speech, catalog, asker, now).buttons("agenda", [shortcut], lines, None)
        db.run(SPEAK, speakers=[{"chat_id": visitor.chat_id, "speech": speech}])
        return {"toast": TOASTS[intake.tap(key, visitor.address, button.data)]}

    @pages.post(f"{TODO}/<any(change, delete):verb>")
    def ask(number: int, verb: str) -> ResponseReturnValue:
        """This only asks. The plugin checks the fields, and its preview or question appears in the chat."""
        visitor, action = browsers.require_visitor(), f"propose_{verb}"
        require(visitor, action)
        changes = _read_changes() if verb == "change" else {}
        accept(db, intake, visitor, Call("agenda", action, {"todo": f"#{number}"} | changes))
        listener.announce(visitor.chat_id)
        return "", 204

    return pages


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
