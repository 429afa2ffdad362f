"""Leases due chats and reads their turns. A row that cannot be read is left out, so that it blocks no chat."""

import contextlib
import json
from typing import Any

from pydantic import TypeAdapter, ValidationError

from sayso_runtime.turns.turn import Draft, Input, PastEvent, PastSight, Shown, Summary, Turn
from sayso_shared import strict_json
from sayso_shared.db.database import Database, load_sql
from sayso_shared.logs import log

CLAIM_TURNS = load_sql(__file__, "claim_turns")
LIMITS = {"most_inputs": 50, "most_events": 100, "most_messages": 30, "most_drafts": 8}

_PARTS: dict[type, TypeAdapter[Any]] = {
    kind: TypeAdapter(kind) for kind in (Input, PastEvent, PastSight, Summary, Shown, Draft)
}
_read_turn = TypeAdapter(Turn).validate_json


def claim_turns(db: Database, worker: int, model_room: int, quick_room: int, lease_seconds: float) -> list[Turn]:
    """Lease due chats: up to `model_room` whose turn needs the model, and up to `quick_room` others."""
    rows = db.run(
        CLAIM_TURNS, worker=worker, model_room=model_room, quick_room=quick_room, lease_seconds=lease_seconds, **LIMITS
    )
    return [turn for row in rows if (turn := _read_or_salvage(row["turn"]))]


def _read_or_salvage(text: str) -> Turn | None:
    """Return the turn, without any row that cannot be read. If even that fails, the sweep will free its chat."""
    with contextlib.suppress(ValidationError):
        return _read_turn(text)
    try:
        turn = _without_unreadable_rows(strict_json.salvage(text.encode()))
        log.error("row_unreadable", chat=turn["id"])
        return _read_turn(json.dumps(turn))
    except ValueError as error:
        log.error("turn_unreadable", error=error)
        return None


def _without_unreadable_rows(turn: dict[str, Any]) -> dict[str, Any]:
    """Leave out unreadable history. Mark unreadable inputs and drafts, since the person must be told of those."""
    marked = {"body": {"kind": "unsupported", "what": "unreadable"}, "sent_at": turn["now"]}
    return turn | {
        "inputs": [input if _is_readable(Input, input) else input | marked for input in turn["inputs"]],
        "events": [event for event in turn["events"] if _is_readable(PastEvent, event)],
        "sights": [sight for sight in turn["sights"] if _is_readable(PastSight, sight)],
        "summary": turn["summary"] if _is_readable(Summary, turn["summary"]) else None,
        "drafts": [draft for draft in turn["drafts"] if _is_readable(Draft, draft)],
        "unreadable_drafts": [_emptied(draft) for draft in turn["drafts"] if not _is_readable(Draft, draft)],
    }


def _emptied(draft: dict[str, Any]) -> dict[str, Any]:
    """Return just enough of an unreadable draft to discard it."""
    return draft | {
        "fields": {},
        "onward": None,
        "shown": draft["shown"] if _is_readable(Shown, draft["shown"]) else None,
    }


def _is_readable(kind: type, row: Any) -> bool:
    try:
        _PARTS[kind].validate_json(json.dumps(row))
    except ValidationError:
        return False
    return True
