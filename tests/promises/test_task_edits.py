"""`write_tasks` writes only what was approved, whatever the executor's login asks of them."""

import datetime
import json
import uuid
from dataclasses import replace
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic_core import to_json, to_jsonable_python

from sayso import Person, Refused, Todo
from sayso.calls import Context, Prepared
from sayso.writes import TodoWriter
from sayso_executor.stored_writes import to_stored_write
from sayso_plugins import BUILT_IN
from sayso_shared.chat.proposals import Asker, propose
from sayso_shared.plugin_host.registry import Registry

NOW = datetime.datetime(2031, 1, 1, tzinfo=datetime.UTC)
ADA = Person("UTC", NOW)
CATALOG = Registry(BUILT_IN).catalog(None)
ATTEMPT, DAY = uuid.uuid4(), datetime.date(2031, 5, 20)
JANE, BOB = (Todo(name, DAY, "UTC", id=str(uuid.uuid4()), revision=1) for name in ("call Jane", "call Bob"))


def written(method, *arguments):
    writer = TodoWriter(ATTEMPT, "UTC")
    getattr(writer, method)(*arguments)
    return to_stored_write(*writer.writes)


def saved(**changes):
    return written("save", JANE, replace(JANE, **changes))


DONE, DELETED, SNOOZED = saved(done=True), written("delete", JANE), written("snooze", JANE, NOW)
RENAMED = saved(description="call Eve")


@pytest.fixture(scope="module")
def database(databases):
    with psycopg.connect(databases.new()) as connection:
        connection.execute(
            "INSERT INTO people (name, role, timezone) VALUES ('ada', 'operator', 'UTC'), ('eve', 'operator', 'UTC');"
            "INSERT INTO chats (person_id, channel, address) VALUES (1, 'web', '1')"
        )
        for todo in (JANE, BOB):
            connection.execute(
                "INSERT INTO tasks (id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id,"
                " created_by, description, date, timezone) VALUES (%s, %s, %s, 1, '', 1, 1, %s, %s, 'UTC')",
                [*[todo.id] * 3, todo.description, DAY],
            )
        connection.commit()
        yield connection


def verdict(database, action, edit, meanwhile="", target=JANE, person=ADA, **content):
    """Return what the executor is told when it asks for `edit`, after `action` has been approved for `target`."""
    plugin, name = action.split(".")
    proposal = propose(CATALOG[plugin][name], content, to_jsonable_python(target), Asker(1, None, person), None, NOW)
    row = to_jsonable_python(proposal) | {"chat_id": 1, "state": "claimed", "created_at": NOW.isoformat()}
    with database.transaction(force_rollback=True):
        database.execute("SET LOCAL session_replication_role = replica")
        database.execute(
            "INSERT INTO proposals SELECT * FROM json_populate_record(NULL::proposals, %s)", [json.dumps(row)]
        )
        database.execute(
            "INSERT INTO attempts (id, proposal_id, payload_hash, person_id, chat_id, state, lease_owner,"
            " lease_generation, due_at) VALUES (%s, %s, %s, 1, 1, 'executing', 1, 1, now() + interval '1 minute')",
            [ATTEMPT, proposal.id, proposal.payload_hash],
        )
        database.execute(meanwhile)
        before = database.execute("TABLE tasks").fetchall()
        database.execute("SET LOCAL session_replication_role = origin; SET LOCAL ROLE sayso_executor")
        writes = to_json([written("add", edit) if isinstance(edit, Todo) else edit]).decode()
        [(told,)] = database.execute("SELECT verdict FROM write_tasks(%s, 1, %s, '{}')", [ATTEMPT, writes])
        database.execute("RESET ROLE")
        assert (database.execute("TABLE tasks").fetchall() != before) == (told == "finished")
    return told


@pytest.mark.parametrize(
    ("meanwhile", "expected"),
    [
        ("", "finished"),
        ("DELETE FROM attempts", "lease_lost"),
        ("UPDATE attempts SET state = 'queued'", "lease_lost"),
        ("UPDATE attempts SET state = 'succeeded', finished_at = now()", "lease_lost"),
        ("UPDATE attempts SET lease_generation = 2", "lease_lost"),
        ("UPDATE attempts SET lease_owner = NULL", "lease_lost"),
        ("UPDATE attempts SET due_at = now()", "lease_lost"),
        ("UPDATE proposals SET state = 'presented'", "changed"),
        ("UPDATE proposals SET payload = replace(payload, 'Jane', 'Eve')", "changed"),
        ("UPDATE people SET revoked = '{todo:update:self}'", "not_allowed"),
        ("UPDATE tasks SET assignee_id = 2", "conflict"),
        ("UPDATE tasks SET revision = 2", "conflict"),
    ],
)
def test_an_edit_needs_a_leased_attempt_its_payload_and_the_persons_own_task(database, meanwhile, expected):
    assert verdict(database, "agenda.propose_complete", DONE, meanwhile) == expected


@pytest.mark.parametrize(
    ("action", "task", "meanwhile", "expected"),
    [
        ("todo.propose_create", JANE, "", "finished"),
        ("todo.propose_create", JANE, "UPDATE attempts SET due_at = now()", "lease_lost"),
        ("todo.propose_create", BOB, "", "not_approved"),
        ("todo.propose_create", replace(JANE, date=NOW.date()), "", "not_approved"),
        ("todo.propose_create", replace(JANE, time=NOW.time()), "", "not_approved"),
        ("agenda.propose_complete", JANE, "", "not_allowed"),
    ],
)
def test_only_the_approved_task_is_added(database, action, task, meanwhile, expected):
    assert verdict(database, action, task, meanwhile, description="call Jane", date=str(DAY)) == expected


