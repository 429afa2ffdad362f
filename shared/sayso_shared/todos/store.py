"""Reads the todos that one person may see: their own, and the items of the lists that they share."""

import datetime
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    Text,
    and_,
    any_,
    bindparam,
    case,
    func,
    literal_column,
    select,
    true,
)

from sayso.search import is_due_between, list_key, moments_between, soonest_first, word_patterns
from sayso.todos import Member, Todo, TodoList
from sayso_shared.db.tables import alarms, list_invitations, lists, people, tasks, visible_lists, visible_tasks

Query = Select[*tuple[Any, ...]]


def _recurs(source: Table) -> ColumnElement[bool]:
    return source.c.repeat.is_not(None) | (func.cardinality(source.c.later_times) > 0)


def _timezone(source: Table, of_assignee: ColumnElement[str]) -> ColumnElement[str]:
    """Return a todo's zone. One that recurs follows its assignee. A single reminder keeps the approved moment."""
    return case((_recurs(source), of_assignee), else_=source.c.timezone)


def _moves(source: Table, readers_zone: ColumnElement[str]) -> ColumnElement[bool]:
    """Return the condition that a todo may be due on another day than its stored date, on the reader's clock.

    Only `Todo` can say on which day, so such todos are read whole.
    """
    has_other_day = _recurs(source) | (source.c.timezone != readers_zone)
    return source.c.repeat.is_not(None) | (source.c.time.is_not(None) & has_other_day)


def _of_person(column: str, person_id: ColumnElement[int]) -> ColumnElement[str]:
    somebody = people.alias()
    return select(somebody.c[column]).where(somebody.c.id == person_id).correlate_except(somebody).scalar_subquery()


def _select_from(source: Table, reader: ColumnElement[int], zone: ColumnElement[str]) -> Query:
    """Return a Todo's fields in order, as this reader sees them. `zone` is the assignee's."""
    task = source.c
    named = select(visible_lists.c.name).where(visible_lists.c.id == task.list_id, visible_lists.c.person_id == reader)
    list_name = case((task.list_id.is_not(None), named.correlate_except(visible_lists).scalar_subquery()))
    adder = func.coalesce(task.left_by, task.assignee_id)
    return select(
        *(task.description, task.date, _timezone(source, zone), task.time, task.repeat, alarms.c.day),
        *(task.status == "done", task.id.cast(Text), task.number, task.revision),
        *(alarms.c.rang_on, alarms.c.snoozed_until, list_name.label("list")),
        *task["note", "important", "finished_at", "later_times", "skipped", "moved"],
        *(
            alarms.c.ring_time,
            alarms.c.rang_time,
            case((adder != reader, _of_person("name", adder))).label("added_by"),
        ),
        case((adder != reader, zone)).label("adders_timezone"),
    )


def _select_lists(reader: ColumnElement[int]) -> Query:
    """Return the fields of each TodoList that this reader sees, with its members as pairs of an id and a name."""
    theirs, others = visible_lists.c, visible_lists.alias().c
    open_count = select(func.count()).where(tasks.c.list_id == theirs.id, tasks.c.status == "todo").scalar_subquery()
    creator = case((theirs.creator_id != reader, _of_person("name", theirs.creator_id)))
    member = func.json_build_array(others.person_id, _of_person("name", others.person_id))
    members = select(func.json_agg(member)).where(others.id == theirs.id, others.person_id != reader)
    asked = list_invitations.c
    invited = select(func.array_agg(_of_person("name", asked.person_id).distinct())).where(
        asked.sender_id == theirs.creator_id, asked.list_id == theirs.id.cast(Text)
    )
    query: Query = select(theirs.id.cast(Text), theirs.name, open_count, creator)
    return query.add_columns(members.scalar_subquery(), invited.scalar_subquery()).where(theirs.person_id == reader)


TIMEZONE = _timezone(tasks, people.c.timezone)
LIST_NAME = select(lists.c.name).where(lists.c.id == tasks.c.list_id).correlate(tasks).scalar_subquery().label("list")
WITH_ALARMS = tasks.outerjoin(alarms, (alarms.c.task_id == tasks.c.id) & (alarms.c.person_id == tasks.c.assignee_id))
VISIBLE = _select_from(
    visible_tasks, visible_tasks.c.person_id, _of_person("timezone", visible_tasks.c.assignee_id)
).select_from(visible_tasks.outerjoin(alarms, alarms.c.task_id == visible_tasks.c.id))
# These are built once, since that takes longer than Postgres does to answer them.
READER = bindparam("reader", type_=BigInteger)
READERS_ZONE = _of_person("timezone", READER)
WITH_ZONE = VISIBLE.add_columns(READERS_ZONE.label("zone"))
LISTS = _select_lists(READER)
MOVES = _moves(visible_tasks, READERS_ZONE)


