"""Tells whose text a model's context holds, besides the person's own words and Sayso's fixed ones.

Such text can steer the model, and a read's input can carry it away. So a read that leaves Sayso asks this first.
"""

from collections.abc import Iterator, Sequence

from sayso_runtime.model.provider import Situation
from sayso_runtime.turns.events import SOMEBODY_ELSE, PersonSaid, SaysoSaid
from sayso_runtime.turns.turn import Draft, Turn
from sayso_shared.chat.errands import Step
from sayso_shared.chat.sights import COMMAND, TALK


def find_origins(turn: Turn, situation: Situation, drafts: Sequence[Draft], taken: Sequence[Step]) -> set[str]:
    """Return the ids of the plugins whose text is in the context, and SOMEBODY_ELSE for another person's.

    What is cut from a request for its length still counts. The summary does not, since `fold` keeps no such text.
    """
    return set(_origins(turn, situation, drafts, taken))


def holds_foreign_text(origins: set[str], plugin: str) -> bool:
    """Return whether a context with these origins holds a forward, another person's words or another plugin's."""
    return not origins <= {plugin}


def _origins(turn: Turn, situation: Situation, drafts: Sequence[Draft], taken: Sequence[Step]) -> Iterator[str]:
    events = [event.body for event in turn.events]
    earlier = (event for event in events if isinstance(event, PersonSaid))
    if any(said.excerpt for said in situation.said) or any(said.excerpt for said in earlier):
        yield SOMEBODY_ELSE
    yield from (origin for event in events if isinstance(event, SaysoSaid) for origin in event.origins)
    sources = {past.sight.source for past in turn.sights} - {
        TALK
    }  # A model's own words count by their events' origins.
    sources |= {situation.replied.source} if situation.replied else set()
    for source in sources.intersection(situation.readable) - {COMMAND}:
        # A reply can be to a model's words of any age, whose origins are no longer known.
        yield SOMEBODY_ELSE if source == TALK else _plugin_of(source)
    if situation.saved:  # A todo may be another member's, or one that was handed over.
        yield SOMEBODY_ELSE
    for draft in drafts:
        yield SOMEBODY_ELSE if draft.has_foreign_text else draft.plugin
    yield from (_plugin_of(step.action) for step in taken)


def _plugin_of(source: str) -> str:
    return source.partition(".")[0]
