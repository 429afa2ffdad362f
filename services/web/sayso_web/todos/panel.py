"""What the todo list shows, and how it is drawn."""

import datetime

from markupsafe import Markup

from sayso.todos import Todo
from sayso_shared.logs import log
from sayso_shared.records import record
from sayso_web.drawing import macro
from sayso_web.todos.links import split_links

# The limits for each group of the overview.
MOST_SHOWN = 15
MOST_COUNTED = 500
PAGE = 50
NUMBERED = "numbered"  # The group of the one todo that a search names by its number.


@record
class TodoGroup:
    """The todos under one heading of the list."""

    key: str
    """What `Todo.group` gives for its todos, or NUMBERED. The template has the heading for each key."""
    todos: list[Todo]
    total: int | None = None
    """How many todos the group has, shown or not. Only the overview counts them."""


@record
class Search:
    """What a person has asked the list to show in place of the overview."""

    words: str = ""
    done: bool = False
    group: str = ""
    page: int = 1
    list: str = ""


@record
class TodoRow:
    """Everything that one row of the list shows, so that a row which equals the last one need not be drawn again."""

    todo: Todo
    added_by: str | None
    """Kept apart, like `snoozed_until`, because two todos that differ only in these compare as equal."""
    snoozed_until: datetime.datetime | None
    is_working: bool
    timezone: str
    today: datetime.date
    actions: list[str]
    searched_list: str | None

    def draw(self) -> Markup:
        return macro("todo_row.html", "item")(self, _describe_repeat, due_mark, split_links)


DrawnRows = dict[int, tuple[TodoRow, Markup]]
"""Rows with their HTML, by their todos' numbers."""


@record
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

    def draw_rows(self, before: DrawnRows) -> DrawnRows:
        """Return the panel's rows, of which only those are drawn that differ from the ones drawn before."""
        drawn, alike = {}, (self.timezone, self.today, self.actions, self.search.list if self.search else None)
        for group in self.groups or ():
            for todo in group.todos:
                row = TodoRow(todo, todo.added_by, self.snoozes.get(todo.number), todo.number in self.working, *alike)
                last = before.get(todo.number)
                drawn[todo.number] = last if last and last[0] == row else (row, row.draw())
        return drawn

    def draw(self, rows: DrawnRows | None = None) -> str:
        """Return the panel's HTML, around these rows if they have been drawn already."""
        drawn = rows or self.draw_rows({})

        def rows_of(group: TodoGroup) -> Markup:
            return Markup("\n".join(drawn[todo.number][1] for todo in group.todos))

        return str(macro("todos.html", "todo_list")(self, rows_of, MOST_COUNTED, PAGE))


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
