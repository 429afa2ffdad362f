"""Reads one person's todos."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, Text, case, func, select

from sayso.todos import Todo
from shared.tables import alarms, people, tasks

DUE = func.coalesce(alarms.c.rang_on, alarms.c.day, tasks.c.date)
# A repeat follows its person to a new time zone. A single reminder keeps the moment that was approved.
TIMEZONE = case((tasks.c.repeat.is_not(None), people.c.timezone), else_=tasks.c.timezone)
WITH_ALARMS = tasks.outerjoin(alarms, (alarms.c.task_id == tasks.c.id) & (alarms.c.person_id == tasks.c.assignee_id))


def select_todos() -> Select[*tuple[Any, ...]]:
    """Each row starts with a Todo's fields, in order."""
    columns = tasks.c.description, tasks.c.date, TIMEZONE, tasks.c.time, tasks.c.repeat, alarms.c.day
    identity = tasks.c.id.cast(Text), tasks.c.number, tasks.c.revision
    query: Select[*tuple[Any, ...]] = select(
        *columns, tasks.c.status == "done", *identity, alarms.c.rang_on, alarms.c.snoozed_until
    )
    return query.select_from(WITH_ALARMS.join(people, people.c.id == tasks.c.assignee_id))


def todo_of(row: Row[*tuple[Any, ...]]) -> Todo:
    return Todo(*row[: len(Todo.__dataclass_fields__)])


@dataclass(frozen=True)
class StoredTodos:
    """The plugins' `TodoReader`."""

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
        wanted: list[ColumnElement[bool]] = [tasks.c.assignee_id == self.person_id]
        wanted += [tasks.c.description.icontains(word, autoescape=True) for word in words]
        wanted += [start <= DUE] if start else []
        wanted += [end >= DUE] if end else []
        wanted += [tasks.c.status == ("done" if done else "todo")] if done is not None else []
        order = [tasks.c.updated_at.desc()] if done else [DUE, tasks.c.time]
        query = select_todos().where(*wanted).order_by(*order, tasks.c.number).offset(skip).limit(limit)
        found = [todo_of(row) for row in self.connection.execute(query)]
        if found and len(found) < limit:
            return found, skip + len(found)
        return found, self.connection.scalar(select(func.count()).select_from(WITH_ALARMS).where(*wanted)) or 0
