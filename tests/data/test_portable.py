import datetime
import io
import json
from pathlib import Path

import pytest

from sayso_cli.data.reading import read_lines
from sayso_cli.whole_files import replacing
from sayso_shared.errors import PlainError
from tests.data.samples import DESCRIPTIONS, RELEASED

SAMPLE = RELEASED / "export-1.jsonl"


def edited(line, **fields):
    lines = [json.loads(each) for each in SAMPLE.read_bytes().splitlines()]
    lines[line - 1] |= fields
    return "".join(f"{json.dumps(each)}\n" for each in lines).encode()


def refusal(content):
    with pytest.raises(PlainError) as error:
        list(read_lines(io.BytesIO(content)))
    return str(error.value)


def test_an_export_survives_a_round_trip_and_holds_nothing_private(source, target, tmp_path):
    first = source.export(tmp_path / "first")
    target.import_(first)
    assert target.export(tmp_path / "second").read_bytes().splitlines()[1:] == first.read_bytes().splitlines()[1:]
    assert first.stat().st_mode & 0o777 == 0o600
    assert b"7000000001" not in first.read_bytes()
    assert b"private" not in first.read_bytes()


@pytest.mark.parametrize("path", sorted(RELEASED.glob("export-*")), ids=lambda path: path.name)
def test_every_released_export_imports_once_and_a_dry_run_changes_nothing(target, path):
    foretold = target.import_(path, dry_run=True)
    assert target.sql("SELECT FROM people UNION ALL SELECT FROM audit") == []
    assert target.import_(path) == foretold
    assert target.import_(path).tasks == {"same": 3}
    assert target.column("SELECT description FROM tasks ORDER BY assignee_id, number") == DESCRIPTIONS


def test_a_done_task_of_the_first_version_was_finished_when_it_last_changed(target):
    target.import_(SAMPLE)
    assert target.column("SELECT finished_at = updated_at FROM tasks ORDER BY assignee_id, number") == [
        None,
        True,
        None,
    ]


def test_times_with_seconds_come_out_of_an_export_as_they_went_in(target, tmp_path):
    (given := tmp_path / "given").write_bytes(edited(4, time="08:30", later_times=["08:30:15"]))
    target.import_(given)
    exported = target.export(tmp_path / "exported")
    assert b'"time":"08:30","later_times":["08:30:15"]' in exported.read_bytes()
    assert target.import_(exported).tasks == {"same": 3}


def test_people_match_by_name_and_taken_numbers_are_replaced(target):
    ada = target.add_person("ADA", timezone="UTC")
    target.add_task(ada, "mine")
    assert target.import_(SAMPLE).tasks == {"added": 2, "renumbered": 1}
    target.add_task(ada, "later")
    numbers = dict(target.sql("SELECT number, description FROM tasks WHERE assignee_id = %s", ada))
    assert numbers == {1: "mine", 2: DESCRIPTIONS[1], 6: DESCRIPTIONS[0], 7: "later"}
    assert target.sql("SELECT role, timezone FROM people WHERE id = %s", ada) == [("operator", "UTC")]
    assert target.import_(SAMPLE).tasks == {"same": 3}


def test_a_namesake_who_uses_sayso_gets_tasks_only_when_told(target):
    target.sql("UPDATE people SET signed_in_at = now() WHERE id = %s", target.add_person("ADA"))
    with pytest.raises(PlainError, match=r"here: ADA\..*--merge"):
        target.import_(SAMPLE)
    assert target.column("SELECT id FROM tasks") == []
    assert target.import_(SAMPLE, merge=True).tasks == {"added": 3}
    assert target.import_(SAMPLE).tasks == {"same": 3}


def test_a_task_that_differs_is_not_overwritten(target):
    target.import_(SAMPLE)
    target.sql("UPDATE tasks SET description = 'changed' WHERE description = 'call Jane'")
    again = target.import_(SAMPLE)
    assert (again.tasks, again.first_different_line) == ({"same": 2, "different": 1}, 4)
    assert "call Jane" not in target.column("SELECT description FROM tasks")


def test_an_imported_ring_that_is_past_is_still_owed(target, tmp_path):
    (path := tmp_path / "past").write_bytes(edited(6, date="2020-01-06", rings_on="2020-01-13"))
    target.import_(path)
    assert target.sql("SELECT day, due_at <= now() AS is_due FROM alarms") == [(datetime.date(2020, 1, 13), True)]


def test_a_ring_that_had_not_reached_its_person_is_still_owed_after_a_move(source, target, tmp_path):
    source.sql("UPDATE alarms SET missed = true")
    target.import_(source.export(tmp_path / "export"))
    assert target.column("SELECT snoozed_until <= now() FROM alarms") == [True]


