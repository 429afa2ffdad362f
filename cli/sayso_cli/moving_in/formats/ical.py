"""Reads the VTODOs of an iCalendar file."""

import datetime
from collections import defaultdict
from contextlib import suppress

from icalendar import vDuration

from sayso_cli.moving_in.dates import read_moment, zone_for
from sayso_cli.moving_in.formats.components import Component, named_zone, read_calendars
from sayso_cli.moving_in.formats.own_calendar import PRODUCT, read_own_calendar
from sayso_cli.moving_in.found import UNREAD_DATE, Choices, FoundFile, FoundTodo

HIGH_PRIORITIES = ("1", "2", "3", "4")
KEPT = {
    "CATEGORIES": "Tags",
    "LOCATION": "Place",
    "URL": "Link",
    "COMMENT": "Comment",
    "CONTACT": "Contact",
    "ATTENDEE": "Attendee",
    "CONFERENCE": "Conference",
    "RDATE": "Also on",
    "EXDATE": "Not on",
}
READ = {
    *("UID", "SUMMARY", "DESCRIPTION", "STATUS", "PRIORITY", "PERCENT-COMPLETE", "CREATED", "COMPLETED", "ATTACH"),
    *("DUE", "DTSTART", "DURATION", "RRULE", "RECURRENCE-ID", "RELATED-TO", *KEPT),
}
BOOKKEEPING = {"DTSTAMP", "LAST-MODIFIED", "SEQUENCE", "CLASS"}
NO_TODOS = {"VEVENT": "events", "VJOURNAL": "journal entries"}
APPLES_PLACEHOLDER = "19760401T005545Z"  # The time of an alarm that goes by place.


def read_ical(text: str, choices: Choices) -> FoundFile:
    found = FoundFile("iCalendar")
    for calendar in read_calendars(text):
        if calendar.text("PRODID").startswith(PRODUCT):
            found.extend(read_own_calendar(calendar.children, choices))
            continue
        _read_todos([each for each in calendar.children if each.kind == "VTODO"], calendar.text("X-WR-CALNAME"), found)
        found.left_out.update(NO_TODOS[each.kind] for each in calendar.children if each.kind in NO_TODOS)
    return found


def _read_todos(items: list[Component], list_name: str, found: FoundFile) -> None:
    read = [(item, _read_todo(item, found)) for item in items]
    by_uid = {todo.key: todo for item, todo in read if todo.key and "RECURRENCE-ID" not in item.lines}
    occurrences = defaultdict(list)
    for item, todo in read:
        if "RECURRENCE-ID" in item.lines and todo.key in by_uid:
            occurrences[todo.key].append((item, todo))
        elif item.text("STATUS").upper() == "CANCELLED":
            found.left_out["cancelled tasks"] += 1
        else:
            todo.list_name = list_name
            links = {str(its.get("RELTYPE", "PARENT")).upper(): uid for uid, its in item.each("RELATED-TO")}
            todo.parent = by_uid[links["PARENT"]].title if links.get("PARENT") in by_uid else ""
            found.todos.append(todo)
    for uid, changed in occurrences.items():
        for item, occurrence in changed:
            _apply_occurrence(by_uid[uid], item, occurrence, found)


def _apply_occurrence(series: FoundTodo, item: Component, occurrence: FoundTodo, found: FoundFile) -> None:
    """Take in a VTODO that stands for one occurrence of a repeat, which itself stays open."""
    was = read_moment(item.text("RECURRENCE-ID"))
    if occurrence.done and was:
        series.open_from = max(series.open_from, was.date() + datetime.timedelta(1))
        found.left_out["finished occurrences of repeats"] += 1
    else:
        changes = (item.text(name) for name in ("RECURRENCE-ID", "SUMMARY", "DUE", "STATUS", "DESCRIPTION"))
        series.keep("Changed occurrence", " ".join(filter(None, changes)))


def _read_todo(item: Component, found: FoundFile) -> FoundTodo:
    todo = FoundTodo(item.text("SUMMARY"), item.text("UID"), item.text("DESCRIPTION"), repeat=item.text("RRULE"))
    status, priority = item.text("STATUS").upper(), item.text("PRIORITY")
    todo.done = status == "COMPLETED" or (not status and "COMPLETED" in item.lines)
    todo.important = priority in HIGH_PRIORITIES
    todo.created_at, todo.finished_at = _read_time(todo, item, "CREATED"), _read_time(todo, item, "COMPLETED")
    todo.keep("Priority", "" if todo.important or priority == "0" else priority)
    percent = item.text("PERCENT-COMPLETE")
    todo.keep("Percent complete", "" if todo.done or percent == "0" else percent)
    _schedule(todo, item)
    for name, label in KEPT.items():
        if name in item.lines:
            todo.keep(label, ", ".join(text for text, _ in item.each(name)))
    for text, parameters in item.each("ATTACH"):
        if "ENCODING" in parameters:
            found.left_out["attached files"] += 1
        else:
            todo.keep("Attachment", text)
    for name in sorted(item.lines.keys() - READ - BOOKKEEPING):
        found.left_out[f"the property {name[:40]}" if name else "lines that are no property"] += 1
    return todo


def _schedule(todo: FoundTodo, item: Component) -> None:
    """Give the todo its due date. A start is none, unless a repeat has nothing else to count from."""
    start, due = _read_time(todo, item, "DTSTART"), _read_time(todo, item, "DUE")
    if start and not item.text("DUE"):
        due = _shifted(start, item.text("DURATION")) or (start if todo.repeat else None)
    if due:
        has_time = len(item.text("DUE") or item.text("DTSTART")) > len("2027-01-12")
        todo.set_due(due if has_time else due.date())
    else:
        todo.keep(UNREAD_DATE, item.text("DUE"))
    if start != due or not start:
        todo.keep("Start", _show(start) if start else item.text("DTSTART"))
    for alarm in (each for each in item.children if each.kind == "VALARM"):
        trigger = alarm.text("TRIGGER")
        anchor = due if alarm.parameter("TRIGGER", "RELATED").upper() == "END" else start or due
        rings = read_moment(trigger) or (anchor and _shifted(anchor, trigger))
        if rings and trigger != APPLES_PLACEHOLDER and not (todo.time and rings == due):
            todo.keep("Alarm", _show(rings))


def _read_time(todo: FoundTodo, item: Component, name: str) -> datetime.datetime | None:
    """Return a property's moment, with midnight for a day. One that floats has no zone."""
    if not (moment := read_moment(item.text(name)) if name in item.lines else None):
        return None
    if not moment.tzinfo and (tzid := item.parameter(name, "TZID")):
        return moment.replace(tzinfo=named_zone(tzid) or zone_for(todo, tzid))
    return moment


def _shifted(moment: datetime.datetime, duration: str) -> datetime.datetime | None:
    with suppress(ValueError, OverflowError):
        length: datetime.timedelta = vDuration.from_ical(duration)
        return moment + length
    return None


def _show(moment: datetime.datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}".strip().removesuffix(" 00:00")
