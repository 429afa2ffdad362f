"""`edit_task` makes only the edit that was approved, whatever the executor's login asks of it."""

import datetime
import json
import uuid
from dataclasses import replace

import psycopg
import pytest
from pydantic_core import to_json, to_jsonable_python

from plugins import BUILT_IN
from sayso import Person, Todo
from services.executor.writes import Writes
from shared.proposals import Asker, propose
from shared.registry import Registry

NOW = datetime.datetime(2031, 1, 1, tzinfo=datetime.UTC)
CATALOG = Registry(BUILT_IN).catalog(None)
ATTEMPT, DAY = uuid.uuid4(), datetime.date(2031, 5, 20)
JANE, BOB = (Todo(name, DAY, "UTC", id=str(uuid.uuid4()), revision=1) for name in ("call Jane", "call Bob"))


def written(method, *arguments):
    writes = Writes("", "UTC")
    getattr(writes, method)(*arguments)
    return writes.edit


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


def verdict(database, action, edit, meanwhile="", **content):
    """Return what the executor is told when it asks for `edit`, after `action` has been approved for JANE."""
    plugin, name = action.split(".")
    asker = Asker(1, None, Person("UTC", NOW))
    proposal = propose(CATALOG[plugin][name], content, to_jsonable_python(JANE), asker, None, NOW)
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
        database.execute("SET LOCAL ROLE sayso_executor")
        [(told,)] = database.execute("SELECT edit_task(%s, 1, %s)", [ATTEMPT, to_json(edit).decode()])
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
