"""Fits a conversation into a request, the same way every time, and lists what went in on a context receipt.

What stays the same comes first, for a provider's cache: the tool, the system text, and the conversation so far. Then
comes a message with all that changes, such as the time and the open drafts, and last one with the person's words.
"""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sayso.fields import show_day
from sayso.hashes import hash_text
from sayso_plugins.agenda.numbers import write_numbers
from sayso_runtime.model.context.drafts import draft_lines
from sayso_runtime.model.context.excerpts import LEFT_OUT, as_excerpt, fit
from sayso_runtime.model.context.prompts import Prompt
from sayso_runtime.model.context.sights import as_one_line, describe_sights
from sayso_runtime.model.context.summary import fold, summary_text
from sayso_runtime.model.context.wording import describe, describe_with_fate
from sayso_runtime.model.provider import ModelError, ModelRequest, OpenDraft, Said, Situation
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.turn import PastEvent, Summary, Turn
from sayso_shared.chat.sights import source_of
from sayso_shared.records import record, replace
from sayso_shared.settings.tokens import Limits

ALGORITHM = 2


def estimate_tokens(text: str) -> int:
    """Return a cautious count of a text's tokens: a third of its UTF-8 bytes, rounded up."""
    return (len(text.encode()) + 2) // 3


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


@record
class WordedConversation:
    """A turn's conversation in the model's words. It is the same for both calls."""

    turn: Turn
    summary: str
    earlier: list[ContextLine]
    """The events and the sights, oldest first."""
    latest: list[ContextLine]
    """Those of them that are within the limit for events."""
    latest_size: int
    unanswered: list[ContextLine]
    unanswered_size: int


