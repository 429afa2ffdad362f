"""Reads the Tasks.json of Google Takeout."""

import datetime
from collections import defaultdict
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError, model_validator

from sayso_cli.moving_in.dates import MIDNIGHT, day_or_moment, read_moment
from sayso_cli.moving_in.found import UNREAD_DATE, UNREAD_REPEAT, Choices, FoundFile, FoundTodo
from sayso_shared.errors import PlainError

KIND = "tasks#taskLists"


class TakeoutObject(BaseModel, coerce_numbers_to_str=True):
    """The base of the file's objects, in which a field that is null counts as missing."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        return {name: each for name, each in fields.items() if each is not None} if isinstance(fields, dict) else fields


class TaskLink(TakeoutObject):
    description: str = ""
    link: str = ""


class ScheduledTime(TakeoutObject):
    start: str = ""


class Task(TakeoutObject):
    id: str = ""
    title: str = ""
    notes: str = ""
    status: str = ""
    due: str = ""
    scheduled_time: list[ScheduledTime] = []
    created: str = ""
    completed: str = ""
    parent: str = ""
    task_recurrence_id: str = ""
    starred: bool = False
    deleted: bool = False
    links: list[TaskLink] = []


class Recurrence(TakeoutObject):
    id: str = ""
    schedule: Any = None


class TaskList(TakeoutObject):
    title: str = ""
    items: list[Task] = []
    recurrences: list[Recurrence] = []


class Takeout(TakeoutObject):
    items: list[TaskList] = []


def read_google(document: dict[str, Any], choices: Choices) -> FoundFile:
    try:
        lists = Takeout.model_validate(document).items
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise PlainError(f"`{field}` is not as Google Tasks writes it; export the file again.") from None
    found = FoundFile("Google Tasks", lists=[each.title for each in lists])
    titles = {task.id: task.title for each in lists for task in each.items if task.id}
    for each in lists:
        series: dict[str, list[FoundTodo]] = defaultdict(list)
        for task in each.items:
            if task.deleted:
                found.left_out["deleted tasks"] += 1
                continue
            todo = _read_task(task, choices)
            todo.list_name, todo.parent = each.title, titles.get(task.parent, "")
            (series[task.task_recurrence_id] if task.task_recurrence_id else found.todos).append(todo)
        rules = {recurrence.id: recurrence.schedule for recurrence in each.recurrences}
        for id, occurrences in series.items():
            todo = _current(occurrences, choices.now.date())
            todo.key = id
            todo.keep(UNREAD_REPEAT, orjson.dumps(rules[id]).decode() if rules.get(id) else "the file has no rule")
            found.todos.append(todo)
            found.left_out["other occurrences of repeats"] += len(occurrences) - 1
        found.left_out["repeats that have no task"] += len(rules.keys() - series.keys())
    return found


def _read_task(task: Task, choices: Choices) -> FoundTodo:
    todo = FoundTodo(task.title, task.id, task.notes, important=task.starred, done=task.status.lower() == "completed")
    todo.created_at, todo.finished_at = read_moment(task.created), read_moment(task.completed)
    scheduled = task.scheduled_time[0].start if task.scheduled_time else ""
    if not (moment := read_moment(due := task.due or scheduled)):
        todo.keep(UNREAD_DATE, due)
    elif not moment.tzinfo:
        todo.set_due(day_or_moment(moment))
    elif (in_utc := moment.astimezone(datetime.UTC)).time() == MIDNIGHT:
        todo.set_due(in_utc.date())
    else:
        todo.set_due(day_or_moment(moment.astimezone(choices.now.tzinfo)))
    todo.keep("Scheduled", "" if scheduled == due else scheduled)
    for link in task.links:
        todo.keep("Link", f"{link.description} {link.link}".strip())
    return todo


def _current(occurrences: list[FoundTodo], today: datetime.date) -> FoundTodo:
    """Return the occurrence that stands for a series: the next open one, or else the last open one, or the last."""
    ordered = sorted(occurrences, key=lambda todo: todo.date or datetime.date.min)
    candidates = [todo for todo in ordered if not todo.done] or ordered
    return next((todo for todo in candidates if not todo.done and todo.date and todo.date >= today), candidates[-1])
