"""Fits a conversation into a request, the same way every time, and lists what went in on a context receipt."""

import datetime
import html
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sayso.fields import show_day
from sayso.hashes import hash_text
from sayso_runtime.model.context.drafts import draft_lines
from sayso_runtime.model.context.prompts import Prompt
from sayso_runtime.model.context.summary import summary_text
from sayso_runtime.model.context.wording import describe_with_fate
from sayso_runtime.model.provider import ModelError, ModelRequest, OpenDraft, Situation
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.turn import PastEvent, Turn

ALGORITHM = 1
LEFT_OUT = "(left out for length)"


@dataclass(frozen=True)
class Limits:
    """The most tokens that a request, its response and each part of the request may take."""

    total: int = 16_384
    output: int = 4_096
    summary: int = 2_048
    events: int = 8_192
    excerpts: int = 4_096
    drafts: int = 512


def estimate_tokens(text: str) -> int:
    """Return a cautious count of a text's tokens: a third of its UTF-8 bytes, rounded up."""
    return -(-len(text.encode()) // 3)


@dataclass(frozen=True)
class ContextLine:
    """An event, or an unanswered message, in the words that the model reads. Only an event has an id."""

    role: str
    text: str
    excerpt: str
    event_id: int | None = None

    def render(self) -> str:
        # The excerpt is escaped, so that it cannot close its own tag.
        excerpt = f"<excerpt>{html.escape(self.excerpt, quote=False)}</excerpt>\n" if self.excerpt else ""
        return (excerpt + self.text).strip()


class ContextBuilder:
    """The maker of requests that stay within the limits."""

    def __init__(self, limits: Limits | None = None, count: Callable[[str], int] = estimate_tokens) -> None:
        self.limits = limits or Limits()
        self.count = count
        self._stated_limits = asdict(self.limits)

    def build(self, turn: Turn, prompt: Prompt, situation: Situation) -> tuple[ModelRequest, dict[str, Any]]:
        """Return the request and its context receipt.

        Unanswered messages always go in whole. The room that is left goes to open drafts, then the summary, excerpts
        and earlier events, each within its limit.
        """
        limits, count = self.limits, self.count
        today = situation.said[-1].day
        system = f"{prompt.system}\nToday: {show_day(today)} ({turn.timezone}), {situation.said[-1].time:%H:%M}"
        if situation.nonce:
            system += f"\nload_nonce: {situation.nonce}"
        unanswered = [ContextLine("user", _dated(said.text, said.day, today), said.excerpt) for said in situation.said]
        unanswered_size = sum(count(line.text + "\n") for line in unanswered)
        room = limits.total - count(system) - count(prompt.tool_text) - unanswered_size
        if room < 0:
            raise ModelError("model_config_error")

        drafts, listed = self._drafts(situation.drafts, min(room, limits.drafts))
        room -= count(drafts)
        whole_summary = summary_text(turn.summary)
        summary = whole_summary if count(whole_summary) <= min(room, limits.summary) else ""
        room -= count(summary)

        earlier = [_event_line(event, today) for event in turn.events]
        lines = self._latest(earlier, limits.events - unanswered_size) + unanswered
        lines, excerpts_size = self._with_excerpts(lines, min(room, limits.excerpts))
        kept = self._latest(lines[: -len(unanswered)], room - excerpts_size)
        lines = kept + lines[-len(unanswered) :]

        messages = _messages(summary + drafts, lines)
        excerpts = [line.excerpt for line in lines if line.excerpt]
        plugin = prompt.plugin
        context_receipt = {
            "algorithm": ALGORITHM,
            "conversation_id": turn.conversation_id,
            "revision": turn.revision,
            "summary": [turn.summary.id, hash_text(summary)] if turn.summary and summary else None,
            "event_range": [kept[0].event_id, kept[-1].event_id] if kept else None,
            "event_hashes": [hash_text(line.text) for line in lines],
            "excerpt_hashes": [hash_text(excerpt) for excerpt in excerpts if excerpt is not LEFT_OUT],
            "plugin": [plugin.manifest.id, plugin.build_digest, plugin.schema_digest] if plugin else None,
            "estimate": count(system) + count(prompt.tool_text) + sum(count(m["content"]) for m in messages),
            "limits": self._stated_limits,
            "truncated": {
                "events": len(kept) < len(earlier),
                "excerpts": LEFT_OUT in excerpts,
                "summary": summary != whole_summary,
                "drafts": listed < len(situation.drafts),
            },
        }
        situation = replace(situation, earlier=turn.events[len(earlier) - len(kept) :], actions=prompt.actions)
        return ModelRequest(system, messages, prompt.tool, limits.output, situation), context_receipt

    def _latest(self, lines: Sequence[ContextLine], room: int) -> list[ContextLine]:
        """Return the latest whole lines that fit, starting with one of the person's."""
        start = len(lines)
        for index in reversed(range(len(lines))):
            room -= self.count(lines[index].text + "\n")
            if room < 0:
                break
            if lines[index].role == "user":
                start = index
        return list(lines[start:])

    def _with_excerpts(self, lines: list[ContextLine], room: int) -> tuple[list[ContextLine], int]:
        """Return the lines with only the latest whole excerpts that fit, and the size of all excerpts and markers."""
        quoting = [index for index, line in enumerate(lines) if line.excerpt]
        if not quoting:
            return lines, 0
        marker = self.count(ContextLine("user", "", LEFT_OUT).render() + "\n")
        used = marker * len(quoting)
        for index in reversed(quoting):
            extra = self.count(replace(lines[index], text="").render() + "\n") - marker
            if used + extra <= room:
                used += extra
            else:
                lines[index] = replace(lines[index], excerpt=LEFT_OUT)
        return lines, used

    def _drafts(self, drafts: Sequence[OpenDraft], room: int) -> tuple[str, int]:
        """Return the text of the latest drafts that fit, with long values shortened if need be, and their number."""
        text = ""
        for listed, draft in enumerate(drafts):
            line = next((line for line in draft_lines(draft) if self.count(text + line) <= room), None)
            if line is None:
                return text, listed
            text += line
        return text, len(drafts)


def _event_line(event: PastEvent, today: datetime.date) -> ContextLine:
    text = describe_with_fate(event)
    if isinstance(event.body, PersonSaid):
        return ContextLine("user", _dated(text, event.body.day, today), event.body.excerpt, event.id)
    return ContextLine("assistant", text, "", event.id)


def _dated(text: str, day: datetime.date | None, today: datetime.date) -> str:
    return f"[Sent on {show_day(day)}] {text}" if day and day != today else text


def _messages(preface: str, lines: Sequence[ContextLine]) -> list[dict[str, str]]:
    """Return the lines as messages whose roles alternate.

    The preface quotes the person, so it goes in their first message and not in the system text.
    """
    messages: list[dict[str, str]] = []
    for line in lines:
        if messages and messages[-1]["role"] == line.role:
            messages[-1]["content"] += "\n" + line.render()
        else:
            messages.append({"role": line.role, "content": ("" if messages else preface) + line.render()})
    return messages
