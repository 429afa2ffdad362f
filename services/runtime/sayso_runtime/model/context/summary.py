"""Folds older exchanges into a summary, so that a long conversation costs what a short one does.

What an exchange with a plugin saved can be looked up, so such exchanges are folded early, and only the latest few keep
a line. The person's other talk is known nowhere else, so it stays for as long as there is room.
"""

import datetime
from collections.abc import Callable, Iterator, Sequence

from sayso.text import shorten
from sayso_runtime.turns.claiming import LIMITS
from sayso_runtime.turns.events import Answered, FixedReply, PersonSaid, Previewed, Refused, SaysoSaid
from sayso_runtime.turns.turn import PastEvent, Summary, Turn
from sayso_shared.ids import new_id

MOST_PLUGIN_EXCHANGES = 3
KEPT_EVENTS = 4
# A claim must read every event that is not folded yet.
MOST_EVENTS = LIMITS["most_events"] - 10
MOST_PLUGIN_LINES = 6
LONGEST_PLUGIN_LINE = 120
LONGEST_TALK = 1000
LONGEST_REPLY = 60

_ENDS = {"submitted": "approved", "abandoned": "discarded", "ready": "not approved then", "collecting": "unfinished"}

Line = tuple[datetime.datetime, str]


def summary_text(summary: Summary | None) -> str:
    """Return the summary as the model reads it, or an empty text if there is none."""
    return _text(sorted([*summary.lines, *summary.talk], key=lambda line: line[0])) if summary else ""


def fold(turn: Turn, events_room: int, summary_room: int, count: Callable[[str], int]) -> Summary | None:
    """Return a new summary, if the events have grown too many. It holds nothing of an excerpt or a sight."""
    if not (number := _number_to_fold(turn.events, events_room, count)):
        return None
    plugin_lines, talk = (list(turn.summary.lines), list(turn.summary.talk)) if turn.summary else ([], [])
    through = None
    for messages, result in _exchanges(turn.events[:number]):
        through = result.id
        if not (words := " ".join(said.text for _, said in messages).strip()):
            continue
        at, day = messages[0][0], messages[0][1].day
        if isinstance(result.body, SaysoSaid | FixedReply) and not result.draft_id:
            may_quote = isinstance(result.body, SaysoSaid) and result.body.origins
            reply = "replied" if may_quote else shorten(result.body.text, LONGEST_REPLY)
            talk.append((at, f'{day} "{shorten(words, LONGEST_TALK)}" -> {reply}'))
        else:
            end = _ENDS.get(result.draft_state or "", result.body.kind)
            plugin_lines.append((at, f'{day} "{shorten(words, LONGEST_PLUGIN_LINE)}" -> {end}'))
    if through is None:
        return None
    plugin_lines = plugin_lines[-MOST_PLUGIN_LINES:]
    excess = sum(count(_text([line])) for line in plugin_lines + talk) - summary_room
    while excess > 0:
        excess -= count(_text([(plugin_lines or talk).pop(0)]))
    return Summary(new_id(), through, plugin_lines, min((at for at, _ in plugin_lines + talk), default=turn.now), talk)


def _number_to_fold(events: Sequence[PastEvent], room: int, count: Callable[[str], int]) -> int:
    """Return how many of the oldest events to fold. Folding many at once keeps a provider's cache valid for longer."""
    if sum(isinstance(event.body, (Previewed, Answered, Refused)) for event in events) > MOST_PLUGIN_EXCHANGES:
        return max(len(events) - KEPT_EVENTS, 0)
    size = sum(count(event.body.text) for event in events if isinstance(event.body, (PersonSaid, SaysoSaid)))
    return len(events) // 2 if len(events) > MOST_EVENTS or size > room * 3 // 4 else 0


def _exchanges(events: Sequence[PastEvent]) -> Iterator[tuple[list[tuple[datetime.datetime, PersonSaid]], PastEvent]]:
    """Yield each event on Sayso's side, with the person's messages that came just before it."""
    messages: list[tuple[datetime.datetime, PersonSaid]] = []
    for event in events:
        if isinstance(event.body, PersonSaid):
            messages.append((event.created_at, event.body))
        else:
            yield messages, event
            messages = []


def _text(lines: Sequence[Line]) -> str:
    return "".join(f"[Earlier: {line}]\n" for _, line in lines)
