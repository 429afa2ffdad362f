"""Tells a model of the person's lists, and of the open todos that their message most likely means."""

import re
from collections.abc import Callable, Sequence

from sayso.host import TodoReader
from sayso.text import shorten
from sayso.todos import Todo
from sayso_runtime.model.provider import Situation
from sayso_runtime.turns.turn import Turn
from sayso_shared.plugin_host.contracts import Catalog, contracts_in

MOST_TODOS = 30
MOST_NAMED = 12
MOST_LISTS = 40
LONGEST_DESCRIPTION = 100
ABOUT_SAVED_TODOS = "agenda", "lists", "team"

Ranking = Callable[[str], Sequence[int]]
"""A function that returns the numbers of the open todos that some words may mean, the likeliest first."""


def needs_saved(plugin: str, catalog: Catalog) -> bool:
    """Return whether this plugin works on saved todos, and the person may read those."""
    return plugin in ABOUT_SAVED_TODOS and any("todo:read:self" in each.permissions for each in contracts_in(catalog))


def describe_saved(todos: TodoReader, rank: Ranking, turn: Turn, situation: Situation) -> str:
    """Return the lists' names and the todos, one to a line. The least likely come last, where a cut takes them."""
    found, total = todos.search(undated=True, limit=MOST_TODOS)
    if total > MOST_TODOS:
        words = " ".join(f"{said.text} {said.excerpt}" for said in situation.said)
        sights = [situation.replied, *(past.sight for past in reversed(turn.sights))]
        shown = " ".join(line for sight in sights if sight for line in sight.lines)
        # A number that the person wrote or was shown comes before any match of words.
        named = [*re.findall(r"\b[0-9]{1,9}\b", words), *re.findall(r"#([0-9]{1,9})\b", shown)]
        numbers = [*list(dict.fromkeys(map(int, named)))[:MOST_NAMED], *rank(words)]
        likely = [todo for todo in todos.get_many(numbers) if not todo.done]
        found = list({todo.number: todo for todo in [*likely, *found]}.values())[:MOST_TODOS]
    names = [each.name + (" (shared)" if each.members else "") for each in todos.lists()]
    more = f" and {len(names) - MOST_LISTS} more" if len(names) > MOST_LISTS else ""
    lists = f"Lists: {'; '.join(names[:MOST_LISTS]) or 'none'}{more}"
    return "\n".join([lists, f"Open todos, {len(found)} of {total}:", *(_line(todo, turn.timezone) for todo in found)])


def _line(todo: Todo, timezone: str) -> str:
    words = f"#{todo.number} {shorten(todo.description, LONGEST_DESCRIPTION)}"
    marks = todo.important and "important", todo.note and "has a note", todo.added_by and f"added by {todo.added_by}"
    details = todo.when_for(timezone), todo.list and f"list {todo.list}", *marks
    return " | ".join([words, *(each for each in details if each)])
