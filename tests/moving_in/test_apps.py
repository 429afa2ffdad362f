"""The files of Todoist, Google Tasks, TickTick and calendar apps."""

import datetime

import pytest

from tests.moving_in.files import found, google, ical, refusal, ticktick, todoist, todos, zipped


def test_todoist_keeps_in_the_note_what_has_no_place():
    file = todoist(
        {"TYPE": "meta", "CONTENT": "view_style=list"},
        {"TYPE": "section", "CONTENT": "Spring"},
        {"CONTENT": "Write to bo@example.org @desk @5min", "DESCRIPTION": "About the fence", "PRIORITY": "1"},
        {"TYPE": "note", "CONTENT": '[[file {"file_name":"a.pdf","file_url":"https://example.org/a"}]]'},
        {"CONTENT": "* Stamps", "INDENT": "2", "PRIORITY": "4"},
        {"CONTENT": "Queue", "INDENT": "3", "PRIORITY": "2", "DATE": "2 Jun 2031", "DEADLINE": "2031-06-09"},
        {"CONTENT": "Post", "INDENT": "2"},
    )
    write, stamps, queue, post = todos(file, "Garden [6Xp2] (1).csv")
    assert (write.description, write.list, write.important) == ("Write to bo@example.org", "Garden", True)
    assert (
        write.note == "About the fence\n\nLabels: @desk, @5min\nComment: a.pdf https://example.org/a\nSection: Spring"
    )
    assert (stamps.description, stamps.important, stamps.date, post.note) == ("Stamps", False, None, stamps.note)
    assert queue.note == "Priority: 2\nDeadline: 2031-06-09\nSubtask of: Stamps\nSection: Spring"
    assert queue.when == "Monday 2031-06-02"


@pytest.mark.parametrize(
    ("date", "zone", "when", "note"),
    [
        ("9 Apr", "", "Wednesday 2031-04-09", "Date guessed from: 9 Apr"),
        ("2 Jan 2032 05:35", "", "Friday 2032-01-02 at 05:35", None),
        ("2 Jan 2032 21:35", "GMT -3:00", "Saturday 2032-01-03 at 01:35", None),
        ("today at 05:30", "Europe/London", "Tuesday 2031-05-20 at 06:30", "Date guessed from: today at 05:30"),
        ("ev sun", "", "Sunday 2031-05-25, every Sunday", None),
        ("every day at 9am", "", "Wednesday 2031-05-21 at 09:00, every day", None),
        ("every! 3 days", "", "Tuesday 2031-05-20, every 3 days", "Repeat counted from completion: every! 3 days"),
        ("jeden Dienstag", "", "No date", "Date that was not understood: jeden Dienstag"),
        ("31 Feb 2032", "", "No date", "Date that was not understood: 31 Feb 2032"),
    ],
)
def test_todoists_dates_are_phrases(date, zone, when, note):
    [todo] = todos(todoist({"DATE": date, "TIMEZONE": zone}))
    assert (todo.when, todo.note) == (when, note)


def test_a_name_in_a_link_is_no_label():
    link = "[By @bo](https://example.org)"
    assert todos(todoist({"CONTENT": link}))[0].description == link


def test_a_zip_gives_the_todo_apps_files_and_counts_the_others():
    members = {"Büro [1].csv": todoist({}), "Takeout/Tasks/Tasks.json": google({}), "contacts.csv": "Name\nBo\n"}
    file = found(zipped(members | {"__MACOSX/._a.csv": b"\xff"}))
    assert [todo.list_name for todo in file.todos] == ["Büro", "Boat"]
    assert +file.left_out == {"files in the ZIP that are no todo app's": 1}


def test_a_zip_that_is_cut_or_unpacks_to_too_much_is_refused():
    assert "cut short" in refusal(zipped({"a.csv": todoist({})})[:-30])
    assert "unpacks to over 50 MB" in refusal(zipped({"a.csv": bytes(51 * 2**20)}))


@pytest.mark.parametrize(
    ("task", "when"),
    [
        ({"due": "2031-06-02T00:00:00.000Z"}, "Monday 2031-06-02"),
        ({"due": "2031-06-01T22:00:00Z"}, "Monday 2031-06-02"),
        ({"due": "2031-06-02T11:00:00Z"}, "Monday 2031-06-02 at 13:00"),
        ({"due": None, "scheduled_time": [{"start": "2031-06-02T07:30:00Z"}]}, "Monday 2031-06-02 at 09:30"),
        ({"due": "soon"}, "No date"),
    ],
)
def test_googles_midnight_is_a_day(task, when):
    assert todos(google(task))[0].when == when


def test_google_goes_by_the_status_and_keeps_orphans_and_empty_lists():
    finished = {"completed": "2031-01-02T10:00:00Z"}
    file = google(
        {"title": "Child", "parent": "p", "starred": True},
        {"id": "p", "title": "Parent", "status": "completed", "hidden": True} | finished,
        {"title": "Orphan", "parent": "gone", "status": "needsAction"} | finished,
        {"deleted": True},
        {"title": ""},
    ).replace('"title": "Boat"', '"kind": "a", "kind": "b", "title": "Boat"')
    child, parent, orphan = todos(file)
    assert (child.note, child.important, orphan.done, orphan.finished_at) == ("Subtask of: Parent", True, False, None)
    assert (parent.done, parent.finished_at.isoformat()) == (True, "2031-01-02T10:00:00+00:00")
    assert (found(file).lists, +found(file).left_out) == (["Boat", "Empty"], {"deleted tasks": 1})
    assert "cut short" in refusal(file[:-9])


