"""Puts what the person was shown into the words that a model reads: a note in brackets, and an excerpt."""

import datetime
from collections.abc import Collection, Iterator, Sequence

from sayso_runtime.turns.turn import PastSight
from sayso_shared.chat.proposals import PREVIEW_LIFE
from sayso_shared.chat.sights import COMMAND, TALK, source_of
from sayso_shared.plugin_host.contracts import Catalog

_NOTES = {"preview": "Preview from", "result": "Carried out by", "closed": "Ending of"}


def readable_sources(catalog: Catalog) -> frozenset[str]:
    """Return the sources whose messages a person with this catalog may read."""
    return frozenset([COMMAND, TALK, *(source_of(plugin, name) for plugin in catalog for name in catalog[plugin])])


def describe_sights(
    sights: Sequence[PastSight], readable: Collection[str], now: datetime.datetime
) -> Iterator[tuple[PastSight, str, str]]:
    """Yield each sight that the model may have, with its note and its excerpt."""
    results = {past.message_id for past in sights if past.sight.kind == "result"}
    older = [past.id for past in sights if past.sight.kind == "preview" and past.message_id in results][:-1]
    for past in sights:
        sight = past.sight
        if sight.source == TALK or sight.source not in readable:
            continue
        if past.id in older:  # Its result says enough. Only the latest result keeps its preview too.
            continue
        note = f"{_NOTES.get(sight.kind, 'Shown by')} {sight.source}"
        is_left = sight.kind == "preview" and not past.tapped and past.created_at + PREVIEW_LIFE < now
        if is_left and past is next(each for each in reversed(sights) if each.message_id == past.message_id):
            note += ", expired"
        yield past, f"[{note}]", as_one_line([*sight.lines, *(f"Tapped: {label}" for label in past.tapped)])


def as_one_line(lines: Sequence[str]) -> str:
    """Return a message's lines in a form that no message has, so that a model has none to imitate."""
    return " | ".join(lines)
