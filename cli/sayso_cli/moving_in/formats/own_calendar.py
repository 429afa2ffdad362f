"""Reads the iCalendar file that Sayso exports, in which one todo may be several events."""

import datetime
from collections import defaultdict
from typing import Any

from sayso_cli.moving_in.dates import read_moment
from sayso_cli.moving_in.formats.components import Component
from sayso_cli.moving_in.formats.own import read_tasks
from sayso_cli.moving_in.found import Choices, FoundFile

PRODUCT = "-//Sayso//"
ID_LENGTH = 36
TEXTS = {"description": "SUMMARY", "note": "DESCRIPTION", "list": "X-SAYSO-LIST", "important": "PRIORITY"}
TEXTS |= {"assignee": "X-SAYSO-ASSIGNEE", "finished_at": "X-SAYSO-FINISHED"}


def read_own_calendar(items: list[Component], choices: Choices) -> FoundFile:
    by_id = defaultdict(list)
    for item in items:
        if item.kind in ("VEVENT", "VTODO"):
            by_id[item.text("UID")[:ID_LENGTH]].append(item)
    return read_tasks(list(enumerate((_task(id, events) for id, events in by_id.items()), 1)), choices)


def _task(id: str, events: list[Component]) -> dict[str, Any]:
    """Return the fields that another export would have for the todo of these events."""
    first = events[0]
    task: dict[str, Any] = {field: first.text(name) for field, name in TEXTS.items()}
    task |= {"id": id, "status": "done" if first.text("CATEGORIES") == "Done" else "todo"}
    # There is one event for each time of day, and one for each moved occurrence, whose UID ends in its day and time.
    usual = [event for event in events if "T" not in event.text("UID")[ID_LENGTH:]] or [first]
    if starts := _moments(usual, "DTSTART"):
        task |= {"date": min(starts).date(), "repeat": usual[0].text("RRULE"), "skipped": _moments(usual, "EXDATE")}
        task["moved"] = _moments([event for event in events if event not in usual], "DTSTART")
        if zone := first.parameter("DTSTART", "TZID"):
            task["time"], *task["later_times"] = sorted(start.time() for start in starts)
            task["timezone"] = zone
    return task


def _moments(events: list[Component], name: str) -> list[datetime.datetime]:
    return [moment for event in events for text, _ in event.each(name) if (moment := read_moment(text))]