def test_a_google_series_becomes_its_next_open_todo():
    days = {"05-13": "completed", "05-27": "needsAction", "06-03": "needsAction"}
    tasks = ({"task_recurrence_id": "r", "due": f"2031-{day}T00:00:00Z", "status": each} for day, each in days.items())
    [todo] = todos(google(*tasks, recurrences=[{"id": "r", "schedule": {"interval": {"weekly": {}}}}]))
    assert (todo.when, todo.done) == ("Tuesday 2031-05-27", False)
    assert todo.note.startswith("Repeat that Sayso cannot follow")


@pytest.mark.parametrize(
    ("row", "when"),
    [
        ({"Is All Day": "true", "Timezone": "Asia/Tokyo"}, "Tuesday 2031-06-03"),
        ({"Is All Day": "false", "Timezone": "Asia/Tokyo"}, "Monday 2031-06-02 at 17:00"),
        ({"Is All Day": "false", "Timezone": "Europe/London", "Is Floating": "true"}, "Monday 2031-06-02 at 16:00"),
        ({"Is All Day": "true", "Due Date": "2031-06-01T22:00:00+0000"}, "Monday 2031-06-02"),
    ],
)
def test_ticktick_writes_a_local_midnight_in_utc(row, when):
    assert todos(ticktick({"Due Date": "2031-06-02T15:00:00+0000"} | row))[0].when == when


def test_ticktick_goes_by_the_status():
    repeat = {"Repeat": "FREQ=WEEKLY;WKST=SU;INTERVAL=1;BYDAY=MO", "Completed Time": "2031-05-05T08:00:00+0000"}
    child, parent, *done = todos(
        ticktick(
            {"parentId": "7", "Tags": "a, b", "Priority": "3", "Content": "▫one\n▪two", "Repeat": "ERULE:NAME=X"},
            {"Title": "Bins", "taskId": "7", "Priority": "5", "Due Date": "2031-05-11T22:00:00+0000"} | repeat,
            *({"Status": status} for status in ("1", "2", "2.0", "-1")),
        )
    )
    assert child.note.splitlines() == [
        *("▫one", "▪two", "", "Tags: a, b", "Priority: medium", "Subtask of: Bins"),
        "Repeat that Sayso cannot follow: ERULE:NAME=X",
    ]
    assert (parent.when, parent.done, parent.important) == ("Monday 2031-05-12, every Monday", False, True)
    assert [todo.done for todo in done] == [True] * 3


@pytest.mark.parametrize(
    ("lines", "when", "note"),
    [
        ("DUE;VALUE=DATE:20310602", "Monday 2031-06-02", None),
        ("DUE;TZID=America/Chicago:20310602T180001", "Tuesday 2031-06-03 at 01:00", None),
        ('DUE;TZID="GMT Standard Time":20310602T180000', "Monday 2031-06-02 at 19:00", None),
        ("DUE:20310602T180000Z", "Monday 2031-06-02 at 20:00", None),
        ("DUE:20310602T180000", "Monday 2031-06-02 at 18:00", None),
        ("DUE:20311302", "No date", "Date that was not understood: 20311302"),
        ("DTSTART;VALUE=DATE:20310602", "No date", "Start: 2031-06-02"),
        ("DTSTART:20310505T090000|RRULE:FREQ=WEEKLY", "Monday 2031-05-26 at 09:00, every Monday", None),
        ("DUE:20310602|RRULE:FREQ=HOURLY", "Monday 2031-06-02", "Repeat that Sayso cannot follow: FREQ=HOURLY"),
        (
            "DUE;TZID=America/Chicago:20310602T090000|RRULE:FREQ=DAILY;UNTIL=20310605T045959Z",
            "Monday 2031-06-02 at 16:00, every day, until 2031-06-04",
            None,
        ),
        ("BEGIN:VALARM|TRIGGER;RELATED=END:PT0S|DESCRIPTION:Alarm|END:VALARM", "No date", None),
        ("BEGIN:VALARM|TRIGGER;VALUE=DATE-TIME:19760401T005545Z|END:VALARM", "No date", None),
        (
            "DUE:20310602T180000|BEGIN:VALARM|TRIGGER;RELATED=END:-PT15M|END:VALARM",
            "Monday 2031-06-02 at 18:00",
            "Alarm: 2031-06-02 17:45",
        ),
    ],
)
def test_only_a_vtodos_due_is_its_date(lines, when, note):
    [todo] = todos(ical(f"SUMMARY:Call|{lines}"))
    assert (todo.when, todo.note) == (when, note)


def test_a_vtodo_is_unfolded_and_linked_and_a_finished_occurrence_leaves_its_series_open():
    file = ical(
        r"SUMMARY:Salt\, pep| per|DESCRIPTION:a\nC:\\new|RELATED-TO:s|PRIORITY:1|COMPLETED:20310101T100000Z",
        "UID:s|SUMMARY:Bins|RECURRENCE-ID;VALUE=DATE:20310505|STATUS:COMPLETED",
        "UID:s|SUMMARY:Bins|DUE;VALUE=DATE:20310505|RRULE:FREQ=WEEKLY|PRIORITY:0",
        "SUMMARY:Gone|STATUS:CANCELLED",
    ).replace("END:VCALENDAR", "BEGIN:VEVENT\nSUMMARY:Party\nEND:VEVENT\nEND:VCALENDAR")
    salt, bins = todos(file)
    assert (salt.description, salt.note, salt.list) == ("Salt, pepper", "a\nC:\\new\n\nSubtask of: Bins", "Home")
    assert (salt.done, salt.important, bins.done, bins.due) == (True, True, False, datetime.date(2031, 5, 12))
    assert set(found(file).left_out) == {"cancelled tasks", "events", "finished occurrences of repeats"}
    assert "cut short" in refusal(file[: file.index("END:VCALENDAR")])
