"""Fits a conversation into a request, the same way every time, and writes a receipt of what went in."""

import datetime
import html
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sayso.fields import show_day
from sayso.hashes import canonical, hash_text
from sayso_runtime.model.context.prompts import Prompt
from sayso_runtime.model.context.summary import recall, summary_text
from sayso_runtime.model.provider import ModelError, ModelRequest, OpenDraft, Situation
from sayso_runtime.turns.turn import Turn

ALGORITHM = 1
LONGEST_SHORTENED_VALUE = 60
LEFT_OUT = "(left out for length)"


@dataclass(frozen=True)
class Limits:
    """In tokens."""

    total: int = 16_384
    output: int = 4_096
    summary: int = 2_048
    events: int = 8_192
    excerpts: int = 4_096
    drafts: int = 512


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // 3)


@dataclass(frozen=True)
class ContextLine:
    """An event, or an unanswered message, which has no id yet."""

    role: str
    text: str
    excerpt: str
    event_id: int | None = None

    def render(self) -> str:
        # Escaped, so that an excerpt cannot close its own tag.
        excerpt = f"<excerpt>{html.escape(self.excerpt, quote=False)}</excerpt>\n" if self.excerpt else ""
        return (excerpt + self.text).strip()


class ContextBuilder:
    def __init__(self, limits: Limits | None = None, count: Callable[[str], int] = estimate_tokens) -> None:
        self.limits = limits or Limits()
        self.count = count
        self._stated_limits = asdict(self.limits)

    def build(self, turn: Turn, prompt: Prompt, situation: Situation) -> tuple[ModelRequest, dict[str, Any]]:
        """The request and its receipt. Unanswered messages always go in whole.

        What is left goes to open drafts, then the summary, excerpts and earlier events, each within its limit.
        """
        limits, count = self.limits, self.count
        today = situation.said[-1].day
        system = f"{prompt.system}\nToday: {show_day(today)} ({turn.timezone}), {situation.said[-1].time:%H:%M}"
        if situation.nonce:
            system += f"\nload_nonce: {situation.nonce}"
        unanswered = [ContextLine("user", _dated(said.text, said.day, today), said.excerpt) for said in situation.said]
        unanswered_size = sum(count(entry.text + "\n") for entry in unanswered)
        room = limits.total - count(system) - count(prompt.tool_text) - unanswered_size
        if room < 0:
            raise ModelError("model_config_error")

        drafts, listed = self._drafts(situation.drafts, min(room, limits.drafts))
        room -= count(drafts)
        whole_summary = summary_text(turn.summary)
        summary = whole_summary if count(whole_summary) <= min(room, limits.summary) else ""
        room -= count(summary)

        earlier = [
            ContextLine(event.role, _dated(recall(event), event.day, today), event.excerpt, event.id)
            for event in turn.events
        ]
        entries = self._latest(earlier, limits.events - unanswered_size) + unanswered
        entries, excerpts_size = self._with_excerpts(entries, min(room, limits.excerpts))
        kept = self._latest(entries[: -len(unanswered)], room - excerpts_size)
        entries = kept + entries[-len(unanswered) :]

        messages = _messages(summary + drafts, entries)
        excerpts = [entry.excerpt for entry in entries if entry.excerpt]
        plugin = prompt.plugin
        receipt = {
            "algorithm": ALGORITHM,
            "conversation_id": turn.conversation_id,
            "revision": turn.revision,
            "summary": [turn.summary.id, hash_text(summary)] if turn.summary and summary else None,
            "event_range": [kept[0].event_id, kept[-1].event_id] if kept else None,
            "event_hashes": [hash_text(entry.text) for entry in entries],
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
        situation = replace(situation, earlier=[message["content"] for message in _messages("", kept)])
        return ModelRequest(system, messages, prompt.tool, limits.output, situation), receipt

    def _latest(self, entries: Sequence[ContextLine], room: int) -> list[ContextLine]:
        """The latest whole entries that fit, starting with one of the person's."""
        start = len(entries)
        for index in reversed(range(len(entries))):
            room -= self.count(entries[index].text + "\n")
            if room < 0:
                break
            if entries[index].role == "user":
                start = index
        return list(entries[start:])

    def _with_excerpts(self, entries: list[ContextLine], room: int) -> tuple[list[ContextLine], int]:
        """Keeps the latest whole excerpts that fit, and returns the size of all that stands for them."""
        quoting = [index for index, entry in enumerate(entries) if entry.excerpt]
        if not quoting:
            return entries, 0
        marker = self.count(ContextLine("user", "", LEFT_OUT).render() + "\n")
        used = marker * len(quoting)
        for index in reversed(quoting):
            extra = self.count(replace(entries[index], text="").render() + "\n") - marker
            if used + extra <= room:
                used += extra
            else:
                entries[index] = replace(entries[index], excerpt=LEFT_OUT)
        return entries, used

    def _drafts(self, drafts: Sequence[OpenDraft], room: int) -> tuple[str, int]:
        """The latest drafts that fit, with long values shortened if need be, and how many they are."""
        text = ""
        for listed, draft in enumerate(drafts):
            lines = [_draft_line(draft, draft.fields), _draft_line(draft, _shortened(draft.fields))]
            line = next((line for line in lines if self.count(text + line) <= room), None)
            if line is None:
                return text, listed
            text += line
        return text, len(drafts)


def _dated(text: str, day: datetime.date | None, today: datetime.date) -> str:
    return f"[Sent on {show_day(day)}] {text}" if day and day != today else text


def _draft_line(draft: OpenDraft, fields: dict[str, Any]) -> str:
    awaiting = f", awaiting {draft.awaiting}" if draft.awaiting else ""
    return f"[Open draft {draft.name} of {draft.plugin}{awaiting}: {canonical(fields)}]\n"


def _shortened(fields: dict[str, Any]) -> dict[str, Any]:
    texts = {name: value if isinstance(value, str) else canonical(value) for name, value in fields.items()}
    return {
        name: fields[name] if len(text) <= LONGEST_SHORTENED_VALUE else text[:LONGEST_SHORTENED_VALUE] + "…"
        for name, text in texts.items()
    }


def _messages(preface: str, entries: Sequence[ContextLine]) -> list[dict[str, str]]:
    """Roles alternate. The preface quotes the person, so it goes in their first message and not in the system text."""
    messages: list[dict[str, str]] = []
    for entry in entries:
        if messages and messages[-1]["role"] == entry.role:
            messages[-1]["content"] += "\n" + entry.render()
        else:
            messages.append({"role": entry.role, "content": ("" if messages else preface) + entry.render()})
    return messages