def rules_as_sql(readers_zone: str) -> dict[str, str]:
    """Return `_moves` of `visible_tasks` and `_timezone` of `tasks`, for a statement that is written in SQL."""
    rules: dict[str, ColumnElement[Any]] = {
        "moves": _moves(visible_tasks, literal_column(readers_zone)),
        "timezone": _timezone(tasks, literal_column("(SELECT timezone FROM people WHERE id = tasks.assignee_id)")),
    }
    return {name: str(rule.compile(compile_kwargs={"literal_binds": True})) for name, rule in rules.items()}


def select_todos() -> Query:
    """Return a query for everybody's todos, each as its assignee sees it. Rows start with a Todo's fields in order."""
    query = _select_from(tasks, tasks.c.assignee_id, people.c.timezone)
    return query.select_from(WITH_ALARMS.join(people, people.c.id == tasks.c.assignee_id))


def select_visible(person_id: int) -> Query:
    """Return such a query for all that one person may see. Narrow it by the columns of `visible_tasks`."""
    return VISIBLE.where(visible_tasks.c.person_id == person_id)


def todo_of(row: Row[*tuple[Any, ...]]) -> Todo:
    """Return the todo in a row of `select_todos` or `select_visible`."""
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
        query = select_visible(self.person_id).where(visible_tasks.c.number.in_(wanted))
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
        task = visible_tasks.c
        text = func.concat_ws("\n", task.description, task.note) if notes else task.description
        wanted = [task.person_id == self.person_id, has_words(text, words)]
        if done is not None:
            wanted.append(task.status == ("done" if done else "todo"))
        if undated is not True:
            wanted.append(task.date.is_(None) if undated else task.date.is_not(None))
        if list is not None:
            theirs = select(visible_lists.c.id).where(visible_lists.c.person_id == self.person_id)
            named = theirs.where(visible_lists.c.key == list_key(list))
            wanted.append(task.list_id == named.scalar_subquery())
        if important is not None:
            wanted.append(task.important == important)
        if finished_from or finished_to:
            zone = self.connection.execute(select(people.c.timezone).where(people.c.id == self.person_id)).scalar_one()
            wanted.append(task.finished_at.between(*moments_between(finished_from, finished_to, zone)))
        return self._page(wanted, start, end, bool(done), skip, limit)

    def lists(self) -> list[TodoList]:
        rows = self.connection.execute(LISTS, {READER.key: self.person_id})
        found = (
            TodoList(id, name, count, creator, _by_name(members or ()), tuple(invited or ()))
            for id, name, count, creator, members, invited in rows
        )
        return sorted(found, key=lambda each: list_key(each.name))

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
        task, reader = visible_tasks.c, {READER.key: self.person_id}
        moving = [
            row
            for row in self.connection.execute(WITH_ZONE.where(*wanted, MOVES), reader)
            if is_due_between(todo_of(row), row.zone, start, end)
        ]
        # Postgres pages the others. Any that move may come before the page, so it reads that many more.
        fixed = select(task.number).where(*wanted, ~MOVES)
        if start or end:
            fixed = fixed.where(task.date.between(start or datetime.date.min, end or datetime.date.max))
        order = [task.finished_at.desc().nulls_last()] if done else [task.date, task.time]
        passed = max(skip - len(moving), 0)
        room = skip - passed + limit
        # One pass over the matches sorts and counts their numbers, and only those of the page are read whole.
        counted = fixed.add_columns(func.count().over().label("total")).order_by(*order, task.number)
        page = counted.offset(passed).limit(room).correlate(None).cte()
        on_page = task.number == any_(func.array(select(page.c.number).scalar_subquery()))
        whole = WITH_ZONE.add_columns(select(page.c.total).limit(1).scalar_subquery().label("total"))
        rows = self.connection.execute(whole.where(task.person_id == READER, on_page), reader).all()
        total = rows[0].total if rows else 0
        if not rows and (passed or not room):
            total = self.connection.scalar(fixed.with_only_columns(func.count()), reader) or 0
        merged = sorted([*moving, *rows], key=_last_finished_first if done else _soonest_first)
        return [todo_of(row) for row in merged[skip - passed : room]], total + len(moving)


def _by_name(members: Iterable[tuple[int, str]]) -> tuple[Member, ...]:
    return tuple(sorted((Member(*each) for each in members), key=lambda member: member.name.casefold()))


def _soonest_first(row: Row[*tuple[Any, ...]]) -> tuple[Any, ...]:
    return soonest_first(todo_of(row), row.zone)


def _last_finished_first(row: Row[*tuple[Any, ...]]) -> tuple[Any, ...]:
    return -row.finished_at.timestamp() if row.finished_at else math.inf, row.number
