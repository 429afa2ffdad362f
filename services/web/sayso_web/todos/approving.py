"""Turns a click in the todo list into an approval, by way of a shortcut button that is stored and then tapped."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple
from uuid import UUID

from flask import abort
from sqlalchemy import Connection, func, select

from sayso.actions import Person, Shortcut
from sayso.calls import Context, Prepared, Question
from sayso.errors import InvalidInput, Refused
from sayso.todos import Todo
from sayso_shared.chat.inputs import Call
from sayso_shared.chat.proposals import Asker
from sayso_shared.chat.replies import Press, Replies, queue_replies
from sayso_shared.chat.shortcuts import Shortcuts
from sayso_shared.db.database import Database
from sayso_shared.plugin_host.contracts import Catalog, plugin_ids
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.todos.store import StoredTodos
from sayso_web.browsers import Visitor
from sayso_web.chat.sending import Sender, read_key
from sayso_web.forms import new_form_id, note_posting
from sayso_web.listener import Listener
from sayso_web.todos.panel import due_mark

CHANGED = "A todo has changed since it was shown, so nothing was done. Look again."
NOT_ALLOWED = "This is turned off, or you are not allowed to do it."


class ShownTodo(NamedTuple):
    """A todo as the page showed it."""

    number: int
    revision: str
    due: str
    """Its `due_mark`, since a repeat moves on without a new revision."""


class NeedsPreview(Exception):
    """Raised when a control did not show all of its effect, so that nothing is stored for its click."""


class Approving:
    """The two ways from the todo list to an action. Each returns the response, and is safe to repeat."""

    def __init__(self, db: Database, listener: Listener, sender: Sender, registry: Registry) -> None:
        self._db = db
        self._listener = listener
        self._sender = sender
        self._registry = registry

    def ask(self, visitor: Visitor, call: Call) -> dict[str, str]:
        """Have the call's preview, or its question, appear in the chat."""
        self._require(visitor, call)
        self._sender.send(visitor, call)
        return {"verdict": "asked", "toast": ""}

    def approve(
        self,
        visitor: Visitor,
        call: Call,
        shown: Sequence[ShownTodo] = (),
        needs_preview: Callable[[Todo], bool] = lambda _: False,
        *,
        has_values: bool,
    ) -> dict[str, str]:
        """Make a button for this click and tap it. A repeat taps the same button, which acts only once.

        `has_values` says that the call holds what the person typed or chose, besides the todos that it names.
        """
        catalog = self._require(visitor, call)
        # This service runs no installed code, so only a preview can tell what a transform makes of the values.
        may_be_transformed = has_values and bool(self._registry.hooks("transform"))
        # The key is new each time, so that a click that found the chat busy can be tried again.
        key = f"{read_key(visitor)}:{new_form_id()}"
        try:
            with self._db.begin() as connection:
                posting = note_posting(connection)
                button = Press(UUID(posting.token), 0)
                if posting.is_first:
                    stored = StoredTodos(connection, visitor.person_id)
                    prepared = _prepare(stored, visitor, catalog, call)
                    # Checked after the plugin has read them, so that no change can come between the two.
                    if any(map(needs_preview, self._require_as_shown(stored, visitor, shown))):
                        raise NeedsPreview
                    if isinstance(prepared, str):
                        abort(400, prepared)
                    if may_be_transformed:
                        raise NeedsPreview
                    _store_button(connection, visitor, catalog, call, prepared, button)
        except NeedsPreview:
            return self.ask(visitor, call)
        return self._sender.tap(visitor, key, button.data)

    def _require(self, visitor: Visitor, call: Call) -> Catalog:
        """Return the visitor's catalog, or end the request if they may not use this action."""
        catalog = self._registry.catalog(visitor.authority)
        if not visitor.may_read_todos or call.action not in catalog.get(call.plugin, {}):
            abort(403, NOT_ALLOWED)
        return catalog

    def _require_as_shown(self, stored: StoredTodos, visitor: Visitor, shown: Sequence[ShownTodo]) -> list[Todo]:
        """Return the todos. A click is an approval, so it counts only for todos that are exactly as they were shown."""
        todos = [todo.seen_from(visitor.timezone) for todo in stored.get_many([each.number for each in shown])]
        if [ShownTodo(todo.number, str(todo.revision), due_mark(todo)) for todo in todos] != list(shown):
            self._listener.announce(visitor.chat_id, only_talk=False)
            abort(409, CHANGED)
        return todos


def _person(visitor: Visitor, catalog: Catalog) -> Person:
    return Person(visitor.timezone, visitor.now, plugin_ids(catalog), visitor.person_id, visitor.name)


def _prepare(stored: StoredTodos, visitor: Visitor, catalog: Catalog, call: Call) -> Prepared | str:
    """Return the proposal that the plugin makes of this call, or its reason for making none."""
    plugin = catalog[call.plugin][call.action].plugin
    context = Context(_person(visitor, catalog), plugin.settings)
    try:
        prepared = plugin.calls.prepare(call.action, call.input, context, {"TodoReader": stored})
    except Refused as refusal:
        return str(refusal)
    except InvalidInput:
        return "That cannot be done as it was asked."
    return prepared.text if isinstance(prepared, Question) else prepared


def _store_button(
    connection: Connection, visitor: Visitor, catalog: Catalog, call: Call, prepared: Prepared, button: Press
) -> None:
    """Store a button whose tap approves this proposal, as if a message in the chat had shown it."""
    replies, now = Replies(), connection.execute(select(func.now())).scalar_one()
    shortcuts = Shortcuts(replies, catalog, Asker(visitor.person_id, None, _person(visitor, catalog)), now)
    shortcut = Shortcut(call.action, call.action, prepared.content, prepared.target)
    if not shortcuts.buttons(call.plugin, [shortcut], prepared.preview and prepared.preview.lines, None):
        abort(403, NOT_ALLOWED)
    replies.presentations = [dataclasses.replace(replies.presentations[0], id=button.presentation_id)]
    queue_replies(connection, [(visitor.chat_id, replies)])
