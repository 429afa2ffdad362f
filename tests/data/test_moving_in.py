"""`sayso task import` on a database, and the round trip through each of Sayso's exports."""

import json

import pytest

from sayso_shared.errors import PlainError
from tests.moving_in.files import google, ticktick, todoist

EVERYTHING = """
    SELECT description, date, time, repeat, status, name, note, important, finished_at, later_times, skipped, moved, day
    FROM tasks LEFT JOIN lists ON lists.id = list_id LEFT JOIN alarms ON task_id = tasks.id
    WHERE assignee_id = %s ORDER BY number
"""


@pytest.fixture
def move_in(target, tmp_path):
    """Imports a file for Ann, and gives the report."""
    target.add_person("Ann")

    def run(content, *options, name="file.csv", person="Ann"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return target.cli("task", "import", path, "--for", person, *options)

    return run


@pytest.fixture
def varied(target):
    """Gives the id of Bo, who has every kind of todo and an empty list."""
    bo = target.add_person("Bo")
    target.sql("INSERT INTO lists (person_id, name, key) VALUES (%s, '-Shop', '-shop'), (%s, 'Empty', 'empty')", bo, bo)
    target.add_task(bo, "=1+1", date=None)
    target.add_task(bo, "'+guarded")
    target.add_task(bo, "pills", time="08:00", repeat="FREQ=DAILY")
    target.add_task(bo, "rent", repeat="FREQ=MONTHLY")
    target.sql(
        "UPDATE tasks SET list_id = (SELECT id FROM lists WHERE key = '-shop'), note = E'@a; \"b\",\\n\\n  C:\\\\new',"
        " important = true, status = 'done', finished_at = '2031-01-02 10:00Z' WHERE number = 1"
    )
    target.sql(
        "UPDATE tasks SET later_times = '{20:00}', skipped = '{2091-05-22 20:00}', moved = '{2091-05-22 21:15}'"
        " WHERE number = 3"
    )
    return bo


def test_a_dry_run_shows_what_would_come_and_changes_nothing(target, move_in):
    report = move_in(todoist({"DATE": "9 Apr", "CONTENT": "Call \x1b[2J@home", "DESCRIPTION": "Ask"}), "--dry-run")
    assert "Note: Ask\n" in report
    assert "-04-09; file)\n" in report
    assert ("Date guessed from: 9 Apr" in report, "\x1b" in report) == (True, False)
    assert target.sql("SELECT id FROM tasks UNION ALL SELECT id FROM lists") == []


def test_the_report_names_the_clock_on_which_times_are_read(move_in):
    assert "Times are on the clock of " in move_in("Task,Due\nCall,2031-05-20 09:00", "--dry-run")
    assert "clock" not in move_in("Task,Due\nCall,2031-05-20", "--dry-run")


def test_repeating_an_import_adds_only_what_the_file_has_gained(target, move_in):
    assert "3 new" in move_in("Task,List,Who\nMilk,Shop,\nMilk,Shop,\nCall,,Cy\n")
    target.sql("UPDATE tasks SET description = 'changed', status = 'done'; UPDATE lists SET name = 'x', key = 'x'")
    assert "2 new (2 open, 0 done), 3 already" in move_in("Task,Who,List\nCall,Di\nCall,Cy\n" + "Milk,,Shop\n" * 3)
    new = target.sql("SELECT number, description, note FROM tasks WHERE status = 'todo' ORDER BY number")
    assert new == [(4, "Call", "Who: Di"), (5, "Milk", None)]
    audited = target.column("SELECT details FROM audit WHERE action = 'tasks.imported' ORDER BY id")
    assert audited == [{"tasks": 3, "lists": 1}, {"tasks": 2, "lists": 1}]


def test_a_file_is_new_to_a_second_person_and_not_under_a_second_name(target, move_in):
    target.add_person("Bo")
    assert "1 new" in move_in(todoist({}), name="Shop.csv")
    assert "1 new" in move_in(todoist({}), name="Shop.csv", person="Bo")
    assert "0 new" in move_in(todoist({}), name="copy.csv")
    assert "2 new" in move_in(todoist({}, {"CONTENT": "Cake"}), name="Party.csv")
    assert target.column("SELECT name FROM lists ORDER BY name") == ["Party", "Shop", "Shop"]


def test_an_app_that_names_its_tasks_may_change_them_meanwhile(move_in):
    made = {"Created Time": "2031-01-01T10:00:00+0000"}
    assert "New lists: Boat, Empty." in move_in(google({"id": "a"}))
    assert "1 new" in move_in(ticktick(made | {"taskId": "1"}))
    assert "0 new" in move_in(google({"id": "a", "title": "Reworded"}))
    assert "0 new" in move_in(ticktick(made | {"taskId": "2", "Due Date": "2031-06-02T15:00:00+0000"}))


def test_a_long_note_is_stored_whole_and_once(target, move_in):
    for file in (google({"id": "a", "notes": "word " * 1000}), todoist({"DESCRIPTION": "word " * 1000})):
        assert "the rest of a note of over 4,000 characters: 1." in move_in(file)
        assert "0 new (0 open, 0 done), 2 already" in move_in(file + "\n")
    assert " ".join(target.column("SELECT note FROM tasks")).count("word") == 2000


def test_no_ring_from_the_past_is_owed(target, move_in):
    report = move_in("Task,Due,Repeat,Important\nOnce,2020-01-06 09:00,,x\nWeekly,2020-01-06 09:00,weekly,x\n")
    assert "which do not ring: 1." in report
    rings = "SELECT day >= current_date, rang_on, snoozed_until FROM tasks JOIN alarms ON id = task_id ORDER BY number"
    assert target.sql(rings) == [(None, None, None), (True, None, None)]


@pytest.mark.parametrize("format", ["jsonl", "csv", "ics", "export"])
def test_each_of_our_exports_gives_another_person_the_same_todos(target, move_in, varied, format, tmp_path):
    if format == "export":
        file = target.export(tmp_path / "export").read_bytes()
    else:
        file = target.cli("task", "export", "--format", format)
    assert "4 new" in move_in(file)
    [ann] = target.column("SELECT id FROM people WHERE name = 'Ann'")
    assert target.sql(EVERYTHING, ann) == target.sql(EVERYTHING, varied)
    assert ("0 new" in move_in(file), "0 new" in move_in(file, person="Bo")) == (True, True)
    assert len(target.sql("SELECT id FROM lists WHERE name = 'Empty'")) == (2 if format == "export" else 1)


def test_nobody_is_given_the_todos_of_several_people(source, target, move_in):
    file = source.cli("task", "export")
    with pytest.raises(PlainError, match="'Ada', 'Zoë'; say whose to take with --of"):
        move_in(file)
    assert "Other people's todos: 2" in move_in(file, "--of", "zoë")
    assert target.column("SELECT description FROM tasks") == ["water the plants"]


def test_an_export_and_a_backup_keep_every_field_and_an_empty_list(target, varied, databases, tmp_path):
    target.sql("UPDATE alarms SET ring_time = '20:00', rang_on = day, rang_time = '07:00' WHERE due_at IS NOT NULL")
    first = target.export(tmp_path / "first").read_bytes().splitlines()[1:]
    assert {"date": None, "list": "-Shop", "important": True}.items() <= json.loads(first[3]).items()
    other = type(target)(databases.new(), tmp_path / "other")
    other.import_(tmp_path / "first")
    assert other.export(tmp_path / "second").read_bytes().splitlines()[1:] == first
    other.restore(target.backup(tmp_path / "backup"), force=True)
    assert other.export(tmp_path / "third").read_bytes().splitlines()[1:] == first
