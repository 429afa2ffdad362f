"""A web chat's transcript: its inputs merged by time with its sent messages, a page at a time.

An edit may lie any number of pages after the message that it changes. So that no read has to search for it, a page
holds changes as well as whole messages, and the browser applies each change to the message that it belongs to.
"""

import datetime
import heapq
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

from flask import abort
from pydantic import TypeAdapter, ValidationError

from sayso_shared.chat.inputs import SlashCommand, Text
from sayso_shared.chat.messages import Message, read_message
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, Row, load_sql
from sayso_shared.logs import log
from sayso_shared.records import record
from sayso_shared.text import storable
from sayso_web.browsers import Visitor
from sayso_web.chat.placing import place_buttons
from sayso_web.drawing import macro

READ_TRANSCRIPTS = load_sql(__file__, "read_transcripts")

read_input: Callable[[Any], Text | SlashCommand] = TypeAdapter(Text | SlashCommand).validate_python

T = TypeVar("T")

UNREADABLE = "This message cannot be read."
PAGE_ROWS = 60
EPOCH = datetime.datetime.fromtimestamp(0, datetime.UTC)
MICROSECOND = datetime.timedelta(microseconds=1)


class Mark(NamedTuple):
    """A place in both halves of a transcript, which the browser hands back as it got it."""

    inputs: int
    """The place among the chat's inputs, as a revision."""
    outbox: int
    """The place among Sayso's messages: an id when reading earlier rows, and microseconds since the epoch for news."""

    @classmethod
    def read(cls, text: str) -> Self:
        found = re.fullmatch(r"([0-9]{1,17})-([0-9]{1,17})", text) or abort(400, "That is no place in the chat.")
        return cls(int(found[1]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.inputs}-{self.outbox}"


START = Mark(0, 0)
END = Mark(10**17 - 1, 10**17 - 1)


@dataclass
class TranscriptItem:
    """What one page knows about one message."""

    id: str
    begins: bool
    """Whether its place is on this page. If not, this is a change to an earlier message."""
    html: str | None = None
    cleared: bool = False
    """Whether its buttons are gone."""
    approved: bool = False
    """Whether one of its buttons has been approved, and the result is still to come."""


@record
class Page:
    """A stretch of a transcript, oldest first."""

    entries: list[TranscriptItem]
    earlier: Mark | None
    """Where the page before this one ends, if there are more rows than fit."""
    latest: Mark
    """Where this page ends, from which later news is read."""


@record
class Window:
    """The part of a chat's transcript that `read_transcripts` is asked for."""

    chat_id: int
    before_revision: int
    before_id: int
    after_revision: int
    after_time: datetime.datetime

    @classmethod
    def between(cls, chat_id: int, before: Mark, after: Mark) -> Self:
        return cls(chat_id, before.inputs, before.outbox, after.inputs, EPOCH + after.outbox * MICROSECOND)


class Transcripts:
    """Reads pages of transcripts. Tabs that are woken together share one statement."""

    def __init__(self, db: Database) -> None:
        self._read = Batcher(partial(_read_windows, db), key=lambda window: window.chat_id)

    def page(self, visitor: Visitor, *, before: Mark = END, after: Mark = START) -> Page:
        """Return the last page of the transcript between two marks."""
        found = self._read(Window.between(visitor.chat_id, before, after))
        if not found:
            return Page([], None, after)
        heard, said = [row for row in found if not row["message_id"]], [row for row in found if row["message_id"]]
        rows = list(heapq.merge(heard, said, key=lambda row: row["at"], reverse=True))[:PAGE_ROWS]
        latest = Mark(
            max((row["number"] for row in heard), default=after.inputs),
            max(((row["at"] - EPOCH) // MICROSECOND for row in said), default=after.outbox),
        )
        if len(found) <= PAGE_ROWS:
            return Page(_fold(rows[::-1], visitor, from_start=after == START), None, latest)
        earlier = Mark(
            min((row["number"] for row in rows if not row["message_id"]), default=before.inputs),
            min((row["number"] for row in rows if row["message_id"]), default=before.outbox),
        )
        return Page(_fold(rows[::-1], visitor, from_start=False), earlier, latest)


def latest_inputs(db: Database, visitor: Visitor) -> list[dict[str, object]]:
    """Return the bodies of the chat's latest inputs, newest first."""
    [rows] = _read_windows(db, [Window.between(visitor.chat_id, END._replace(outbox=0), START)])
    return [row["body"] for row in rows]


def _read_windows(db: Database, windows: Sequence[Window]) -> list[list[Row]]:
    """Return the inputs and Sayso's messages in each window, newest first. No two windows may be of one chat."""
    found: dict[int, list[Row]] = {window.chat_id: [] for window in windows}
    for row in db.run(READ_TRANSCRIPTS, windows=list(windows), size=PAGE_ROWS + 1):
        found[row["chat_id"]].append(row)
    return list(found.values())


def _fold(rows: Sequence[Row], visitor: Visitor, *, from_start: bool) -> list[TranscriptItem]:
    """Return one item for each message, in the order of their first rows."""
    entries: dict[str, TranscriptItem] = {}
    now = visitor.now
    for row in rows:
        at, today = row["at"].astimezone(now.tzinfo), now.date()
        if row["kind"] in ("message", "command"):
            id = f"input-{row['number']}"
            body = _read_body(read_input, row) or Text(UNREADABLE)
            html = macro("input.html", "entry")(body, at, today)
            entries[id] = TranscriptItem(id, True, storable(str(html)))
        elif row["message_id"]:
            id = str(row["message_id"])
            # Retention may have taken a message's first row and left its edit.
            entry = entries.setdefault(id, TranscriptItem(id, begins=row["kind"] == "send" or from_start))
            entry.cleared = row["kind"] == "clear"
            if not entry.cleared:
                message = _read_body(read_message, row) or Message(text=UNREADABLE)
                html = macro("message.html", "entry")(message, place_buttons(message), row["unasked"], at, today)
                entry.html = storable(str(html))
                entry.approved = row["approved"]
    return list(entries.values())


def _read_body(read: Callable[[Any], T], row: Row) -> T | None:
    """Return a row's body, or None if it cannot be read, so that the rest of the page is still shown."""
    try:
        return read(row["body"])
    except ValidationError:
        log.error("row_unreadable", number=row["number"])
        return None
