"""Completes, reopens and deletes todos."""

from sayso import Found, Person, Preview, Receipt, TodoEditor, TodoReader
from sayso_plugins.agenda.choosing import Choosing
from sayso_plugins.agenda.sharing import check_deletion, name_other_readers, with_shared_lists
from sayso_plugins.agenda.targets import Edit, Target, shortcut, todos_of
from sayso_plugins.agenda.undoing import undo_change, undo_deletion
from sayso_plugins.agenda.wording import name_as_they_stand, name_todos, write_preview, write_receipt


class ProposeComplete(Choosing):
    """Mark todos as done."""

    success = "Todo completed"
    command = "done"

    def preview(self, person: Person, target: Target) -> Preview:
        edits = [Edit(todo, todo.completed(person.now)) for todo in todos_of(target)]
        return write_preview("Completion", person, target, edits)

    def execute(self, person: Person, target: Target, todos: TodoEditor) -> Receipt:
        were = todos_of(target)
        saved = [todos.save(todo, todo.completed(person.now)) for todo in were]
        # Reopening goes back to the ring that was due, and unlike a plain reversal allows for rings since then.
        rewound = [now.with_rings(was.next_ring, was.last_ring) for was, now in zip(were, saved, strict=True)]
        undo = shortcut("Undo", "propose_reopen", rewound)
        lines = name_todos(saved, lambda todo: {} if todo.done else {"Next": todo.when})
        return write_receipt("complete", target, saved, undo, lines)


class ProposeReopen(Choosing):
    """Make finished todos open again."""

    success = "Todo reopened"
    among_done = True

    def preview(self, person: Person, target: Target) -> Preview:
        edits = [Edit(todo, todo.reopened(person.now)) for todo in todos_of(target)]
        return write_preview("Reopening", person, target, edits)

    def execute(self, person: Person, target: Target, todos: TodoEditor) -> Receipt:
        saved = [todos.save(todo, todo.reopened(person.now)) for todo in todos_of(target)]
        # The Undo of a completion brings its todos here with the rings that they had before it.
        were = [todo if todo.done and not todo.rings_at else todo.completed(person.now) for todo in todos_of(target)]
        lines = name_as_they_stand(person, saved)
        return write_receipt("reopen", target, saved, undo_change(saved, were), lines)


class ProposeDelete(Choosing):
    """Delete todos. done: choose among the finished ones."""

    success = "Todo deleted"
    operation = "delete"
    among_done = None

    done: bool | None = None

    def resolve(self, person: Person, todos: TodoReader) -> Found[Target]:
        found = super().resolve(person, todos)
        chosen = todos_of(found.target)
        check_deletion(chosen, todos)
        names = {todo.list for todo in chosen if todo.list}
        return Found(with_shared_lists(found.target, names, todos.lists() if names else ()), found.input)

    def preview(self, person: Person, target: Target) -> Preview:
        edits = [Edit(todo, None) for todo in todos_of(target)]
        lines = name_other_readers(target) | {"After": "Deleted, with an Undo button"}
        return write_preview("Deletion", person, target, edits, lines)

    def execute(self, target: Target, todos: TodoEditor) -> Receipt:
        deleted = todos_of(target)
        for todo in deleted:
            todos.delete(todo)
        return write_receipt("delete", target, deleted, undo_deletion(deleted), name_todos(deleted))

    def _among_done(self) -> bool | None:
        return self.done or None

    def _choosers(self) -> list[str]:
        return [*super()._choosers(), "done"]
