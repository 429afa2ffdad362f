"""Reads a date in words with the interpreter's grammar, for a file that may have been written a while ago."""

import datetime
import functools
import re
from contextlib import suppress
from typing import NamedTuple

YEAR = re.compile(r"\b[0-9]{4}\b")
LONGEST = 200
LONGEST_OVERDUE = datetime.timedelta(183)
# Far enough for "tomorrow" to fall in another month, and "9 April" in another year.
LONG_AGO = datetime.timedelta(400)


class Phrase(NamedTuple):
    """What a date in words says."""

    date: datetime.date | None
    time: datetime.time | None = None
    repeat: str | None = None
    later_times: tuple[datetime.time, ...] = ()
    is_guess: bool = False
    """Whether its day or its year depends on when it was written."""


@functools.cache
def read_phrase(words: str, today: datetime.date) -> Phrase | None:
    """Return what the words say, or None unless they are understood in full."""
    phrase = _read(words, today) if len(words) <= LONGEST else None
    if not phrase or phrase.repeat or YEAR.search(words):
        return phrase
    day, earlier = phrase.date or today, _read(words, today - LONG_AGO)
    if earlier and earlier.date == day:
        return phrase
    if earlier and earlier.date and (earlier.date.month, earlier.date.day) == (day.month, day.day):
        # The grammar takes the next 9 April, but in a file one of this year is more likely overdue.
        with suppress(ValueError):
            if today - (this_year := day.replace(year=today.year)) <= LONGEST_OVERDUE:
                day = this_year
    return phrase._replace(date=day, is_guess=True)


def _read(words: str, today: datetime.date) -> Phrase | None:
    # The grammar is slow to load, and most files never need it.
    from sayso_runtime.interpreter.background import Background
    from sayso_runtime.interpreter.sentences import read_bare_schedule

    dawn = datetime.datetime.combine(today, datetime.time(), datetime.UTC)
    said = read_bare_schedule(words, Background(dawn, has_reminders=True))
    if (
        said
        and isinstance(said.date, datetime.date | None)
        and isinstance(said.time, datetime.time | None)
        and isinstance(said.repeat, str | None)
    ):
        return Phrase(said.date, said.time, said.repeat, said.later_times or ())
    return None
