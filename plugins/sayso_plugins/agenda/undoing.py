"""The two proposals behind Undo. They run only from a result's button, which holds the todos as they were."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sayso import Found, Line, Person, Preview, Proposal, Receipt, Refused, Shortcut, Todo, TodoEditor
from sayso_plugins.agenda.targets import Edit, Selection, as_target, naming
from sayso_plugins.agenda.wording import name_as_they_stand, write_preview, write_restoring

TOO_LATE = "That can no longer be undone by its button. Tell me what you would like instead."


@dataclass(frozen=True)
class Reversal:
    """Some todos as a change has left them, and in the same order as they were before it."""

    todos: list[Todo]
    were: list[Todo]


class ProposeUndo(Proposal):
    """Put todos back as they were before a change."""

    permission = "todo:update:self"
    success = "Change undone"
    operation = "update"
    hidden = True

    todo: Line

    def resolve(self) -> Found[Reversal]:
        raise Refused(TOO_LATE)

    def preview(self, person: Person, target: Reversal) -> Preview:
        edits = [Edit(now, was) for now, was in zip(target.todos, target.were, strict=True)]
        return write_preview("Change", person, as_target(target.todos), edits)

    def execute(self, person: Person, target: Reversal, todos: TodoEditor) -> Receipt:
        for now, was in zip(target.todos, target.were, strict=True):
            # The change may have ended a snooze, which `save` brings back only if it sees a difference.
            todos.save(replace(now, snoozed_until=None), replace(was, revision=now.revision), may_clear=True)
        return Receipt(name_as_they_stand(person, target.were), target.were[0].id)


class ProposeRestore(Proposal):
    """Bring deleted todos back."""

    permission = "todo:update:self"
    success = "Deletion undone"
    operation = "update"
    hidden = True

    todo: Line

    def resolve(self) -> Found[Selection]:
        raise Refused(TOO_LATE)

    def preview(self, person: Person, target: Selection) -> Preview:
        return write_restoring(person, target.todos)

    def execute(self, person: Person, target: Selection, todos: TodoEditor) -> Receipt:
        for todo in target.todos:
            todos.restore(todo)
        return Receipt(name_as_they_stand(person, target.todos), target.todos[0].id)


def undo_change(saved: Sequence[Todo], were: Sequence[Todo]) -> Shortcut:
    """Return the button that turns these todos back into what they were."""
    return Shortcut("Undo", "propose_undo", naming(saved), Reversal(list(saved), list(were)))


def undo_deletion(deleted: Sequence[Todo]) -> Shortcut:
    """Return the button that brings these todos back."""
    return Shortcut("Undo", "propose_restore", naming(deleted), Selection(list(deleted)))
