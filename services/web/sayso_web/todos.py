"""A person's own todos, as shown beside the chat: an overview that stays current, or a page of a search."""

import datetime
import itertools
import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial

from flask import render_template

from sayso.search import soonest_first
from sayso.todos import NO_DATE, Todo, TodoList, group_spans
from sayso_shared.db.database import Database, load_sql
from sayso_shared.logs import log
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.todos.store import StoredTodos
from sayso_web.browsers import Visitor
from sayso_web.links import split_links

LIST_TODOS = load_sql(__file__, "list_todos")

# The limits for each group of the overview.
MOST_SHOWN = 15
MOST_COUNTED = 500
PAGE = 50
NUMBERED = "numbered"  # The group of the one todo that a search names by its number.


@dataclass(frozen=True)
class TodoGroup:
    """The todos under one heading of the list."""

    key: str
    """What `Todo.group` gives for its todos, or NUMBERED. The template has the heading for each key."""
    todos: list[Todo]
    total: int | None = None
    """How many todos the group has, shown or not. Only the overview counts them."""


@dataclass(frozen=True)
class Search:
    """What a person has asked the list to show in place of the overview."""

    words: str = ""
    done: bool = False
    group: str = ""
    page: int = 1
    list: str = ""


@dataclass(frozen=True)
class TodoPanel:
    """Everything that the todo list shows, so that a panel which equals the last one need not be drawn again."""

    timezone: str
    today: datetime.date
    actions: list[str]
    groups: list[TodoGroup] | None
    """The groups to show, or None for a person who may not read their todos."""
    snoozes: dict[int, datetime.datetime]
    """When each snoozed todo rings, by number and on the person's clock.

    It is kept apart because two todos that differ only in their snooze compare as equal.
    """
    working: list[int]
    """The numbers of the todos with an approved change that is still to be made."""
    search: Search | None = None
    total: int = 0

    def draw(self) -> str:
        helpers = {"describe": _describe_repeat, "due_mark": due_mark, "split_links": split_links}
        return render_template("todos.html", **vars(self), **helpers, most_counted=MOST_COUNTED, per_page=PAGE)


@dataclass(frozen=True)
class Controls:
    """What the controls around the todo list offer."""

    allowed: list[str]
    """The names of the controls that the person may use, as `data-needs` has them in the page."""
    lists: list[TodoList]
    days: list[tuple[str, datetime.date]]
    """The days to which todos can be moved with one choice, each after its label."""


def due_mark(todo: Todo) -> str:
    """Return what tells the occurrence that is due from a todo's others. It is empty for an undated todo."""
    return f"{todo.due or ''}{f'T{todo.due_time}' if todo.later_times or todo.moved else ''}"


def _describe_repeat(todo: Todo) -> str:
    """Return a todo's repeat in words. A rule that cannot be read must not take the list and the chat with it."""
    try:
        return todo.how_often
    except (LookupError, ValueError):
        log.error("row_unreadable", number=todo.number)
        return "its repeat cannot be read"


class TodoLists:
    """Reads a visitor's todos into a panel."""

    def __init__(self, db: Database, registry: Registry) -> None:
        self._db = db
        self._registry = registry

    def controls(self, visitor: Visitor) -> Controls:
        catalog = self._registry.catalog(visitor.authority) if visitor.may_read_todos else {}
        may = {
            "read": visitor.may_read_todos,
            "add": "propose_add" in catalog.get("lists", {}) and "todo" in catalog,
            "change": "propose_change" in catalog.get("agenda", {}),
            "lists": "lists" in catalog,
            "times": "propose_create" in catalog.get("reminder", {}),
        }
        lists = []
        if may["lists"] and visitor.has_lists:
            with self._db.begin() as connection:
                lists = StoredTodos(connection, visitor.person_id).lists()
        today = visitor.now.date()
        ahead = {"Today": 0, "Tomorrow": 1, "Next Monday": 7 - today.weekday()}
        days = [(label, today + datetime.timedelta(days)) for label, days in ahead.items()]
        return Controls([name for name in may if may[name]], lists, days)

    def overview(self, visitor: Visitor) -> TodoPanel:
        """Return the first open todos of each group.

        It runs whenever a todo changes under an open tab, so it reads no more rows than it counts.
        """
        if not visitor.may_read_todos:
            return self._panel(visitor, None)
        today = visitor.now.date()
        spans = group_spans(today)
        rows = self._db.run(
            LIST_TODOS,
            person_id=visitor.person_id,
            timezone=visitor.timezone,
            spans=[{"first": first, "last": last} for first, last in spans.values()],
            most_shown=MOST_SHOWN,
            most_counted=MOST_COUNTED,
        )
        todos, totals = defaultdict[str, list[Todo]](list), Counter[str]()
        for row in rows:
            counts_as, todo = row.pop("counts_as"), Todo(**row).seen_from(visitor.timezone)
            name = todo.group(today)
            todos[name].append(todo)
            totals[name] += counts_as
        order = partial(soonest_first, timezone=visitor.timezone)
        names = [*spans, NO_DATE]
        groups = [TodoGroup(name, sorted(todos[name], key=order)[:MOST_SHOWN], totals[name]) for name in names]
        return self._panel(visitor, [group for group in groups if group.todos])

    def search(self, visitor: Visitor, search: Search) -> TodoPanel:
        """Return one page of the todos that match.

        A number finds that todo, open or done. Without a #, todos that mention the number follow it.
        """
        if not visitor.may_read_todos:
            return self._panel(visitor, None)
        today = visitor.now.date()
        start, end = group_spans(today).get(search.group, (None, None))
        number = re.fullmatch("(#?)([0-9]{1,9})", search.words)
        with self._db.begin() as connection:
            stored = StoredTodos(connection, visitor.person_id)
            named = stored.get(int(number[2]), undated=True) if number else None
            named = named and named.seen_from(visitor.timezone)
            if number and number[1] and named:
                return self._panel(visitor, [TodoGroup(NUMBERED, [named])], search)
            found, total = stored.search(
                words=search.words.split(),
                notes=True,
                start=start,
                end=end,
                undated="only" if search.group == NO_DATE else True,
                list=search.list or None,
                done=search.done,
                skip=PAGE * (search.page - 1),
                limit=PAGE,
            )
        if not found and search.page > 1:  # Its last todo has left this page.
            return self.search(visitor, replace(search, page=min(search.page - 1, math.ceil(total / PAGE) or 1)))
        seen = (todo.seen_from(visitor.timezone) for todo in found)
        grouped = itertools.groupby((todo for todo in seen if todo != named), key=lambda todo: todo.group(today))
        groups = [TodoGroup(NUMBERED, [named])] if named and search.page == 1 else []
        return self._panel(visitor, groups + [TodoGroup(name, list(todos)) for name, todos in grouped], search, total)

    def _panel(
        self, visitor: Visitor, groups: list[TodoGroup] | None, search: Search | None = None, total: int = 0
    ) -> TodoPanel:
        actions = list(self._registry.catalog(visitor.authority).get("agenda", {}))
        snoozes = {
            todo.number: todo.snoozed_until.astimezone(visitor.now.tzinfo)
            for group in groups or ()
            for todo in group.todos
            if todo.snoozed_until and not todo.done
        }
        return TodoPanel(
            visitor.timezone, visitor.now.date(), actions, groups, snoozes, visitor.working_todos, search, total
        )
