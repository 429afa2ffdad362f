import codecs
import csv
import datetime
import io
import json
import os
import uuid

import pytest
import vobject
from sqlalchemy import insert

from sayso_shared.db.tables import tasks
from sayso_shared.people.people import add_person
from tests.kit.commands import Command

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"]
TEXTS = ['say "ü", 🙂\nagain', "a;=1+1;b", "C:\\New"]


@pytest.fixture
def export(shell, engine, database_url, tmp_path):
    """Gives the bytes of an export that has one reminder, and then finished todos with awkward words."""
    with engine.begin() as connection:
        person = add_person(connection, "=Ann", timezone="Asia/Tokyo")
        reminder = {"description": "Bins", "time": datetime.time(19), "repeat": "FREQ=WEEKLY", "revision": 2}
        for number, task in enumerate(
            [reminder, *({"description": text, "status": "done"} for text in FORMULAS + TEXTS)]
        ):
            ids = dict.fromkeys(["id", "attempt_id", "proposal_id"], uuid.UUID(int=number))
            rest = {"date": datetime.date(2031, 5, 20), "timezone": "UTC", "proposal_version": 1, "payload_hash": ""}
            connection.execute(insert(tasks).values(assignee_id=person, created_by=person, **ids | rest | task))
    env = shell.env(database_url=database_url) | {"PYTHONIOENCODING": "ascii"}

    def export(format):
        output = tmp_path / f"export.{format}"
        assert Command(["task", "export", "--format", format], env, output, os.devnull).wait() == 0
        return output.read_bytes()

    return export


def test_json_lines_hold_the_exact_words_and_a_repeat_in_its_persons_zone(export):
    reminder, *others = map(json.loads, export("jsonl").splitlines())
    expected = {"number": 1, "time": "19:00", "repeat": "FREQ=WEEKLY", "revision": 2, "timezone": "Asia/Tokyo"}
    assert expected.items() <= reminder.items()
    assert [(task["description"], task["time"]) for task in others] == [(text, None) for text in FORMULAS + TEXTS]


def test_no_cell_of_a_csv_is_a_formula_and_other_words_are_untouched(export):
    file = export("csv")
    assert (file.startswith(codecs.BOM_UTF8), file.count(codecs.BOM_UTF8)) == (True, 1)
    text = file.decode("utf-8-sig")
    reminder, *others = csv.DictReader(io.StringIO(text, newline=""))
    assert {"date": "2031-05-20", "time": "19:00", "assignee": "'=Ann"}.items() <= reminder.items()
    assert [row["description"] for row in others] == [f"'{formula}" for formula in FORMULAS] + TEXTS
    assert {len(row) for row in csv.reader(io.StringIO(text, newline=""), delimiter=";")} == {1}


def test_a_calendar_has_every_todo_and_marks_the_finished_ones(export):
    reminder, *others = vobject.readOne(export("ics").decode()).vevent_list
    assert (reminder.dtstart.value.isoformat(), reminder.rrule.value) == ("2031-05-20T19:00:00+09:00", "FREQ=WEEKLY")
    assert [(event.summary.value, event.categories.value) for event in others] == [
        (text, ["Done"]) for text in FORMULAS + TEXTS
    ]
