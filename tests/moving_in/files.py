"""Small files in each app's format, and what Sayso makes of them without a database."""

import csv
import datetime
import io
import json
import zipfile
from zoneinfo import ZoneInfo

import pytest

from sayso_cli.moving_in.detecting import read_file
from sayso_cli.moving_in.fitting import fit
from sayso_cli.moving_in.found import Choices
from sayso_shared.errors import PlainError

NOW = datetime.datetime(2031, 5, 20, 12, tzinfo=ZoneInfo("Europe/Berlin"))  # A Tuesday.
TODOIST = ["TYPE", "CONTENT", "DESCRIPTION", "PRIORITY", "INDENT", "DATE", "DATE_LANG", "TIMEZONE", "DEADLINE"]
TICKTICK = ["Folder Name", "List Name", "Title", "Content", "Due Date", "Repeat", "Priority", "Status", "Created Time"]
TICKTICK += ["Completed Time", "Timezone", "Is All Day", "Is Floating", "Tags", "taskId", "parentId"]


def found(content, name="file", **choices):
    return read_file(name, content.encode() if isinstance(content, str) else content, Choices("Ann", NOW, **choices))


def todos(content, name="file", **choices):
    return [fitted.todo for each in found(content, name, **choices).todos for fitted in fit(each, NOW)]


def refusal(content, **choices):
    with pytest.raises(PlainError) as error:
        found(content, **choices)
    return str(error.value)


def table(headings, *rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, headings, **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def todoist(*rows):
    return "\ufeff" + table(TODOIST, *({"TYPE": "task", "CONTENT": "Call"} | row for row in rows))


def ticktick(*rows):
    rows = ({"List Name": "Work", "Title": "Call", "Status": "0"} | row for row in rows)
    return '"Date: 2031-05-19+0000"\n"Version: 7.2"\n"Status: \n0 Normal\n2 Archived"\n' + table(TICKTICK, *rows)


def google(*tasks, **more):
    lists = [{"title": "Boat", "items": [{"title": "Call"} | task for task in tasks], **more}, {"title": "Empty"}]
    return json.dumps({"kind": "tasks#taskLists", "items": lists}, indent=1)


def ical(*tasks):
    """Each task is its lines, with | between them."""
    lines = "|".join(f"BEGIN:VTODO|{task}|END:VTODO" for task in tasks)
    return f"BEGIN:VCALENDAR|X-WR-CALNAME:Home|{lines}|END:VCALENDAR|".replace("|", "\r\n")


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()
