"""Puts a conversation into the lines that a model reads, and joins those into messages."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from sayso.fields import show_day
from sayso.hashes import hash_text
from sayso_plugins.agenda.numbers import write_numbers
from sayso_runtime.model.context.excerpts import LEFT_OUT, as_excerpt
from sayso_runtime.model.context.sights import as_one_line, describe_sights
from sayso_runtime.model.context.wording import describe, describe_with_fate
from sayso_runtime.model.provider import Said, Situation
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.turn import PastEvent, Turn


@dataclass
class ContextLine:
    """One thing that the model reads, with its hashes for the context receipt. Only an event has an id."""

    role: str
    text: str
    excerpt: str = ""
    event_id: int | None = None
    is_note: bool = False
    """Whether the text is Sayso's note on the excerpt, which it then comes before."""

    def __post_init__(self) -> None:
        self.tagged = as_excerpt(self.excerpt) if self.excerpt else ""
        self.rendered = (f"{self.text} {self.tagged}" if self.is_note else self.tagged + self.text).strip()
        self.text_hash = None if self.is_note else hash_text(self.text)
        self.excerpt_hash = None if self.excerpt in ("", LEFT_OUT) else hash_text(self.excerpt)


def history_lines(turn: Turn, situation: Situation, today: datetime.date) -> list[ContextLine]:
    """Return the events and the sights in their order.

    A sight is on the person's side, as a tool's result would be, so that the model never takes it for its own words.
    """
    sights = list(describe_sights(turn.sights, situation.readable, turn.now))
    last_of_draft = {event.draft_id: event for event in turn.events}
    lines = []
    for event in turn.events:
        while sights and sights[0][0].created_at < event.created_at:
            _, note, excerpt = sights.pop(0)
            lines.append(_note(note, excerpt))
        # Only a draft's last event tells its fate. Its earlier previews were replaced, not approved.
        text = describe_with_fate(event) if last_of_draft[event.draft_id] is event else describe(event.body)
        lines.append(_event_line(event, text, today))
    return lines + [_note(note, excerpt) for _, note, excerpt in sights]


def said_lines(messages: Sequence[Said], today: datetime.date) -> list[ContextLine]:
    return [ContextLine("user", _dated(said.text, said.day, today), _quoted(said)) for said in messages]


def present_lines(turn: Turn, situation: Situation) -> list[ContextLine]:
    """Return the lines about how things stand as the person writes."""
    last, replied = situation.said[-1], situation.replied
    nonce = f"\nload_nonce: {situation.nonce}" if situation.nonce else ""
    lines = [_note("[Saved now]", situation.saved)] if situation.saved else []
    lines.append(_note(f"[Today: {show_day(last.day)} ({turn.timezone}), {last.time:%H:%M}]{nonce}", ""))
    if situation.teammates and "team" in situation.catalog:
        # These are the person's own words, so no other person's text comes in with them.
        lines.append(_note(f"[Other people here, whom team can ask: {', '.join(situation.teammates)}]", ""))
    if replied and replied.source in situation.readable:
        lines.append(_note("[The next message replies to]", as_one_line(replied.lines)))
    if last.about:
        lines.append(_note(f"[The reply is about the saved {write_numbers(last.about)}, which agenda can change.]", ""))
    return lines


def as_messages(preface: str, lines: Sequence[ContextLine]) -> list[dict[str, str]]:
    """Return the lines as messages whose roles alternate.

    The preface quotes the person, so it goes in their first message and not in the system text.
    """
    messages: list[dict[str, str]] = []
    for line in lines:
        if messages and messages[-1]["role"] == line.role:
            messages[-1]["content"] += "\n" + line.rendered
        else:
            messages.append({"role": line.role, "content": ("" if messages else preface) + line.rendered})
    return messages


def _note(text: str, excerpt: str) -> ContextLine:
    return ContextLine("user", text, excerpt, is_note=True)


def _event_line(event: PastEvent, text: str, today: datetime.date) -> ContextLine:
    if isinstance(event.body, PersonSaid):
        return ContextLine("user", _dated(text, event.body.day, today), _quoted(event.body), event.id)
    return ContextLine("assistant", text, "", event.id)


def _quoted(said: Said | PersonSaid) -> str:
    """Return a message's excerpt. A sender chooses their own name, so that is part of it."""
    return f"Forwarded from {said.sender}: {said.excerpt}" if said.sender and said.excerpt else said.excerpt


def _dated(text: str, day: datetime.date | None, today: datetime.date) -> str:
    return f"[Sent on {show_day(day)}] {text}" if day and day != today else text
