"""A web chat's transcript: its inputs merged by time with its sent messages, a page at a time.

An edit may lie any number of pages after the message that it changes. So that no read has to search for it, a page
holds changes as well as whole messages, and the browser applies each change to the message that it belongs to.
"""

import datetime
import heapq
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

from flask import abort, render_template
from pydantic import TypeAdapter, ValidationError

from sayso.todos import Todo
from sayso_shared.chat.inputs import SlashCommand, Text
from sayso_shared.chat.messages import Message, read_message
from sayso_shared.chat.replies import read_button_data
from sayso_shared.db.database import Database, Row, load_sql
from sayso_shared.logs import log
from sayso_shared.text import storable
from sayso_web.browsers import Visitor
from sayso_web.placing import place_buttons

READ_TRANSCRIPT = load_sql(__file__, "read_transcript")
FIND_SPENT_BUTTONS = load_sql(__file__, "find_spent_buttons")

read_todo = TypeAdapter(Todo).validate_python
read_input: Callable[[Any], Text | SlashCommand] = TypeAdapter(Text | SlashCommand).validate_python

T = TypeVar("T")

UNREADABLE = "This message cannot be read."
PAGE_ROWS = 60
MOST_BUTTONS = 100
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


@dataclass(frozen=True)
class Page:
    """A stretch of a transcript, oldest first."""

    entries: list[TranscriptItem]
    earlier: Mark | None
    """Where the page before this one ends, if there are more rows than fit."""
    latest: Mark
    """Where this page ends, from which later news is read."""


def read_page(db: Database, visitor: Visitor, *, before: Mark = END, after: Mark = START) -> Page:
    """Return the last page of the transcript between two marks."""
    heard, said = _read_rows(db, visitor, before, after)
    rows = list(heapq.merge(heard, said, key=lambda row: row["at"], reverse=True))[:PAGE_ROWS]
    earlier = Mark(
        min((row["number"] for row in rows if not row["message_id"]), default=before.inputs),
        min((row["number"] for row in rows if row["message_id"]), default=before.outbox),
    )
    latest = Mark(
        max((row["number"] for row in heard), default=after.inputs),
        max(((row["at"] - EPOCH) // MICROSECOND for row in said), default=after.outbox),
    )
    has_more = len(heard) + len(said) > PAGE_ROWS
    entries = _fold(rows[::-1], visitor, from_start=after == START and not has_more)
    return Page(entries, earlier if has_more else None, latest)


def latest_inputs(db: Database, visitor: Visitor) -> list[dict[str, object]]:
    """Return the bodies of the chat's latest inputs, newest first."""
    return [row["body"] for row in _read_rows(db, visitor, END._replace(outbox=0), START)[0]]


def find_spent_buttons(db: Database, visitor: Visitor, buttons: Sequence[str]) -> list[str]:
    """Return the data of those buttons of which a todo has been finished, changed or deleted since they were shown."""
    if len(buttons) > MOST_BUTTONS:
        abort(400, f"Ask about up to {MOST_BUTTONS} buttons at a time.")
    presses = [{"data": data, **press._asdict()} for data in buttons if (press := read_button_data(data))]
    rows = db.run(FIND_SPENT_BUTTONS, presses=presses, chat_id=visitor.chat_id, person_id=visitor.person_id)
    return list(dict.fromkeys(row["data"] for row in rows if not _is_as_shown(row)))


def _is_as_shown(row: Row) -> bool:
    if row["revision"] is None:
        return False
    shown, stored = read_todo(row["shown"]), read_todo(row)
    # Finishing one occurrence of a repeat leaves its revision as it is, and only moves on what is due.
    has_moved_on = stored.due_at and shown.due_at and stored.due_at > shown.due_at
    return stored.revision == shown.revision and not has_moved_on


def _read_rows(db: Database, visitor: Visitor, before: Mark, after: Mark) -> tuple[list[Row], list[Row]]:
    """Return the person's inputs and Sayso's messages between two marks, each newest first."""
    rows = db.run(
        READ_TRANSCRIPT,
        chat_id=visitor.chat_id,
        before_revision=before.inputs,
        before_id=before.outbox,
        after_revision=after.inputs,
        after_time=EPOCH + after.outbox * MICROSECOND,
        size=PAGE_ROWS + 1,
    )
    return [row for row in rows if not row["message_id"]], [row for row in rows if row["message_id"]]


def _fold(rows: Sequence[Row], visitor: Visitor, *, from_start: bool) -> list[TranscriptItem]:
    """Return one item for each message, in the order of their first rows."""
    entries: dict[str, TranscriptItem] = {}
    now = visitor.now
    for row in rows:
        times = {"at": row["at"].astimezone(now.tzinfo), "today": now.date()}
        if row["kind"] in ("message", "command"):
            id = f"input-{row['number']}"
            body = _read_body(read_input, row) or Text(UNREADABLE)
            entries[id] = TranscriptItem(id, True, storable(render_template("input.html", body=body, **times)))
        elif row["message_id"]:
            id = str(row["message_id"])
            # Retention may have taken a message's first row and left its edit.
            entry = entries.setdefault(id, TranscriptItem(id, begins=row["kind"] == "send" or from_start))
            entry.cleared = row["kind"] == "clear"
            if not entry.cleared:
                message = _read_body(read_message, row) or Message(text=UNREADABLE)
                shown = {"message": message, "buttons": place_buttons(message), "unasked": row["unasked"]}
                entry.html = storable(render_template("message.html", **shown, **times))
                entry.approved = row["approved"]
    return list(entries.values())


def _read_body(read: Callable[[Any], T], row: Row) -> T | None:
    """Return a row's body, or None if it cannot be read, so that the rest of the page is still shown."""
    try:
        return read(row["body"])
    except ValidationError:
        log.error("row_unreadable", number=row["number"])
        return None
