"""Serves a person's open todos to their calendar app. The address is the only credential."""

import io

import gevent
from flask import Flask, Response, abort
from gevent.lock import Semaphore

from sayso_shared.db.database import Database
from sayso_shared.db.tables import visible_tasks
from sayso_shared.todos.calendar import write_calendar
from sayso_shared.todos.feeds import find_calendar
from sayso_shared.todos.store import select_visible, todo_of

CHUNK = 200
HEADERS = {"Cache-Control": "private, no-store", "X-Content-Type-Options": "nosniff", "X-Robots-Tag": "noindex"}


def add_feed(app: Flask, db: Database) -> None:
    # Feeds must leave connections for Telegram's updates.
    readers = Semaphore(2)

    @app.get("/calendar/<token>.ics")
    def feed(token: str) -> Response:
        # Sent only once it is whole: a slow reader holds no transaction, and a failure cannot look like fewer todos.
        file = io.BytesIO()
        with readers, db.begin() as connection:
            person_id = find_calendar(connection, token) or abort(404, "There is no such calendar.")
            query = select_visible(person_id).where(visible_tasks.c.status == "todo")
            query = query.where(visible_tasks.c.date.is_not(None)).order_by(visible_tasks.c.number)
            rows = connection.execute(query.execution_options(yield_per=CHUNK))
            for count, piece in enumerate(write_calendar(map(todo_of, rows)), 1):
                file.write(piece)
                if count % CHUNK == 0:
                    gevent.sleep(0)
        return Response(file.getvalue(), mimetype="text/calendar", headers=HEADERS)
