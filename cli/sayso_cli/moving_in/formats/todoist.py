"""Reads the CSV file of a Todoist project. A backup is a ZIP of these."""

import re
from contextlib import suppress

import orjson

from sayso_cli.moving_in.dates import DateReader, zone_for
from sayso_cli.moving_in.found import Choices, FoundFile, FoundTodo
from sayso_cli.moving_in.tables import Table, code

COLUMNS = {"type", "content", "priority", "indent"}
LABEL = re.compile(r"(?<!\S)@(\w[^\s@\]]*)(?!\S)")
ATTACHMENT = re.compile(r"\[\[file ?(\{[^\n]{1,2000}?\})\]\]")
# What a backup, or a browser that saves a second copy, adds to the project's name.
AFTER_NAME = re.compile(r"(?: \[\w+\])?(?: ?\(\d\d?\))?(?:\.\w{3})?$")
SHORT_WORDS = {"ev": "every", "tod": "today", "tom": "tomorrow"}
FROM_COMPLETION = re.compile(r"^(?:(?:every|ev)!|after\b)", re.IGNORECASE)


def read_todoist(table: Table, file_name: str, choices: Choices) -> FoundFile:
    """Return a project's tasks. Only the file's name says which project it is."""
    project = AFTER_NAME.sub("", file_name, count=1)
    found, dates = FoundFile("Todoist", lists=[project]), DateReader(table.cells("date", "deadline"), choices)
    section, above = "", list[tuple[int, FoundTodo]]()  # The last task, and those that it is indented under.
    for row, (_, cells) in zip(table.records(), table.rows, strict=True):
        match code(row["type"]):
            case "task":
                todo = _read_task(row, dates)
                indent = int(depth) if re.fullmatch("[0-9]{1,4}", depth := code(row["indent"])) else 1
                while above and above[-1][0] >= indent:
                    above.pop()
                todo.list_name, todo.section, todo.parent = project, section, above[-1][1].title if above else ""
                todo.keep("Cells beyond the header", ", ".join(filter(None, cells[len(table.headings) :])))
                above.append((indent, todo))
                found.todos.append(todo)
            case "section":
                section, above = row["content"], []
                found.left_out["descriptions of sections"] += bool(row.get("description"))
            case "note" if above:
                above[-1][1].keep("Comment", ATTACHMENT.sub(_describe_attachment, row["content"]))
            case "note" | "project_note":
                found.left_out["comments on no task"] += 1
            case "meta":
                pass
            case _:
                found.left_out["rows whose TYPE is not task"] += 1
    return found


def _read_task(row: dict[str, str], dates: DateReader) -> FoundTodo:
    content = row["content"].removeprefix("* ")  # That marks a heading, which Todoist lets nobody tick.
    todo = FoundTodo(LABEL.sub("", content).strip() or content, note=row.get("description", ""))
    todo.keep("Labels", ", ".join(f"@{label}" for label in LABEL.findall(content)))
    priority = code(row["priority"])
    todo.important = priority == "1"
    todo.keep("Priority", "" if priority in ("1", "4") else priority)
    date, deadline = row.get("date", ""), row.get("deadline", "")
    words = (date or deadline).split()
    if row.get("datelang", "").lower() in ("", "en"):
        words = [SHORT_WORDS.get(word.lower(), word) for word in words]
    dates.schedule(todo, FROM_COMPLETION.sub("every", " ".join(words)))
    todo.keep("Repeat counted from completion", date if FROM_COMPLETION.match(date) else "")
    if todo.time and not todo.zone:
        todo.zone = zone_for(todo, row.get("timezone", ""))
    todo.keep("Deadline", deadline)
    todo.keep("Duration", row.get("duration", "") and f"{row['duration']} {row.get('durationunit', '')}")
    todo.keep("Responsible", row.get("responsible", ""))
    return todo


def _describe_attachment(found: re.Match[str]) -> str:
    with suppress(ValueError, KeyError):
        file = orjson.loads(found[1])
        return f"{file['file_name']} {file['file_url']}"
    return found[0]
