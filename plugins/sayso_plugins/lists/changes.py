"""The proposals that rename, empty and delete a list, and their Undo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from sayso import (
    Found,
    ListName,
    Operation,
    Preview,
    Proposal,
    Receipt,
    Refused,
    Shortcut,
    Todo,
    TodoEditor,
    TodoList,
    TodoReader,
    Unclear,
    ask,
    choose_list,
    list_title,
    match_list,
    shorten,
)
from sayso_plugins.lists.wording import BRIEF, count

MOST_TODOS = 200


@dataclass(frozen=True)
class ListAndTodos:
    """A list, with those of its open todos that a proposal is about."""

    list: TodoList
    todos: Sequence[Todo] = ()
    is_deleted: bool = False
    """Whether the list itself has gone, which Undo must know."""


class AboutList(Proposal):
    # The base of these proposals. It has no docstring, since an action's goes to the model.
    permission = "todo:update:self"
    operation: ClassVar[Operation] = "delete"

    list: ListName = ask("Which list?")

    def _find(self, lists: Sequence[TodoList]) -> TodoList:
        name = choose_list(self.list, [each.name for each in lists], field="list")
        found = next(each for each in lists if each.name == name)
        if found.creator:
            refusal = Refused("Only whoever made a shared list can rename, empty or delete it. You can leave it.")
            raise refusal.quoting(f"{found.name}, made by {found.creator}")
        return found

    def _find_with_todos(self, todos: TodoReader) -> ListAndTodos:
        found = self._find(todos.lists())
        return ListAndTodos(found, todos.search(list=found.name, undated=True, limit=MOST_TODOS)[0])


class ProposeRename(AboutList):
    """Give a list another name."""

    success = "List renamed"
    operation = "update"

    name: ListName = ask("What should it be called?")

    def resolve(self, todos: TodoReader) -> Found[ListAndTodos]:
        lists, name = todos.lists(), list_title(self.name)
        found = self._find(lists)
        if name == found.name:
            raise Unclear("That is its name already.", field="name")
        if match_list(f"“{name}”", [each.name for each in lists if each != found]):
            raise Unclear("Another of your lists has that name.", field="name")
        return Found(ListAndTodos(found), {"list": found.name, "name": name})

    def preview(self, target: ListAndTodos) -> Preview:
        readers = {"Shared with": target.list.readers} if target.list.readers else {}
        return Preview("Renaming", {"List": self.list, "New name": self.name} | readers)

    def execute(self, target: ListAndTodos, todos: TodoEditor) -> Receipt:
        todos.rename_list(target.list, self.name)
        renamed = ListAndTodos(replace(target.list, name=self.name))
        undo = Shortcut("Undo", "propose_rename", {"list": self.name, "name": self.list}, renamed)
        return Receipt({"List": self.name, "Was": self.list}, target.list.id, [undo])


class ProposeEmpty(AboutList):
    """Delete a list's open todos, and keep the list."""

    success = "List emptied"

    def resolve(self, todos: TodoReader) -> Found[ListAndTodos]:
        found = self._find_with_todos(todos)
        if not found.todos:
            raise Refused("That list is already empty.")
        return Found(found, {"list": found.list.name})

    def preview(self, target: ListAndTodos) -> Preview:
        after = f"The list stays, with {count(len(target.todos))} deleted"
        return Preview("Emptying", _lines(target) | {"After": after} | _left(target))

    def execute(self, target: ListAndTodos, todos: TodoEditor) -> Receipt:
        for todo in target.todos:
            todos.delete(todo)
        return _deleted(target)


class ProposeDelete(AboutList):
    """Delete a list with its open todos."""

    success = "List deleted"

    def resolve(self, todos: TodoReader) -> Found[ListAndTodos]:
        found = self._find_with_todos(todos)
        if _left(found):
            raise Refused(f"I can delete up to {MOST_TODOS} todos at once, and that list has more. Empty it first.")
        return Found(found, {"list": found.list.name})

    def preview(self, target: ListAndTodos) -> Preview:
        after = f"The list is deleted, with {count(len(target.todos))}" if target.todos else "The list is deleted"
        after += ", for everybody on it" if target.list.members else ""
        return Preview("Deletion", _lines(target) | {"After": after})

    def execute(self, target: ListAndTodos, todos: TodoEditor) -> Receipt:
        for todo in target.todos:
            todos.delete(todo)
        todos.delete_list(target.list)
        return _deleted(replace(target, is_deleted=True))


class ProposeRestore(AboutList):
    """Bring back what emptying or deleting a list took."""

    success = "List restored"
    operation = "update"
    hidden = True

    def resolve(self) -> Found[ListAndTodos]:
        raise Refused("That can no longer be undone.")

    def preview(self, target: ListAndTodos) -> Preview:
        return Preview("Restoring", _lines(target))

    def execute(self, target: ListAndTodos, todos: TodoEditor) -> Receipt:
        if target.is_deleted:
            todos.restore_list(target.list)
        for todo in target.todos:
            todos.restore(todo)
        return Receipt({"List": self.list, "Restored": count(len(target.todos))}, target.list.id)


def _lines(target: ListAndTodos) -> dict[str, str]:
    lines = {"List": target.list.name} | ({"Shared with": target.list.shared_with} if target.list.members else {})
    return lines | {f"#{todo.number}": shorten(todo.description, BRIEF) for todo in target.todos}


def _left(target: ListAndTodos) -> dict[str, str]:
    """Return the line that says how many todos are too many for one proposal, if any are."""
    left = target.list.open_count - MOST_TODOS
    return {"Left on it": f"{count(left)}, since I delete up to {MOST_TODOS} at once"} if left > 0 else {}


def _deleted(target: ListAndTodos) -> Receipt:
    lines = {"List": target.list.name} | ({"Deleted": count(len(target.todos))} if target.todos else {})
    undo = Shortcut("Undo", "propose_restore", {"list": target.list.name}, target)
    return Receipt(lines | _left(target), target.list.id, [undo])
