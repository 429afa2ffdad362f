"""Reads a person's todos for the list beside the chat: an overview that stays current, or a page of a search."""

import datetime
import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sayso.search import soonest_first
from sayso.todos import NO_DATE, Todo, TodoList, group_spans
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, Row, load_sql
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.records import record
from sayso_shared.todos.store import StoredTodos, rules_as_sql
from sayso_web.browsers import Visitor
from sayso_web.todos.panel import MOST_COUNTED, MOST_SHOWN, NUMBERED, PAGE, Search, TodoGroup, TodoPanel

LIST_TODOS = load_sql(__file__, "list_todos", **rules_as_sql(readers_zone="asked.timezone"))


@record
class AskedOverview:
    """What `list_todos` needs to know of one person."""

    person_id: int
    timezone: str
    spans: list[tuple[datetime.date, datetime.date]]
    """The first and the last day of each group."""


@record
class Controls:
    """What the controls around the todo list offer."""

    allowed: list[str]
    """The names of the controls that the person may use, as `data-needs` has them in the page."""
    lists: list[TodoList]
    days: list[tuple[str, datetime.date]]
    """The days to which todos can be moved with one choice, each after its label."""


class TodoLists:
    """Reads a visitor's todos into a panel."""

    def __init__(self, db: Database, registry: Registry) -> None:
        self._db = db
        self._registry = registry
        self._list = Batcher(self._list_todos, key=lambda asked: asked.person_id)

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
        rows = self._list(AskedOverview(visitor.person_id, visitor.timezone, list(spans.values())))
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

    def _list_todos(self, overviews: Sequence[AskedOverview]) -> list[list[Row]]:
        found: dict[int, list[Row]] = {asked.person_id: [] for asked in overviews}
        for row in self._db.run(
            LIST_TODOS, overviews=list(overviews), most_shown=MOST_SHOWN, most_counted=MOST_COUNTED
        ):
            found[row.pop("reader_id")].append(row)
        return list(found.values())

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
