"""Reads any table that has a column of tasks. Its other columns are known by their headings, or go into the note."""

import re
from collections.abc import Collection

from sayso_cli.data.csv_files import REMARK, heading_key
from sayso_cli.moving_in.dates import DateReader, zone_for
from sayso_cli.moving_in.found import UNREAD_REPEAT, Choices, FoundFile, FoundTodo
from sayso_cli.moving_in.tables import Table, code
from sayso_shared.errors import PlainError

# The keys of each column's headings, the likeliest first. A heading serves the first column here that wants it.
HEADINGS = {
    "title": """task tasks todo todos title taskname tasktitle todoitem subject summary actionitem item items
        taskdescription action activity chore errand what content aufgabe aufgaben titel tâche tarea tarefa taak
        thingstodo todolist name description""",
    "date": """duedate due dueon dueby dueat datedue duedatetime deadline bywhen date when day targetdate enddate fällig
        fälligam fälligkeit datum échéance fecha""",
    "time": "duetime time remindertime uhrzeit heure hora",
    "zone": "timezone tz",
    "repeat": "repeat repeats recurrence recurring rrule frequency",
    "list": "list listname tasklist project projectname projects category liste projekt lista",
    "note": "note notes description details comment comments remarks body notiz notizen beschreibung notas",
    "status": "done status completed complete finished isdone iscompleted checked state erledigt",
    "finished": "finishedat completedat completedon completeddate datecompleted completiondate completedtime doneat",
    "important": "important starred star flagged flag priority importance urgent wichtig priorität",
}
WANTED = {column: keys.split() for column, keys in HEADINGS.items()}
YES = {"true", "yes", "y", "x", "1", "✓", "✔", "✔️", "☑", "☒", "✅", "[x]", "wahr", "ja", "vrai", "oui", "sí"}
NO = {"", "false", "no", "n", "0", "-", "☐", "[ ]", "falsch", "nein", "faux", "non", "none"}
DONE = YES | {"done", "completed", "complete", "finished", "closed", "checked", "100%", "erledigt"}
OPEN = NO | {"todo", "to do", "to-do", "open", "not started", "not done", "pending", "incomplete", "offen"}
TOTALS = {"total", "totals", "grandtotal", "sum", "summe"}
CANCELLED = {"cancelled", "canceled"}
IMPORTANT = YES | {"important", "high", "highest", "urgent", "critical", "p1", "!", "*", "★", "⭐", "hoch"}
BULLET = re.compile(r"(?:[-*•]\s+)?(?:(?P<ticked>\[[xX]\]|[☑☒✅✓✔]\ufe0f?)\s*|(?:\[\s?\]|☐)\s*)?(?=\S)")
TICK = re.compile("[☑✅✓✔]\ufe0f?")


def find_columns(headings: list[str], title: str | None) -> dict[str, int]:
    """Return the position of each known column, or nothing if none has tasks. `title` is the heading of that one."""
    keys = [heading_key(REMARK.sub("", heading)) if len(heading) < 100 else "" for heading in headings]
    columns: dict[str, int] = {}
    for column, wanted in (WANTED | {"title": [heading_key(REMARK.sub("", title))]} if title else WANTED).items():
        free = (keys.index(key) for key in wanted if key in keys and keys.index(key) not in columns.values())
        if (position := next(free, None)) is not None:
            columns[column] = position
        elif column == "title":
            break
    return columns


def read_sheet(table: Table, choices: Choices) -> FoundFile:
    found = FoundFile("a spreadsheet or a plain list")
    for todo, status in read_todos(table, choices):
        if bullet := BULLET.match(todo.title):
            todo.title, todo.done = todo.title[bullet.end() :], todo.done or bool(bullet["ticked"])
        if status in CANCELLED:
            found.left_out["cancelled tasks"] += 1
        else:
            found.todos.append(todo)
    found.left_out["rows above the header"] = table.titles
    if found.todos and not found.todos[-1].date and heading_key(found.todos[-1].title) in TOTALS:
        found.todos.pop()
        found.left_out["rows of totals"] += 1
    return found


def read_todos(table: Table, choices: Choices, ignored: Collection[str] = ()) -> list[tuple[FoundTodo, str]]:
    """Return each row's todo, and its status in lower case. `ignored` has the keys of columns that nobody needs."""
    columns, keys = find_columns(table.headings, choices.column), table.keys
    if not choices.column and all(code(cells[columns["title"]] or "0").isdigit() for _, cells in table.rows):
        # Under "Item" or "Task #" the tasks may only be numbered.
        headings = ["" if index == columns["title"] else each for index, each in enumerate(table.headings)]
        columns = find_columns(headings, None) or columns
    others = [index for index, key in enumerate(keys) if index not in columns.values() and key not in ignored]
    dated = [columns[name] for name in ("date", "finished", "status") if name in columns]
    dates = DateReader(((line, cells[index]) for line, cells in table.rows for index in dated), choices)
    todos = []
    for line, cells in table.rows:
        if any(cells[len(keys) :]):
            raise PlainError(f"Line {line} has more cells than the header; put quotation marks around its text.")
        row = dict.fromkeys(HEADINGS, "") | {name: cells[index] for name, index in columns.items()}
        todo = FoundTodo(row["title"], note=row["note"], list_name=row["list"])
        _schedule(todo, row, dates)
        _read_marks(todo, row, dates)
        for index in others:
            todo.keep(table.headings[index] or f"Column {index + 1}", cells[index])
        todos.append((todo, code(row["status"])))
    return todos


def _schedule(todo: FoundTodo, row: dict[str, str], dates: DateReader) -> None:
    dates.schedule(todo, row["date"])
    at = dates.phrase(row["time"]) if row["time"] and not todo.time else None
    if at and at.time and (todo.date or row["repeat"]):
        todo.time = at.time
    else:
        todo.keep("Time", row["time"])
    if todo.time and not todo.zone:
        todo.zone = zone_for(todo, row["zone"])
    if "FREQ=" in row["repeat"].upper():
        todo.repeat = row["repeat"]
    elif row["repeat"].lower() not in NO | {"never", "once"}:
        if (often := dates.phrase(row["repeat"])) and often.repeat:
            todo.repeat, todo.time = often.repeat, todo.time or often.time
        else:
            todo.keep(UNREAD_REPEAT, row["repeat"])


def _read_marks(todo: FoundTodo, row: dict[str, str], dates: DateReader) -> None:
    """Read whether the todo is done, and when, and whether it is important."""
    status, priority = code(row["status"]), code(row["important"])
    status = TICK.sub("", status).strip() or status
    is_known = status in DONE | OPEN
    finished = row["finished"] or ("" if is_known else row["status"])  # A column "Completed" may hold the day.
    todo.finished_at = dates.moment(finished) if finished else None
    has_other_status = row["status"] not in ("", finished)
    todo.done = status in DONE or (todo.finished_at is not None and not has_other_status)
    todo.keep("Status", "" if is_known or todo.done else row["status"])
    todo.keep("Finished", "" if todo.done and todo.finished_at else row["finished"])
    todo.important = priority in IMPORTANT
    todo.keep("Priority", "" if todo.important or priority in NO else row["important"])
