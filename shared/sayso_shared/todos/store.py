"""Reads one person's todos."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Text, and_, case, func, select, true

from sayso.search import is_due_between, soonest_first, word_patterns
from sayso.todos import Todo
from sayso_shared.db.tables import alarms, people, tasks

# A repeat follows its person to a new time zone. A single reminder keeps the moment that was approved.
TIMEZONE = case((tasks.c.repeat.is_not(None), people.c.timezone), else_=tasks.c.timezone)
# Whether a todo may be due on another day than its stored date. Only `Todo` says on which, so these are read whole.
# The web's `list_todos.sql` spells out this condition and TIMEZONE, so change it with them.
MOVES = tasks.c.time.is_not(None) & (tasks.c.repeat.is_not(None) | (tasks.c.timezone != people.c.timezone))
WITH_ALARMS = tasks.outerjoin(alarms, (alarms.c.task_id == tasks.c.id) & (alarms.c.person_id == tasks.c.assignee_id))


def select_todos() -> Select[*tuple[Any, ...]]:
    """Return a query for todos, whose rows start with a Todo's fields in order."""
    columns = tasks.c.description, tasks.c.date, TIMEZONE, tasks.c.time, tasks.c.repeat, alarms.c.day
    identity = tasks.c.id.cast(Text), tasks.c.number, tasks.c.revision
    query: Select[*tuple[Any, ...]] = select(
        *columns, tasks.c.status == "done", *identity, alarms.c.rang_on, alarms.c.snoozed_until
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

    def get(self, number: int) -> Todo | None:
        query = select_todos().where(tasks.c.assignee_id == self.person_id, tasks.c.number == number)
        row = self.connection.execute(query).first()
        return todo_of(row) if row else None

    def search(
        self,
        *,
        words: Sequence[str] = (),
        start: datetime.date | None = None,
        end: datetime.date | None = None,
        done: bool | None = False,
        skip: int = 0,
        limit: int = 10,
    ) -> tuple[list[Todo], int]:
        wanted = [tasks.c.assignee_id == self.person_id, has_words(tasks.c.description, words)]
        wanted += [tasks.c.status == ("done" if done else "todo")] if done is not None else []
        matching = select_todos().add_columns(people.c.timezone.label("zone"), tasks.c.updated_at).where(*wanted)
        moving = [
            row
            for row in self.connection.execute(matching.where(MOVES))
            if is_due_between(todo_of(row), row.zone, start, end)
        ]
        # Postgres pages the others. Any that move may come before the page, so it reads that many more.
        fixed = matching.where(~MOVES, tasks.c.date.between(start or datetime.date.min, end or datetime.date.max))
        order = [tasks.c.updated_at.desc()] if done else [tasks.c.date, tasks.c.time]
        passed = max(skip - len(moving), 0)
        room = skip - passed + limit
        rows = self.connection.execute(fixed.order_by(*order, tasks.c.number).offset(passed).limit(room)).all()
        total = passed + len(rows)
        if len(rows) == room or (passed and not rows):
            total = self.connection.scalar(fixed.with_only_columns(func.count())) or 0
        merged = sorted([*moving, *rows], key=_last_changed_first if done else _soonest_first)
        return [todo_of(row) for row in merged[skip - passed : room]], total + len(moving)


def _soonest_first(row: Row[*tuple[Any, ...]]) -> tuple[Any, ...]:
    return soonest_first(todo_of(row), row.zone)


def _last_changed_first(row: Row[*tuple[Any, ...]]) -> tuple[Any, ...]:
    return -row.updated_at.timestamp(), row.number
