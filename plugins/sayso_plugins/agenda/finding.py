"""Finds the todos that a person names, by their numbers or by their words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sayso import Refused, Todo, TodoReader
from sayso_plugins.agenda.numbers import read_numbers

MOST_TODOS = 200
"""How many todos one proposal can act on."""
MOST_CHOICES = 6
FILLER = {"a", "an", "the", "my", "to", "todo", "task", "reminder", "one", "about"}
TOO_MANY = (
    f"One preview holds up to {MOST_TODOS} todos. Name that many first, such as 1-{MOST_TODOS}, and then the rest."
)


@dataclass(frozen=True)
class Doubt:
    """A name that several todos match, with the first few of them and their number."""

    name: str
    matches: list[Todo]
    total: int


@dataclass
class Finder:
    """The search for some names, and what it has found so far."""

    reader: TodoReader
    among_done: bool | None
    """Whether a todo must be done, or open. None takes either, and prefers an open one."""
    found: dict[int, Todo] = field(default_factory=dict)
    """The todos that were found, by number."""
    settled: list[int] = field(default_factory=list)
    """The numbers of todos that are done where they must be open, or open where they must be done."""
    unknown_numbers: list[int] = field(default_factory=list)
    unknown_words: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    _searches: int = 0

    @property
    def candidates(self) -> list[Todo]:
        """The todos that were found, and then those that a doubt offers."""
        return [*self.found.values(), *(todo for doubt in self.doubts for todo in doubt.matches)]

    def find(self, names: Iterable[str], filters: dict[str, Any]) -> None:
        """Look each name up. A name that no todo has may be several, as "milk and eggs" is.

        `filters` are further arguments of `TodoReader.search`, which narrow what words match.
        """
        for name in dict.fromkeys(names):
            if self._by_numbers(name) or self._by_words(name, filters):
                continue
            parts = [part for part in re.split(" ?[,;&] ?(?:and )?| and ", name) if part]
            if sum(map(len, read_numbers(name))) > MOST_TODOS:
                raise Refused(TOO_MANY)
            if len(parts) > 1:
                self.find(parts, filters)
            else:
                self.unknown_words.append(name)

    def _by_numbers(self, name: str) -> bool:
        """Return whether the name is numbers. Without a #, digits that are no todo's number may be a todo's words."""
        spans = read_numbers(name)
        if not 0 < sum(map(len, spans)) <= MOST_TODOS:
            return False
        numbers = [number for span in spans for number in span]
        todos = {todo.number: todo for todo in self.reader.get_many(numbers)}
        if not todos and "#" not in name:
            return False
        self.unknown_numbers += [number for number in numbers if number not in todos]
        for number, todo in todos.items():
            if self.among_done in (None, todo.done):
                self.found[number] = todo
            else:
                self.settled.append(number)
        return True

    def _by_words(self, name: str, filters: dict[str, Any]) -> bool:
        """Return whether any todo has the name's words."""
        self._searches += 1
        if self._searches > 2 * MOST_TODOS:
            raise Refused(TOO_MANY)
        query: dict[str, Any] = filters | {"words": search_words(name), "undated": True, "limit": MOST_CHOICES}
        matches, total = self.reader.search(done=bool(self.among_done), **query)
        if not matches and self.among_done is None:
            matches, total = self.reader.search(done=True, **query)
        if total > 1:
            self.doubts.append(Doubt(name, matches, total))
        elif matches:
            self.found[matches[0].number] = matches[0]
        return bool(matches)


def search_words(text: str) -> list[str]:
    """Return the words to search for, without fillers unless there is nothing else."""
    words = text.split()
    return ([word for word in words if word.lower() not in FILLER] or words)[:12]


def search_all(reader: TodoReader, **query: Any) -> list[Todo]:
    """Return every todo that a search finds."""
    found, total = reader.search(**query, limit=MOST_TODOS)
    return reader.search(**query, limit=total)[0] if total > len(found) else found
