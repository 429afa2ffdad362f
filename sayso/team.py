"""The other people of an installation, and which of them a name means. Only built-in plugins can reach them."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal, Protocol, TypeVar

from sayso.errors import Refused, Unclear
from sayso.search import plain
from sayso.text import shorten
from sayso.todos import Member, Todo, TodoList

MOST_CHOICES = 6
ALIKE = 0.75
"""How alike two words must be, from 0 to 1, for one to be a slip of the finger."""
ONESELF = {"me", "myself", "i"}


@dataclass(frozen=True)
class Teammate:
    """One of the installation's active people."""

    id: int
    name: str
    timezone: str


@dataclass(frozen=True)
class HandedOver:
    """A todo that the person has handed over, as it was then. What its receiver makes of it is their own business."""

    receiver: str
    description: str
    date: datetime.date | None
    state: Literal["asked", "accepted"]


class Team(Protocol):
    """The service that reads who else is here, and what the person has asked of them."""

    def others(self) -> list[Teammate]:
        """Return the other active people, by name."""
        ...

    def has_permission(self, teammate: Teammate, permission: str) -> bool:
        """Return whether they have it now. This only avoids a useless request: their Accept checks it again."""
        ...

    def handed_over(self) -> list[HandedOver]:
        """Return what the person has handed over and is still waiting for, the soonest first."""
        ...


class Requests(Protocol):
    """The service that asks something of another person. The request opens together with the action's result."""

    def ask(self, kind: str, receiver_id: int, action: str, content: dict[str, Any], target: Any) -> str:
        """Have the receiver shown this action of the plugin to accept, and return the request's id."""
        ...


class HandOvers(Protocol):
    """The service that carries out a hand-over that the person has accepted."""

    def take(self, todo: Todo) -> str:
        """Put the todo on the person's list, and return its id. One that has an id leaves its sender's list."""
        ...


class ListMembers(Protocol):
    """The service that changes who is on a shared list. The list must be in the proposal's target."""

    def join(self, list: TodoList) -> None:
        """Put the person on the list, which they have been offered and have accepted."""
        ...

    def remove(self, list: TodoList, members: Sequence[Member]) -> None:
        """Take these people off the list. Its creator may name anybody, and a member only themselves."""
        ...


Named = TypeVar("Named", Teammate, Member)


def match_people(words: str, names: Sequence[str]) -> list[str]:
    """Return the names that fit best: as a whole, or else by whole words, by their beginnings, or but for a slip."""
    if words in names:
        return [words]
    typed = _words(words)
    if not typed:
        return []
    if same := [name for name in names if _words(name) == typed]:
        return same
    for fits in (str.__eq__, _begins, _is_slip):
        if found := [name for name in names if _has_all(typed, _words(name), fits)]:
            return found
    return []


def choose_person(words: str, people: Sequence[Named], *, field: str, where: str = "here") -> Named:
    """Return the one of these people who is meant. Raise Unclear about `field` if none or several of them fit."""
    by_name = {each.name: each for each in people}
    if not by_name:
        raise Refused("Nobody else is here. An admin can add people.")
    if plain(words) in ONESELF and words not in by_name:
        raise Unclear("That has to be somebody else.", field=field, choices=_choices(list(by_name)))
    found = match_people(words, list(by_name))
    if len(found) == 1:
        return by_name[found[0]]
    if not found:
        raise Unclear(f"Nobody else {where} has that name.", field=field, choices=_choices(list(by_name)))
    advice = " Tap one, or give more of the name." if len(found) > MOST_CHOICES else ""
    raise Unclear(f"{len(found)} people fit that name.{advice} Which one?", field=field, choices=_choices(found))


def _choices(names: Sequence[str]) -> dict[str, str]:
    """Return the buttons for the first of these names. They are numbered if two would look the same."""
    shown = names[:MOST_CHOICES]
    choices = {shorten(name, 40): name for name in shown}
    if len(choices) == len(shown):
        return choices
    return {f"{place}. …{name[-35:]}": name for place, name in enumerate(shown, 1)}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s.,:;!?@'\"()/_-]+", plain(name))


def _has_all(typed: list[str], name: list[str], fits: Callable[[str, str], bool]) -> bool:
    return len(typed) <= len(name) and all(any(fits(word, part) for part in name) for word in typed)


def _begins(word: str, part: str) -> bool:
    return part.startswith(word)


def _is_slip(word: str, part: str) -> bool:
    """Return whether the word is that part of a name, mistyped. Other digits make it another name."""
    if re.search(r"\d", word + part):
        return word == part
    return SequenceMatcher(None, word, part).ratio() >= ALIKE
