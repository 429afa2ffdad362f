"""What the agenda's proposals are bound to: one todo, or a selection of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sayso import Shortcut, Todo, TodoList
from sayso_plugins.agenda.numbers import write_numbers


@dataclass(frozen=True)
class Selection:
    """The todos that were chosen together, each as it was then."""

    todos: list[Todo]
    left_out: dict[str, str] = field(default_factory=dict)
    """The preview's lines about what was asked for and is not among them."""
    more: int = 0
    """How many further todos were asked for than one proposal holds."""
    request: dict[str, Any] = field(default_factory=dict)
    """The input that asks for those, if there are any."""
    shared: list[TodoList] = field(default_factory=list)
    """The lists on which other people would see them after a change."""


Target = Todo | Selection


class Edit(NamedTuple):
    """One todo before and after a proposal. It has no `after` if it is deleted."""

    before: Todo
    after: Todo | None


def todos_of(target: Target) -> list[Todo]:
    return [target] if isinstance(target, Todo) else target.todos


def as_target(todos: Sequence[Todo]) -> Target:
    return todos[0] if len(todos) == 1 else Selection(list(todos))


def is_single(target: Target) -> bool:
    """Return whether the target is shown in full as one todo. One on a shared list comes as a selection of one."""
    return isinstance(target, Todo) or bool(target.shared and len(target.todos) == 1 and not target.left_out)


def naming(todos: Sequence[Todo]) -> dict[str, Any]:
    """Return the input that names exactly these todos."""
    return {"todo": write_numbers(todo.number for todo in todos)}


def shortcut(label: str, action: str, todos: Sequence[Todo]) -> Shortcut:
    """Return a button that applies the action to these todos."""
    return Shortcut(label, action, naming(todos), as_target(todos))