def test_a_todo_on_the_calendars_last_day_opens_from_an_export_and_from_a_backup(target, tmp_path):
    (path := tmp_path / "far").write_bytes(edited(4, date="9999-12-31"))
    target.import_(path)
    target.restore(target.backup(tmp_path / "backup"), force=True)
    assert b'"date":"9999-12-31"' in target.export(tmp_path / "export").read_bytes()


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        (2, {"revoked": ["plugin:api_token:use", "plugin:text:use"]}),
        (4, {"source": "Things3"}),
        (6, {"date": "9999-06-01", "rings_on": "9999-06-07"}),
        (6, {"date": "1950-01-02", "time": "09:00:30.250000"}),
    ],
)
def test_whatever_an_earlier_release_could_store_is_read(line, fields):
    assert len(list(read_lines(io.BytesIO(edited(line, **fields))))) == len(SAMPLE.read_bytes().splitlines()) - 2


def test_a_fault_that_only_the_whole_file_shows_imports_nothing(target, tmp_path):
    first_id = json.loads(SAMPLE.read_bytes().splitlines()[3])["id"]
    for content, fault in [
        (edited(5, id=first_id), "Line 5: `id` is the same as on line 4"),
        (edited(5, number=1), "Line 5: `number` is the same as on line 4"),
        (edited(7, tasks=4), "Line 7: the counts differ"),
    ]:
        (path := tmp_path / "bad").write_bytes(content)
        with pytest.raises(PlainError, match=fault):
            target.import_(path)
    assert target.sql("SELECT FROM people") == []


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        *((2, field, "hunter2") for field in ("role", "timezone", "active", "revoked", "digest_time")),
        *((4, field, "hunter2") for field in ("type", "id", "number", "date", "status", "assignee", "provenance")),
        (2, "name", "hunter2\0"),
        (4, "description", "hunter2\u202e"),
        (4, "description", "hunter2\ud800"),
        (4, "description", "hunter2" * 100),
        (4, "source", "1234567:" + "hunter2" * 5),
        (4, "source", "sk-" + "a" * 24),
        (4, "date", 1_700_000_000),
        (6, "rings_on", "9999-12-31"),
        (4, "number", 2**31),
        (4, "created_at", "2027-01-02T10:00:00"),
        (6, "date", None),
        (4, "note", "hunter2\0"),
        (4, "list", "hunter2" * 9),
        (6, "later_times", ["08:00"]),
        (6, "repeat", "FREQ=hunter2"),
    ],
)
def test_a_bad_field_is_named_and_not_quoted(line, field, value):
    sentence = refusal(edited(line, **{field: value}))
    assert sentence.startswith(f"Line {line}: `{field}` should")
    assert "hunter2" not in sentence


@pytest.mark.parametrize("secret", ["1234567:" + "hunter2" * 5, "hunter2" * 9, "sha256:" + "hunter2!" * 8])
def test_a_secret_passes_for_no_hash_and_no_permission(secret):
    provenance = json.loads(SAMPLE.read_bytes().splitlines()[3])["provenance"] | {"payload_hash": secret}
    said = refusal(edited(4, provenance=provenance)), refusal(edited(2, revoked=["plugin:notes:use", secret]))
    assert [each.partition(" should")[0] for each in said] == [
        "Line 4: `provenance.payload_hash`",
        "Line 2: `revoked.1`",
    ]
    assert "hunter2" not in str(said)


def test_a_field_that_comes_twice_is_refused():
    content = SAMPLE.read_bytes().replace(b'"revision":', b'"revision":1,"revision":', 1)
    assert "Line 4: it is cut short, or is not exactly one object" in refusal(content)


def test_an_unknown_field_is_refused_without_its_name():
    assert "hunter2" not in refusal(edited(4, hunter2=1))


def test_a_file_cut_anywhere_is_refused():
    content = SAMPLE.read_bytes().rstrip()
    for length in range(1, len(content)):
        assert "cut short" in (sentence := refusal(content[:length])) or "UTF-8" in sentence


def test_a_newer_export_is_refused():
    assert "newer Sayso" in refusal(edited(1, version=3))


def test_a_file_saved_on_windows_reads_the_same():
    saved = b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n") + b"\r\n"
    assert list(read_lines(io.BytesIO(saved))) == list(read_lines(io.BytesIO(SAMPLE.read_bytes())))


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    def write():
        with replacing(path) as file:
            file.write(b"half")
            raise OSError("full")

    (path := tmp_path / "export").write_text("earlier")
    with pytest.raises(OSError, match="full"):
        write()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="It needs a folder that refuses even root.")
def test_a_folder_that_takes_no_file_is_named():
    with pytest.raises(PlainError, match="cannot write in /proc "), replacing(Path("/proc/export")):
        pass
