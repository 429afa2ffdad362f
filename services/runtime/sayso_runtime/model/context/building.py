"""Fits a conversation into a request, the same way every time, and lists what went in on a context receipt.

What stays the same comes first, for a provider's cache: the tool, the system text, and the conversation so far. Then
comes a message with all that changes, such as the time and the open drafts, and last one with the person's words.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from sayso.hashes import hash_text
from sayso_runtime.model.context.drafts import draft_lines
from sayso_runtime.model.context.excerpts import fit
from sayso_runtime.model.context.lines import ContextLine, as_messages, history_lines, present_lines, said_lines
from sayso_runtime.model.context.prompts import Prompt
from sayso_runtime.model.context.summary import fold, summary_text
from sayso_runtime.model.counting import estimate_tokens
from sayso_runtime.model.provider import ModelError, ModelRequest, OpenDraft, Situation
from sayso_runtime.turns.turn import Summary, Turn
from sayso_shared.chat.sights import source_of
from sayso_shared.records import record, replace
from sayso_shared.settings.tokens import Limits

# The version of these rules, which each context receipt records.
ALGORITHM = 2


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
        unanswered = said_lines(situation.said, today)
        earlier, unanswered_size = history_lines(turn, situation, today), self._size(unanswered)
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
        present = present_lines(turn, situation)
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
        messages = as_messages(summary, [*kept, *open_drafts, *present]) + as_messages("", unanswered)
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
