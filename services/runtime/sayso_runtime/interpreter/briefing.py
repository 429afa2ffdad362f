"""Prepares the interpreter for one turn. It runs in the worker, so unlike a model it may look at saved todos."""

from collections.abc import Sequence
from functools import cache

from sayso.repeats import moment
from sayso.todos import Todo
from sayso_runtime.drafts.plugin_caller import TodosOnDemand
from sayso_runtime.interpreter.loading import Loading
from sayso_runtime.interpreter.provider import Interpreter
from sayso_runtime.model.provider import Said
from sayso_runtime.turns.lookups import find_drafted_todos
from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.db.database import Database
from sayso_shared.db.tables import alarms, tasks
from sayso_shared.todos.store import select_todos, todo_of


def brief_interpreter(
    loading: Loading, db: Database, turn: Turn, said: Sequence[Said], drafts: Sequence[Draft]
) -> tuple[Interpreter, list[Draft]]:
    """Return an interpreter that knows this person's todos and latest ring, and the drafts that they may mean."""
    todos = TodosOnDemand(db.begin, turn.person_id)
    meant = todos.get_many(said[0].about) if said[0].about else [] if said[0].reply_to else _find_rung(db, turn)
    latest = next((event.draft_id for event in reversed(turn.events) if event.draft_id), None)
    approved = cache(lambda: todos.get_many(find_drafted_todos(db, turn, latest)))
    # Any words could answer "Which todo?", so such a question lapses once the talk has moved on.
    drafts = [each for each in drafts if each.awaiting not in ("description", "todo") or latest in (None, each.id)]
    return Interpreter(loading.wait(), todos, meant, approved), drafts


def _find_rung(db: Database, turn: Turn) -> list[Todo]:
    """Return the reminder that has rung since the last exchange, if it is the only one."""
    query = select_todos().where(
        alarms.c.person_id == turn.person_id, alarms.c.rang_on.is_not(None), tasks.c.status == "todo"
    )
    with db.begin() as connection:
        due = [todo_of(row) for row in connection.execute(query)]
    if turn.events:
        since = turn.events[-1].created_at
        due = [todo for todo in due if (at := todo.due_at) and moment(at.date(), at.time(), todo.timezone) > since]
    return due if len(due) == 1 else []
