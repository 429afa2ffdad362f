"""Refuses, before any preview, what Postgres would not let a person do to other people's items on a shared list."""

from collections.abc import Sequence

from sayso import Refused, Todo, TodoList, TodoReader, shorten
from sayso_plugins.agenda.numbers import write_numbers


def check_deletion(chosen: Sequence[Todo], todos: TodoReader) -> None:
    """Raise Refused if a member would delete other people's items in bulk, which is to empty the list."""
    if len(chosen) > 1:
        others = [todo for todo, its_list in _of_others(chosen, todos) if its_list.creator]
        _refuse(others, "Only whoever made a shared list can empty it. Delete what others added one at a time.")


def check_move(chosen: Sequence[Todo], to: str | None, todos: TodoReader) -> None:
    """Raise Refused if another person's item would leave its list for the one of this name, or for none."""
    others = [todo for todo, its_list in _of_others(chosen, todos) if its_list.name != to]
    _refuse(others, "Only whoever added an item can take it off a shared list.")


def _of_others(chosen: Sequence[Todo], todos: TodoReader) -> list[tuple[Todo, TodoList]]:
    """Return those that are somebody else's, each with its list. What a leaver added is the list's creator's."""
    added = [todo for todo in chosen if todo.added_by]
    return [
        (todo, each)
        for each in (todos.lists() if added else ())
        for todo in added
        if todo.list == each.name and (each.creator or any(todo.added_by == member.name for member in each.members))
    ]


def _refuse(others: Sequence[Todo], reason: str) -> None:
    if others:
        raise Refused(reason).quoting(shorten(write_numbers(todo.number for todo in others), 500))
