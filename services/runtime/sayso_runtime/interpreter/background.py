"""What a message is read against."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from sayso.manifest import Manifest
from sayso.todos import Todo
from sayso_runtime.interpreter.examples import Meaning
from sayso_runtime.interpreter.wishes import Drafted

SURE, POSSIBLE = 0.5, 0.15
"""The scores from which a meaning can be relied on, and from which it is considered at all."""


@dataclass(frozen=True)
class Background:
    """The time and the surroundings in which one message is read."""

    now: datetime.datetime
    """When the message was sent, by the person's own clock."""
    has_reminders: bool = True
    has_lists: bool = True
    timezone: str = "UTC"
    part_of_day: str | None = None
    """The part of the day that was named in an earlier message about the same todo."""
    drafts: Sequence[Drafted] = ()
    """The open drafts, the latest first."""
    at_hand: Drafted | None = None
    """The draft that "it" means."""
    meant: Sequence[Todo] = ()
    """The todos that "it" means if no draft does: those of the message replied to, or the one that has just rung."""
    approved: Callable[[], Sequence[Todo]] = tuple
    """A lookup of the todos that were added or changed by an approval just before the message."""
    rank: Callable[[str], Mapping[Meaning, float]] = lambda _: {}
    """The scores of a text's meanings, the likeliest first. There are none while the encoder is not loaded."""
    knows_word: Callable[[str], bool] = lambda _: True
    """Whether a word is common in English. All are while the encoder is not loaded."""
    find: Callable[[str], Sequence[Todo]] = lambda _: ()
    """A search for the open todos that have all of some words."""
    list_names: Callable[[], Sequence[str]] = tuple
    teammates: Sequence[str] = ()
    """The words of the messages that name other people here."""
    plugins: Sequence[Manifest] = ()
    """The plugins that the person may use, other than those that the example sentences are about."""
    likeness: Callable[[str, str], float] = lambda *_: 0
    """How alike two texts are in meaning, up to 1."""
    may_ask: bool = False
    """Whether the message stands alone, so that the person can be asked what it means."""
    picked: str = ""
    """Their answer to that: a meaning, or "plugin:" and an id."""

    @property
    def today(self) -> datetime.date:
        return self.now.date()

    def names_todo(self, words: str) -> bool:
        """Return whether the words are those of an open todo, or begin with a number, which may be one's."""
        return bool(re.match(r"#?\d+\b", words) or self.find(words))

    def likeliest(self, text: str) -> tuple[Meaning, float]:
        """Return the text's likeliest meaning, with its score."""
        return next(iter(self.rank(text).items()), (Meaning.OTHER, 0))

    def near(self, hour: object) -> "Background":
        """Return the background for correcting a time.

        "Make it 8" keeps 19:00 in the evening, and 05:00 in the morning.
        """
        if self.part_of_day or not isinstance(hour, datetime.time):
            return self
        morning = "waking" if hour.hour < 7 else "early" if hour.hour < 9 else None
        return replace(self, part_of_day="evening" if hour.hour >= 18 else morning)
