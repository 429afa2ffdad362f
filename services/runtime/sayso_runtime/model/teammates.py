"""Finds the words of a message that name other people here. They tell "ask Ben to" from "ask the plumber to"."""

import re
import time
from collections.abc import Sequence
from itertools import groupby

from sayso.search import plain
from sayso.team import Teammate
from sayso_runtime.team import find_others
from sayso_shared.db.database import Database

# Reading the people for every message would cost each journey a statement. Plugins look a name up afresh.
KEPT_SECONDS = 5
MOST_NAMED = 8
_SHORTEST_BEGINNING = 3
_NOBODY = 0
_ASKING = "ask ", "Ask ", "tell ", "Tell ", "remind ", "Remind "
_WORD = re.compile(r"(?!(?<=['\u2019])s\b)[^\s.,:;!?@'\"\u2019\u201c\u201d()/_-]+")


class Roster:
    """Some people, by the words that they can be called by."""

    def __init__(self, people: Sequence[Teammate] = ()) -> None:
        self.people = people
        self.ids = {each.id for each in people}
        self._by_word: dict[str, set[int]] = {}
        self._by_variant: dict[str, list[int]] = {}  # A name has many variants, and a list is smaller than a set.
        for person in people:
            for word in _WORD.findall(plain(person.name)):
                self._by_word.setdefault(word, set()).add(person.id)
                for variant in (word, *_variants(word)):
                    self._by_variant.setdefault(variant, []).append(person.id)

    def find(self, text: str, writer_id: int = _NOBODY) -> list[str]:
        """Return the names of people other than the writer, as the text spells them. "Ben Okri" is one name."""
        if self._by_variant.keys().isdisjoint(map(plain, _WORD.findall(text))):  # Most messages name nobody.
            return []
        names = []
        for called, run in groupby(_WORD.finditer(text), lambda word: self._called(word) - {writer_id}):
            if called:
                words = list(run)
                names.append(text[words[0].start() : words[-1].end()])
        return list(dict.fromkeys(names))[:MOST_NAMED]

    def _called(self, word: re.Match[str]) -> set[int]:
        """Return whom the word may mean. A variant must look like a name, so that "the car" means no Theo or Carla."""
        start, end = word.span()
        is_asked = word.string.endswith(_ASKING, 0, start) and word.string.startswith(" to ", end)
        whole = self._by_word.get(plain(word[0]), set())
        return whole or set(self._by_variant.get(plain(word[0]), ()) if is_asked or word[0].istitle() else ())


def _variants(name: str) -> list[str]:
    """Return a name's beginnings, and its misspellings by a swap of two letters. Other changes make other names."""
    swapped = [f"{name[:at]}{name[at + 1]}{name[at]}{name[at + 2 :]}" for at in range(1, len(name) - 1)]
    return [*(name[:end] for end in range(_SHORTEST_BEGINNING, len(name))), *(swapped if len(name) > 3 else ())]


class StoredRoster:
    """The active people, as they were a moment ago."""

    def __init__(self, db: Database, kept_seconds: float = KEPT_SECONDS) -> None:
        self._db, self._kept_seconds = db, kept_seconds
        self._roster, self._read_at = Roster(), 0.0

    def find(self, text: str, writer_id: int) -> list[str]:
        """Return what `Roster.find` does."""
        if writer_id not in self._roster.ids or time.monotonic() - self._read_at >= self._kept_seconds:
            self._read_at = time.monotonic()
            with self._db.begin() as connection:
                people = find_others(connection, _NOBODY)
            if people != self._roster.people:
                self._roster = Roster(people)
        return self._roster.find(text, writer_id)
