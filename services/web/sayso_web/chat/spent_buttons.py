"""Finds the buttons on rings, digests and lists whose todos have been dealt with since."""

from collections.abc import Sequence

from flask import abort
from pydantic import TypeAdapter

from sayso.todos import Todo
from sayso_shared.chat.replies import read_button_data
from sayso_shared.db.database import Database, Row, load_sql
from sayso_web.browsers import Visitor

FIND_SPENT_BUTTONS = load_sql(__file__, "find_spent_buttons")

read_todo = TypeAdapter(Todo).validate_python

MOST_BUTTONS = 100


def find_spent_buttons(db: Database, visitor: Visitor, buttons: Sequence[str]) -> list[str]:
    """Return the data of those buttons of which a todo has been finished, changed or deleted since they were shown."""
    if len(buttons) > MOST_BUTTONS:
        abort(400, f"Ask about up to {MOST_BUTTONS} buttons at a time.")
    presses = [{"data": data, **press._asdict()} for data in buttons if (press := read_button_data(data))]
    rows = db.run(FIND_SPENT_BUTTONS, presses=presses, chat_id=visitor.chat_id, person_id=visitor.person_id)
    return list(dict.fromkeys(row["data"] for row in rows if not _is_as_shown(row)))


def _is_as_shown(row: Row) -> bool:
    if row["revision"] is None:
        return False
    shown, stored = read_todo(row["shown"]), read_todo(row)
    # Finishing one occurrence of a repeat leaves its revision as it is, and only moves on what is due.
    has_moved_on = stored.due_at and shown.due_at and stored.due_at > shown.due_at
    return stored.revision == shown.revision and not has_moved_on
