"""Puts events into the words that a model reads. Nothing reads these words back."""

from sayso_runtime.model.mistakes import describe_failure
from sayso_runtime.turns.events import (
    Answered,
    Asked,
    Canceled,
    Event,
    FixedReply,
    PersonSaid,
    Previewed,
    Refused,
    SaysoSaid,
    TurnFailed,
)
from sayso_runtime.turns.turn import PastEvent

_FATES = {"submitted": " [The person approved it. It cannot be revised.]", "abandoned": " [The person discarded it.]"}


def describe(event: Event) -> str:
    """Return the words that were said in an event, or else a note in brackets about what happened."""
    match event:
        case PersonSaid() | SaysoSaid() | FixedReply():
            return event.text
        case Asked(field):
            return f"[Asked for {field}.]"
        case Previewed(draft_name):
            return f"[Showed a preview of {draft_name}.]"
        case Canceled(draft_name):
            return f"[The person canceled {draft_name}. Its draft is kept.]"
        case Answered(action):
            return f"[Answered with {action}.]"
        case Refused():
            return "[The plugin did not take that input.]"
        case TurnFailed():
            return describe_failure(event)


def describe_with_fate(event: PastEvent) -> str:
    """Return an event's description, followed by what has since become of its draft."""
    return describe(event.body) + _FATES.get(event.draft_state or "", "")
