"""Reads one person's todos."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, Select, Text, and_, case, func, select, true

from sayso.search import is_due_between, list_key, moments_between, soonest_first, word_patterns
from sayso.todos import Todo, TodoList
from sayso_shared.db.tables import alarms, lists, people, tasks

RECURS = tasks.c.repeat.is_not(None) | (func.cardinality(tasks.c.later_times) > 0)
# A todo that recurs follows its person to a new time zone. A single reminder keeps the moment that was approved.
TIMEZONE = case((RECURS, people.c.timezone), else_=tasks.c.timezone)
# Whether a todo may be due on another day than its stored date. Only `Todo` says on which, so these are read whole.
# The web's `list_todos.sql` spells out this condition and TIMEZONE, so change it with them.
MOVES = tasks.c.repeat.is_not(None) | (tasks.c.time.is_not(None) & (RECURS | (tasks.c.timezone != people.c.timezone)))
LIST_NAME = select(lists.c.name).where(lists.c.id == tasks.c.list_id).correlate(tasks).scalar_subquery().label("list")
WITH_ALARMS = tasks.outerjoin(alarms, (alarms.c.task_id == tasks.c.id) & (alarms.c.person_id == tasks.c.assignee_id))


def select_todos() -> Select[*tuple[Any, ...]]:
    """Return a query for todos, whose rows start with a Todo's fields in order."""
    columns = tasks.c.description, tasks.c.date, TIMEZONE, tasks.c.time, tasks.c.repeat, alarms.c.day
    identity = tasks.c.id.cast(Text), tasks.c.number, tasks.c.revision
    details = LIST_NAME, tasks.c.note, tasks.c.important, tasks.c.finished_at
    series = *tasks.c["later_times", "skipped", "moved"], alarms.c.ring_time, alarms.c.rang_time
    query: Select[*tuple[Any, ...]] = select(
        *columns, tasks.c.status == "done", *identity, alarms.c.rang_on, alarms.c.snoozed_until, *details, *series
    )
    return query.select_from(WITH_ALARMS.join(people, people.c.id == tasks.c.assignee_id))


def todo_of(row: Row[*tuple[Any, ...]]) -> Todo:
    """Return the todo in a row of `select_todos`."""
    return Todo(*row[: len(Todo.__dataclass_fields__)])


def has_words(column: ColumnElement[str], words: Iterable[str]) -> ColumnElement[bool]:
    """Return the condition that a column has all of these words, however they are spelt."""
    return and_(true(), *(column.regexp_match(pattern) for pattern in word_patterns(words)))


@dataclass(frozen=True)
class StoredTodos:
    """One person's todos in the database. It is the `TodoReader` that plugins are given."""

    connection: Connection
    person_id: int

    def get(self, number: int, *, undated: bool = False) -> Todo | None:
        return next((todo for todo in self.get_many([number]) if todo.date or undated), None)

    def get_many(self, numbers: Sequence[int]) -> list[Todo]:
        wanted = [number for number in dict.fromkeys(numbers) if 0 < number < 2**31]
        query = select_todos().where(tasks.c.assignee_id == self.person_id, tasks.c.number.in_(wanted))
        found = {row.number: todo_of(row) for row in self.connection.execute(query)}
        return [found[number] for number in wanted if number in found]

    def search(
        self,
        *,
        words: Sequence[str] = (),
        start: datetime.date | None = None,
        end: datetime.date | None = None,
        done: bool | None = False,
        skip: int = 0,
        limit: int = 10,
        undated: bool | Literal["only"] = False,
        notes: bool = False,
        list: str | None = None,
        important: bool | None = None,
        finished_from: datetime.date | None = None,
        finished_to: datetime.date | None = None,
    ) -> tuple[list[Todo], int]:
        text = func.concat_ws("\n", tasks.c.description, tasks.c.note) if notes else tasks.c.description
        wanted = [tasks.c.assignee_id == self.person_id, has_words(text, words)]
        if done is not None:
            wanted.append(tasks.c.status == ("done" if done else "todo"))
        if undated is not True:
            wanted.append(tasks.c.date.is_(None) if undated else tasks.c.date.is_not(None))
        if list is not None:
            named = select(lists.c.id).where(lists.c.person_id == self.person_id, lists.c.key == list_key(list))
            wanted.append(tasks.c.list_id == named.scalar_subquery())
        if important is not None:
            wanted.append(tasks.c.important == important)
        if finished_from or finished_to:
            zone = self.connection.execute(select(people.c.timezone).where(people.c.id == self.person_id)).scalar_one()
            wanted.append(tasks.c.finished_at.between(*moments_between(finished_from, finished_to, zone)))
        return self._page(wanted, start, end, bool(done), skip, limit)

    def lists(self) -> list[TodoList]:
        open_count = select(func.count()).where(tasks.c.list_id == lists.c.id, tasks.c.status == "todo")
        query = select(lists.c.id.cast(Text), lists.c.name, open_count.scalar_subquery())
        rows = self.connection.execute(query.where(lists.c.person_id == self.person_id))
        return sorted((TodoList(*row) for row in rows), key=lambda each: list_key(each.name))

    def _page(
        self,
        wanted: Sequence[ColumnElement[bool]],
        start: datetime.date | None,
        end: datetime.date | None,
        done: bool,
        skip: int,
        limit: int,
    ) -> tuple[list[Todo], int]:
        """Return a page of the todos that meet these conditions and are due on these days, and how many there are."""
        whole = select_todos().add_columns(people.c.timezone.label("zone"))
        moving = [
            row
            for row in self.connection.execute(whole.where(*wanted, MOVES))
            if is_due_between(todo_of(row), row.zone, start, end)
        ]
        # Postgres pages the others. Any that move may come before the page, so it reads that many more.
        fixed = select(tasks.c.id).join(people, people.c.id == tasks.c.assignee_id).where(*wanted, ~MOVES)
        if start or end:
            fixed = fixed.where(tasks.c.date.between(start or datetime.date.min, end or datetime.date.max))
        order = [tasks.c.finished_at.desc().nulls_last()] if done else [tasks.c.date, tasks.c.time]
        passed = max(skip - len(moving), 0)
        room = skip - passed + limit
        # One pass over the matches sorts and counts their ids, and only those of the page are read whole.
        counted = fixed.add_columns(func.count().over().label("total")).order_by(*order, tasks.c.number)
        page = counted.offset(passed).limit(room).correlate(None).subquery()
        rows = self.connection.execute(whole.add_columns(page.c.total).join(page, page.c.id == tasks.c.id)).all()
        total = rows[0].total if rows else 0
        if not rows and (passed or not room):
            total = self.connection.scalar(fixed.with_only_columns(func.count())) or 0
        merged = sorted([*moving, *rows], key=_last_finished_first if done else _soonest_first)
        return [todo_of(row) for row in merged[skip - passed : room]], total + len(moving)


def _soonest_first(row: Row[*tuple[Any, ...]]) -> tuple[Any, ...]:
    return soonest_first(todo_of(row), row.zone)


def _last_finished_first(row: Row[*tuple[Any, ...]]) -> tuple[Any, ...]:
    return -row.finished_at.timestamp() if row.finished_at else math.inf, row.number
