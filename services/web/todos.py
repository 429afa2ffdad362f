"""A person's own open todos, as shown beside the chat."""

import itertools

from flask import render_template

from services.web.browsers import Visitor
from shared.database import Database, load_sql

LIST_TODOS = load_sql(__file__, "list_todos")

# For each of overdue, today and later.
MOST_SHOWN = 15
MOST_COUNTED = 500


def draw_todos(db: Database, visitor: Visitor) -> str:
    today = visitor.now.date()
    rows = db.run(
        LIST_TODOS, person_id=visitor.person_id, today=today, most_shown=MOST_SHOWN, most_counted=MOST_COUNTED
    )
    groups = {name: list(todos) for name, todos in itertools.groupby(rows, key=lambda row: row["group"])}
    return render_template("todos.html", groups=groups, today=today, most_counted=MOST_COUNTED, zone=visitor.timezone)