class ContextBuilder:
    """The maker of requests that stay within the limits."""

    def __init__(self, limits: Limits | None = None, count: Callable[[str], int] = estimate_tokens) -> None:
        self.limits = limits or Limits()
        self.count = count
        self._stated_limits = asdict(self.limits)

    def fold(self, turn: Turn) -> Summary | None:
        """Return the summary for later turns, if it is time for a new one."""
        return fold(turn, self.limits.events, self.limits.summary, self.count)

    def word(self, turn: Turn, situation: Situation) -> WordedConversation:
        """Return the conversation up to the messages in the situation, with only the sights that are readable in it."""
        today = situation.said[-1].day
        unanswered = [ContextLine("user", _dated(said.text, said.day, today), _quoted(said)) for said in situation.said]
        earlier, unanswered_size = _history(turn, situation, today), self._size(unanswered)
        latest, size = self._latest(earlier, self.limits.events - unanswered_size)
        return WordedConversation(turn, summary_text(turn.summary), earlier, latest, size, unanswered, unanswered_size)

    def build(
        self, worded: WordedConversation, prompt: Prompt, situation: Situation
    ) -> tuple[ModelRequest, dict[str, Any]]:
        """Return the request and its context receipt.

        Unanswered messages always go in whole. The room that is left goes to open drafts, then the summary, excerpts
        and earlier events, each within its limit.
        """
        limits, count = self.limits, self.count
        turn, earlier, unanswered = worded.turn, worded.earlier, worded.unanswered
        present = _present(turn, situation)
        fixed_size = count(prompt.system) + count(prompt.tool_text)
        room = limits.total - fixed_size - self._size(present) - worded.unanswered_size
        if room < 0:
            raise ModelError("model_config_error")

        readable = [draft for draft in situation.drafts if source_of(draft.plugin, draft.action) in situation.readable]
        drafts = self._drafts(readable, min(room, limits.drafts))
        room -= sum(map(count, drafts))
        summary = worded.summary if count(worded.summary) <= min(room, limits.summary) else ""
        room -= count(summary)

        whole = worded.latest + present + unanswered
        lines, excerpts_size = self._with_excerpts(whole, min(room, limits.excerpts))
        room -= excerpts_size
        start = len(worded.latest)
        kept, present, unanswered = lines[:start], lines[start : -len(unanswered)], lines[-len(unanswered) :]
        if worded.latest_size > room:
            kept, _ = self._latest(kept, room)

        open_drafts = [ContextLine("user", draft) for draft in drafts]
        messages = _messages(summary, [*kept, *open_drafts, *present]) + _messages("", unanswered)
        sent = kept + present + unanswered
        event_ids = [line.event_id for line in kept if line.event_id is not None]
        plugin = prompt.plugin
        context_receipt = {
            "algorithm": ALGORITHM,
            "conversation_id": turn.conversation_id,
            "revision": turn.revision,
            "summary": [turn.summary.id, hash_text(summary)] if turn.summary and summary else None,
            "event_range": [event_ids[0], event_ids[-1]] if event_ids else None,
            "event_hashes": [line.text_hash for line in sent if line.text_hash],
            "excerpt_hashes": [line.excerpt_hash for line in sent if line.excerpt_hash],
            "draft_hashes": [hash_text(draft) for draft in drafts],
            "plugin": [plugin.manifest.id, plugin.build_digest, plugin.schema_digest] if plugin else None,
            "estimate": fixed_size + sum([count(message["content"]) for message in messages]),
            "limits": self._stated_limits,
            "truncated": {
                "events": len(kept) < len(earlier) and len(event_ids) < len(turn.events),
                "excerpts": lines != whole,
                "summary": summary != worded.summary,
                "drafts": len(drafts) < len(readable),
            },
        }
        recent = turn.events[len(turn.events) - len(event_ids) :]
        situation = replace(situation, earlier=recent, actions=prompt.actions)
        return ModelRequest(prompt.system, messages, prompt.tool, limits.output, situation), context_receipt

    def _size(self, lines: Sequence[ContextLine]) -> int:
        return sum(self.count(line.text + "\n") for line in lines)

    def _latest(self, lines: Sequence[ContextLine], room: int) -> tuple[list[ContextLine], int]:
        """Return the latest whole lines that fit, starting with one on the person's side, and their size."""
        start, size, so_far = len(lines), 0, 0
        for index in reversed(range(len(lines))):
            so_far += self.count(lines[index].text + "\n")
            if so_far > room:
                break
            if lines[index].role == "user":
                start, size = index, so_far
        return list(lines[start:]), size

    def _with_excerpts(self, lines: list[ContextLine], room: int) -> tuple[list[ContextLine], int]:
        """Return the lines with their excerpts cut to fit, the oldest first, and the size of those."""
        if (size := sum([self.count(line.tagged) for line in lines if line.tagged])) <= room:
            return lines, size
        quoting = [index for index in reversed(range(len(lines))) if lines[index].excerpt]
        excerpts, size = fit([lines[index].excerpt for index in quoting], room, self.count)
        fitted = list(lines)
        for index, excerpt in zip(quoting, excerpts, strict=True):
            if excerpt is not (line := lines[index]).excerpt:
                fitted[index] = ContextLine(line.role, line.text, excerpt, line.event_id, line.is_note)
        return fitted, size

    def _drafts(self, drafts: Sequence[OpenDraft], room: int) -> list[str]:
        """Return the wordings of the latest drafts that fit, with long values shortened if need be."""
        wordings = []
        for draft in drafts:
            wording = next((line for line in draft_lines(draft) if self.count(line) <= room), None)
            if wording is None:
                break
            wordings.append(wording)
            room -= self.count(wording)
        return wordings


def _history(turn: Turn, situation: Situation, today: datetime.date) -> list[ContextLine]:
    """Return the events and the sights in their order.

    A sight is on the person's side, as a tool's result would be, so that the model never takes it for its own words.
    """
    sights = list(describe_sights(turn.sights, situation.readable, turn.now))
    last_of_draft = {event.draft_id: event for event in turn.events}
    lines = []
    for event in turn.events:
        while sights and sights[0][0].created_at < event.created_at:
            lines.append(_note(*sights.pop(0)[1:]))
        # A draft's fate is not that of its earlier previews, which were replaced.
        text = describe_with_fate(event) if last_of_draft[event.draft_id] is event else describe(event.body)
        lines.append(_event_line(event, text, today))
    return lines + [_note(note, excerpt) for _, note, excerpt in sights]


def _present(turn: Turn, situation: Situation) -> list[ContextLine]:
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


def _messages(preface: str, lines: Sequence[ContextLine]) -> list[dict[str, str]]:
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
