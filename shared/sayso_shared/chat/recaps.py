"""Reminds a person of what they approved, in the messages about an outcome that is or was unknown."""

import contextlib
import datetime
from typing import Any, Protocol
from uuid import UUID
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import TypeAdapter, ValidationError

from sayso.actions import Preview, marker_of
from sayso_shared.chat.previews import complete
from sayso_shared.chat.proposals import read_payload_if_any
from sayso_shared.text import storable

_read_preview = TypeAdapter(Preview).validate_python


class Recalled(Protocol):
    """An attempt with its proposal's payload and preview, which are None once retention has deleted that."""

    @property
    def id(self) -> UUID: ...
    @property
    def created_at(self) -> datetime.datetime: ...
    @property
    def plugin(self) -> str: ...
    @property
    def action(self) -> str | None: ...
    @property
    def payload(self) -> str | None: ...
    @property
    def preview(self) -> dict[str, Any] | None: ...


def recap(attempt: Recalled) -> list[tuple[str, str]]:
    """Return the fields of a message that say what was approved and when, and give the attempt's reference.

    They repeat the preview. If none can be read they have the action's input, or failing that only its name.
    """
    payload = read_payload_if_any(attempt.payload)
    try:
        shown = _read_preview(attempt.preview)
    except ValidationError:
        name = ".".join(filter(None, [attempt.plugin, attempt.action])) or "An action"
        shown = complete(Preview(name, {}), payload.content if payload else {}, is_trusted=False)
    approved_at = attempt.created_at.astimezone(datetime.UTC)
    if payload:
        with contextlib.suppress(ZoneInfoNotFoundError, ValueError):
            approved_at = approved_at.astimezone(ZoneInfo(payload.timezone))
    return [
        ("You approved", shown.title),
        *((label, storable(value)) for label, value in shown.lines.items()),
        ("Approved at", f"{approved_at:%Y-%m-%d %H:%M %Z}"),
        ("Reference", marker_of(str(attempt.id))),
    ]
