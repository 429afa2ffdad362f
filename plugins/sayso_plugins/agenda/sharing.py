"""What a shared list means for a proposal: who else will see a change, and what Postgres would refuse a member."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sayso import Refused, Todo, TodoList, TodoReader, shorten
from sayso_plugins.agenda.numbers import write_numbers
from sayso_plugins.agenda.targets import Selection, Target


def with_shared_lists(target: Target, names: Collection[str], lists: Sequence[TodoList]) -> Target:
    """Return the target with those of the named lists that other people see, so that its preview can say so."""
    shared = [each for each in lists if each.readers and each.name in names]
    if not shared:
        return target
    return replace(Selection([target]) if isinstance(target, Todo) else target, shared=shared)


def name_other_readers(target: Target) -> dict[str, str]:
    """Return the line of a preview that says who else will see the change, if anybody will."""
    if isinstance(target, Todo) or not target.shared:
        return {}
    if len({todo.list for todo in target.todos}) == 1:
        return {"Shared with": target.shared[0].readers}
    return {"Shared with": "\n".join(f"{each.readers} (on {each.name})" for each in target.shared)}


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
    """Return those that are somebody else's, each with its list. What a former member added counts as the creator's."""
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
