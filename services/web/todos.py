"""A person's own todos, as shown beside the chat: an overview that stays current, or a page of a search."""

import datetime
import itertools
import math
import re
from dataclasses import dataclass, replace

from flask import render_template

from sayso.repeats import describe
from sayso.todos import Todo
from services.web.browsers import Visitor
from shared.database import Database, load_sql
from shared.registry import Registry
from shared.todos import StoredTodos

LIST_TODOS = load_sql(__file__, "list_todos")

# For each group of the overview.
MOST_SHOWN = 15
MOST_COUNTED = 500
PAGE = 50
DAY = datetime.timedelta(1)


@dataclass(frozen=True)
class Group:
    name: str
    todos: list[Todo]
    total: int | None = None
    """Only the overview counts each group."""


@dataclass(frozen=True)
class Search:
    words: str = ""
    done: bool = False
    group: str = ""
    page: int = 1


@dataclass(frozen=True)
class Listing:
    """Everything that the list shows, so an equal one need not be drawn again."""

    timezone: str
    today: datetime.date
    actions: list[str]
    groups: list[Group] | None
    """None for a person who may not read their todos."""
    snoozes: dict[int, datetime.datetime]
    """When each snoozed todo rings, by number and on the person's clock. Todos that differ only in this are equal."""
    search: Search | None = None
    total: int = 0

    def draw(self) -> str:
        return render_template("todos.html", **vars(self), describe=describe, most_counted=MOST_COUNTED, per_page=PAGE)


class TodoLists:
    def __init__(self, db: Database, registry: Registry) -> None:
        self._db = db
        self._registry = registry

    def overview(self, visitor: Visitor) -> Listing:
        """Read whenever a todo changes under an open tab, so it reads no more than it counts."""
        if not visitor.may_read_todos:
            return self._listing(visitor, None)
        rows = self._db.run(
            LIST_TODOS,
            person_id=visitor.person_id,
            timezone=visitor.timezone,
            today=visitor.now.date(),
            most_shown=MOST_SHOWN,
            most_counted=MOST_COUNTED,
        )
        grouped = itertools.groupby(rows, key=lambda row: (row.pop("group"), row.pop("total")))
        return self._listing(visitor, [Group(name, [Todo(**row) for row in rows], n) for (name, n), rows in grouped])

    def search(self, visitor: Visitor, search: Search) -> Listing:
        """A number finds that todo, open or done. Without a #, todos that mention the number follow it."""
        if not visitor.may_read_todos:
            return self._listing(visitor, None)
        today = visitor.now.date()
        spans = {"Overdue": (None, today - DAY), "Today": (today, today), "Later": (today + DAY, None)}
        start, end = spans.get(search.group, (None, None))
        number = re.fullmatch("(#?)([0-9]{1,9})", search.words)
        with self._db.begin() as connection:
            stored = StoredTodos(connection, visitor.person_id)
            named = stored.get(int(number[2])) if number else None
            if number and number[1] and named:
                return self._listing(visitor, [Group("By number", [named])], search)
            skip = PAGE * (search.page - 1)
            found, total = stored.search(
                words=search.words.split(), start=start, end=end, done=search.done, skip=skip, limit=PAGE
            )
        if not found and search.page > 1:  # Its last todo has left this page.
            return self.search(visitor, replace(search, page=min(search.page - 1, math.ceil(total / PAGE) or 1)))
        grouped = itertools.groupby((todo for todo in found if todo != named), key=lambda todo: _group(todo, today))
        groups = [Group("By number", [named])] if named and search.page == 1 else []
        return self._listing(visitor, groups + [Group(name, list(todos)) for name, todos in grouped], search, total)

    def _listing(
        self, visitor: Visitor, groups: list[Group] | None, search: Search | None = None, total: int = 0
    ) -> Listing:
        actions = list(self._registry.catalog(visitor.authority).get("agenda", {}))
        snoozes = {
            todo.number: todo.snoozed_until.astimezone(visitor.now.tzinfo)
            for group in groups or ()
            for todo in group.todos
            if todo.snoozed_until and not todo.done
        }
        return Listing(visitor.timezone, visitor.now.date(), actions, groups, snoozes, search, total)


def _group(todo: Todo, today: datetime.date) -> str:
    return "Done" if todo.done else "Overdue" if todo.due < today else "Today" if todo.due == today else "Later"
