"""The Undo of a batch, which deletes the todos that it added."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayso import (
    Found,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Shortcut,
    Todo,
    TodoEditor,
    shorten,
)
from sayso_plugins.lists.wording import BRIEF, count


@dataclass(frozen=True)
class Added:
    """The todos that a batch has added, as far as it takes to delete them again."""

    todos: list[Todo]


class ProposeTakeBack(Proposal):
    """Delete the todos that were just added."""

    permission = "todo:update:self"
    success = "Taken back"
    operation = "delete"
    hidden = True

    def resolve(self) -> Found[Added]:
        raise Refused("That can no longer be undone in one go. Tell me which todos to delete.")

    def preview(self, target: Added) -> Preview:
        lines = {str(number): todo.description for number, todo in enumerate(target.todos, 1)}
        return Preview(f"Deletion of {count(len(lines))}", lines)

    def execute(self, target: Added, todos: TodoEditor) -> Receipt:
        for todo in target.todos:
            todos.delete(todo)
        deleted = "\n".join(shorten(todo.description, BRIEF) for todo in target.todos)
        return Receipt({"Deleted": deleted}, target.todos[0].id)


def undo_addition(added: Sequence[Todo]) -> Shortcut:
    """Return the button that deletes these new todos, unless one of them has been changed by then."""
    target = Added([Todo(todo.description, None, todo.timezone, id=todo.id, revision=1) for todo in added])
    return Shortcut("Undo", "propose_take_back", {}, target)
