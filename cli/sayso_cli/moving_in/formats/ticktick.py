"""Reads TickTick's backup, which is a CSV file with a few records above its header."""

import datetime
from collections import Counter

from sayso_cli.moving_in.dates import DateReader, day_or_moment, read_moment, zone_for
from sayso_cli.moving_in.found import Choices, FoundFile, FoundTodo
from sayso_cli.moving_in.tables import Table, code

COLUMNS = {"foldername", "listname", "title", "status"}
OPEN, DONE, ABANDONED = ("", "0"), ("1", "2"), "-1"
HIGH, LOWER_PRIORITIES = "5", {"1": "low", "3": "medium"}
HALF_A_DAY = datetime.timedelta(hours=12)


def read_ticktick(table: Table, choices: Choices) -> FoundFile:
    found, rows = FoundFile("TickTick"), table.records()
    dates = DateReader(table.cells("duedate", "startdate"), choices)
    titles = {row.get("taskid"): row["title"] for row in rows}
    names = Counter(map(_name, rows))
    for row in rows:
        if code(row["status"]) == ABANDONED:
            found.left_out["abandoned tasks"] += 1
            continue
        todo = _read_task(row, dates, choices)
        todo.parent = titles.get(row["parentid"], "") if row.get("parentid") else ""
        if todo.created_at:
            is_occurrence = names[_name(row)] > 1 and not todo.repeat
            todo.key = f"{_name(row)} {row.get('duedate') if is_occurrence else ''}"
        found.todos.append(todo)
    return found


def _name(row: dict[str, str]) -> str:
    """Return what a task has in each backup, and shares with its past occurrences. A taskId only counts the rows."""
    return f"{row.get('createdtime')} {row['title']}"


def _read_task(row: dict[str, str], dates: DateReader, choices: Choices) -> FoundTodo:
    status, priority = code(row["status"]), code(row.get("priority", ""))
    todo = FoundTodo(row["title"], note=row.get("content", ""), list_name=row["listname"], done=status in DONE)
    todo.section, todo.important = row.get("columnname", ""), priority == HIGH
    todo.created_at, todo.finished_at = (read_moment(row.get(name, "")) for name in ("createdtime", "completedtime"))
    start, due = row.get("startdate", ""), row.get("duedate", "")
    _schedule(todo, due or start, row, dates, choices)
    todo.repeat = row.get("repeat")
    todo.keep("Start", start if due and start != due else "")
    todo.keep("Folder", row["foldername"])
    todo.keep("Tags", row.get("tags", ""))
    todo.keep("Priority", LOWER_PRIORITIES.get(priority, ""))
    todo.keep("Status", "" if status in OPEN + DONE else row["status"])
    reminders = row.get("reminder", "")
    todo.keep("Alarm", "" if todo.time and reminders in ("PT0S", "-PT0S", "TRIGGER:PT0S") else reminders)
    return todo


def _schedule(todo: FoundTodo, due: str, row: dict[str, str], dates: DateReader, choices: Choices) -> None:
    """Give the todo its due date. That is in UTC even for a whole day, which starts at midnight in the task's zone."""
    if not ((moment := read_moment(due)) and moment.tzinfo):
        dates.schedule(todo, due)
        return
    local = moment.astimezone(zone_for(todo, row.get("timezone", "")) or choices.now.tzinfo)
    match code(row.get("isallday", "")):
        case "true":
            # If the zone is not the one in which the day was set, its midnight is still the nearest.
            todo.set_due((local + HALF_A_DAY).date())
        case "false":
            todo.set_due(local)
        case _:
            todo.set_due(day_or_moment(local))
    if code(row.get("isfloating", "")) == "true":
        todo.zone = None
