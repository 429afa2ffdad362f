"""Notes whether a plugin has looked at a person's todos or lists, since what it says after that may tell of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sayso.host import TodoReader
from sayso.todos import Todo, TodoList


@dataclass
class WatchedTodos:
    """A `TodoReader` that remembers being asked for a todo or for the lists, whatever it found."""

    todos: TodoReader
    were_read: bool = False
    were_lists_read: bool = False

    def get(self, number: int, *, undated: bool = False) -> Todo | None:
        self.were_read = True
        return self.todos.get(number, undated=undated)

    def get_many(self, numbers: Sequence[int]) -> list[Todo]:
        self.were_read = True
        return self.todos.get_many(numbers)

    def search(self, **query: Any) -> tuple[list[Todo], int]:
        self.were_read = True
        return self.todos.search(**query)

    def lists(self) -> list[TodoList]:
        self.were_lists_read = True
        return self.todos.lists()
