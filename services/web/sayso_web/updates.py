"""The stream of server-sent events that keeps an open page current. While nothing happens, it asks Postgres nothing."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import orjson
from flask import Blueprint, Response, request, stream_with_context
from gevent.event import Event
from sqlalchemy import text

from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_web.browsers import Browsers, Visitor
from sayso_web.chat.inbox import draw_inbox
from sayso_web.chat.transcript import START, Mark, Page, Transcripts
from sayso_web.listener import Listener
from sayso_web.todos.panel import DrawnRows, TodoPanel
from sayso_web.todos.reading import TodoLists

USES_INTERPRETER = text("SELECT EXISTS (SELECT FROM live_workers WHERE kind = 'interpreter') AS yes")

# Lets either end notice that the other has gone, and keeps proxies from closing the stream.
HEARTBEAT_SECONDS = 15
HEARTBEAT = b":\n\n"


class Tab:
    """What one open page has been sent, so that each update holds only what changed."""

    def __init__(
        self,
        db: Database,
        transcripts: Transcripts,
        lists: TodoLists,
        uses_interpreter: Callable[["Tab"], bool],
        mark: Mark,
    ) -> None:
        self._db = db
        self._transcripts = transcripts
        self._lists = lists
        self._uses_interpreter = uses_interpreter
        self._rows: DrawnRows = {}
        self._panel: TodoPanel | None = None
        self._mark = mark
        self._shown: dict[str, Any] = {}

    def update(self, visitor: Visitor, changed: set[str]) -> dict[str, Any]:
        """Return what has changed since the last update, which is empty if nothing has."""
        page = self._transcripts.page(visitor, after=self._mark) if "talk" in changed else Page([], None, self._mark)
        state = self._shown | {"mark": str(page.latest), "typing": visitor.unanswered, "today": visitor.now.date()}
        state["name"] = visitor.name
        # The page was read after the visitor, so it may already hold a message's result.
        state["working"] = sorted(set(map(str, visitor.working_messages)) - {entry.id for entry in page.entries})
        # Postgres reads its whole lock table for this, so ask only when Sayso has spoken.
        if not self._shown or page.latest.outbox != self._mark.outbox:
            state["interpreter"] = self._uses_interpreter(self)
        if "inbox" in changed:
            state["inbox"] = draw_inbox(self._db, visitor)
        is_stale = "todos" in changed or state["today"] != self._shown.get("today")
        if is_stale:
            state["controls"] = self._lists.controls(visitor)
        update = {name: value for name, value in state.items() if self._shown.get(name) != value}
        is_stale |= bool(self._panel and self._panel.working != visitor.working_todos)
        if is_stale and (panel := self._lists.overview(visitor)) != self._panel:
            self._panel, self._rows = panel, panel.draw_rows(self._rows)
            update["todos"] = panel.draw(self._rows)
        elif "todos" in changed:  # The tab may be showing a list or a search, with todos that the overview leaves out.
            update["todos_changed"] = True
        if page.entries:
            update["entries"] = page.entries
        if page.earlier:
            # More is new than one page holds, so the tab starts again from this page.
            update["earlier"] = str(page.earlier)
        self._mark, self._shown = page.latest, state
        return update


def update_stream(db: Database, browsers: Browsers, listener: Listener, lists: TodoLists, stopping: Event) -> Blueprint:
    """Return the route that streams a chat's updates to a tab."""
    pages = Blueprint("updates", __name__)

    def ask_about_interpreter(tabs: Sequence[Tab]) -> list[bool]:
        return [db.run(USES_INTERPRETER)[0]["yes"]] * len(tabs)

    transcripts, uses_interpreter = Transcripts(db), Batcher(ask_about_interpreter, key=id)
    stopping.rawlink(lambda _stopping: listener.wake_all())

    def events(chat_id: int, tab: Tab) -> Iterator[bytes]:
        # Whatever ends the stream, the browser asks again and is told why by the status.
        with listener.watch(chat_id) as watch, contextlib.suppress(DatabaseUnavailable):
            while not stopping.is_set():
                changed = watch.take()
                if not (visitor := browsers.visitor()):
                    return
                today = visitor.now.date()
                if update := tab.update(visitor, changed):
                    yield b"data: " + orjson.dumps(update) + b"\n\n"
                # Midnight moves todos between groups.
                while not watch.woken.wait(HEARTBEAT_SECONDS) and visitor.now.date() == today:
                    yield HEARTBEAT

    @pages.get("/chat/updates")
    def stream() -> Response:
        visitor = browsers.require_visitor()
        tab = Tab(db, transcripts, lists, uses_interpreter, Mark.read(request.args.get("after", str(START))))
        # gevent would end a streamed response to HEAD with a chunk, which corrupts the connection.
        body = stream_with_context(events(visitor.chat_id, tab)) if request.method == "GET" else b""
        return Response(body, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})

    return pages
