"""Older exchanges fold into a checkpoint of a few short lines, so a long conversation costs what a short one does."""

from sayso.text import shorten
from sayso_runtime.turns.turn import PastEvent, Summary, Turn
from sayso_shared.ids import new_id

FOLD_ABOVE = 12
KEEP_AT_LEAST = 6
MOST_LINES = 8
LONGEST_SIDE = 80
FATES = {"submitted": " [The person approved it. It cannot be revised.]", "abandoned": " [The person discarded it.]"}


def recall(event: PastEvent) -> str:
    """An event's text, with what has since become of its draft."""
    return event.text + FATES.get(event.draft_state or "", "")


def summary_text(summary: Summary | None) -> str:
    return "".join(f"[Earlier: {line}]\n" for _, line in summary.lines) if summary else ""


def fold(turn: Turn) -> Summary | None:
    """A new checkpoint, if enough has been said since the last. Excerpts stay out of it."""
    events = turn.events
    if len(events) <= FOLD_ABOVE:
        return None
    lines = list(turn.summary.lines) if turn.summary else []
    asked: list[PastEvent] = []
    through = None
    for event in events[:-KEEP_AT_LEAST]:
        if event.role == "user":
            asked.append(event)
            continue
        if asked:
            words = shorten(" ".join(said.text for said in asked), LONGEST_SIDE)
            answer = event.draft_state or shorten(event.text, LONGEST_SIDE)
            lines.append((asked[0].created_at, f'{asked[0].day} "{words}" -> {answer}'))
        asked, through = [], event.id
    if through is None or not lines:
        return None
    lines = lines[-MOST_LINES:]
    return Summary(new_id(), through, lines, created_at=lines[0][0])