def test_the_executor_has_no_other_way_to_write(database):
    query = "SELECT has_any_column_privilege('sayso_executor', unnest('{tasks,alarms}'::text[]), 'INSERT, UPDATE')"
    assert database.execute(query).fetchall() == [(False,), (False,)]


def test_an_approval_to_create_edits_nothing(database):
    assert verdict(database, "todo.propose_create", DELETED) == "not_allowed"


@pytest.mark.parametrize(
    ("action", "content", "edit"),
    [
        ("agenda.propose_delete", {}, written("delete", BOB)),
        ("agenda.propose_delete", {}, DONE),
        ("agenda.propose_complete", {}, DELETED),
        ("agenda.propose_complete", {}, SNOOZED),
        ("agenda.propose_complete", {}, saved(done=True, description="call Eve")),
        ("agenda.propose_complete", {}, saved(done=True, timezone="Asia/Tokyo")),
        ("agenda.propose_complete", {}, replace(DONE, task=DONE.task | {"revision": 1})),
        ("agenda.propose_reopen", {}, DONE),
        ("reminder.propose_snooze", {}, RENAMED),
        ("agenda.propose_change", {"description": "call Joe"}, RENAMED),
        ("agenda.propose_change", {"description": "call Eve"}, saved(description="call Eve", done=True)),
        ("agenda.propose_change", {"description": "call Eve"}, replace(RENAMED, verb="other")),
        ("agenda.propose_change", {"date": "2031-05-21"}, saved(date=DAY.replace(day=22))),
        ("agenda.propose_change", {"time": "09:00"}, saved(time=datetime.time(10))),
        ("agenda.propose_change", {"time": "09:00"}, saved(time=datetime.time(9), repeat="FREQ=DAILY")),
    ],
)
def test_an_edit_that_the_payload_does_not_cover_is_refused(database, action, content, edit):
    assert verdict(database, action, edit, **content) == "not_approved"


ZONES = st.sampled_from(["UTC", "Asia/Tokyo", "America/Los_Angeles"])
TIMES = st.sampled_from([datetime.time(0, 30), datetime.time(23, 30)])
RULES = ["FREQ=DAILY", "FREQ=WEEKLY;BYDAY=MO", "FREQ=DAILY;COUNT=1"]
CHANGES = {
    "description": st.just("call Eve"),
    "date": st.sampled_from([str(DAY), "2031-06-02"]),
    "time": st.sampled_from(["00:30", "12:00", None]),
    "repeat": st.sampled_from([*RULES, None]),
}


@st.composite
def stored_todos(draw, zone):
    day = draw(st.sampled_from([DAY, datetime.date(2030, 12, 30), datetime.date(9999, 6, 1)]))
    time = draw(st.none() | TIMES)
    repeat = time and draw(st.none() | st.sampled_from(RULES))
    todo = replace(JANE, date=day, time=time, repeat=repeat, timezone=zone if repeat else draw(ZONES), number=1)
    todo = replace(todo.scheduled(NOW), rang_on=day if time and day < NOW.date() else None)
    return todo.completed(NOW) if draw(st.booleans()) else todo


def test_a_repeat_that_loses_its_time_must_keep_its_rule(database):
    daily = replace(JANE, time=datetime.time(9), repeat="FREQ=DAILY")
    meanwhile = "UPDATE tasks SET time = '09:00', repeat = 'FREQ=DAILY'"
    edits = [written("save", daily, replace(daily, time=None, repeat=rule)) for rule in (daily.repeat, None)]
    told = [verdict(database, "agenda.propose_change", edit, meanwhile, daily, time=None) for edit in edits]
    assert told == ["finished", "not_approved"]


def test_null_does_not_cover_the_word_none(database):
    noted, meanwhile = replace(JANE, note="Soon"), "UPDATE tasks SET note = 'Soon'"
    edit = written("save", noted, replace(noted, note="none"))
    told = [verdict(database, "agenda.propose_change", edit, meanwhile, noted, note=note) for note in (None, "none")]
    assert told == ["not_approved", "finished"]


@settings(max_examples=60)
@given(st.data(), ZONES, st.fixed_dictionaries({}, optional=CHANGES))
def test_whatever_the_agenda_previews_is_covered(database, data, zone, changes):
    todo, person = data.draw(stored_todos(zone)), Person(zone, NOW.astimezone(ZoneInfo(zone)), ["reminder"])
    stored = to_json(vars(todo) | {"status": "done" if todo.done else "todo"}).decode()
    meanwhile = (
        "UPDATE tasks SET (date, time, repeat, timezone, status) = (SELECT date, time, repeat, timezone, status"
        f" FROM json_populate_record(tasks, '{stored}'))"
    )
    reader = {"TodoReader": SimpleNamespace(get=lambda number, **options: todo, get_many=lambda numbers: [todo])}
    for name in ("propose_change", "propose_complete", "propose_reopen", "propose_delete"):
        calls, writer = CATALOG["agenda"][name].plugin.calls, TodoWriter(ATTEMPT, zone)
        fields = {"todo": "1"} | (changes if name == "propose_change" else {})
        try:
            prepared = calls.prepare(name, fields, Context(person), reader)
        except Refused:
            continue
        if isinstance(prepared, Prepared):
            calls.execute(name, prepared, Context(person), {"TodoEditor": writer})
            told = verdict(
                database, f"agenda.{name}", to_stored_write(*writer.writes), meanwhile, todo, person, **prepared.content
            )
            assert told == "finished"
