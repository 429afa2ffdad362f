"""Folds older exchanges into a summary of a few lines, so that a long conversation costs what a short one does."""

import datetime

from sayso.text import shorten
from sayso_runtime.model.context.wording import describe
from sayso_runtime.turns.events import PersonSaid
from sayso_runtime.turns.turn import Summary, Turn
from sayso_shared.ids import new_id

FOLD_ABOVE = 12
KEEP_AT_LEAST = 6
MOST_LINES = 8
LONGEST_SIDE = 80


def summary_text(summary: Summary | None) -> str:
    """Return the summary as the model reads it, or an empty text if there is none."""
    return "".join(f"[Earlier: {line}]\n" for _, line in summary.lines) if summary else ""


def fold(turn: Turn) -> Summary | None:
    """Return a new summary, if enough has been said since the last one. Excerpts stay out of it."""
    events = turn.events
    if len(events) <= FOLD_ABOVE:
        return None
    lines = list(turn.summary.lines) if turn.summary else []
    asked: list[tuple[datetime.datetime, PersonSaid]] = []
    through = None
    for event in events[:-KEEP_AT_LEAST]:
        if isinstance(event.body, PersonSaid):
            asked.append((event.created_at, event.body))
            continue
        if asked:
            asked_at, first = asked[0]
            words = shorten(" ".join(said.text for _, said in asked), LONGEST_SIDE)
            answer = event.draft_state or shorten(describe(event.body), LONGEST_SIDE)
            lines.append((asked_at, f'{first.day} "{words}" -> {answer}'))
        asked, through = [], event.id
    if through is None or not lines:
        return None
    lines = lines[-MOST_LINES:]
    return Summary(new_id(), through, lines, created_at=lines[0][0])
