"""Every copy of conversation text goes after 30 days, and nothing else changes."""

from pathlib import Path

import pytest
from sqlalchemy import event, text

from sayso_runtime import retention
from sayso_shared.db.database import Database
from sayso_shared.db.tables import metadata
from tests.fakes.model_scripts import fails, propose
from tests.kit.stores import sql
from tests.kit.waiting import until
from tests.requests.test_requests import ask


def age(sayso, days):
    for table in retention.DAYS:
        sayso.sql(f"UPDATE {table.name} SET created_at = created_at - make_interval(days => %s)", days)


def holding(sayso, word):
    return {t for t in metadata.tables if sayso.sql(f"SELECT 1 FROM {t} AS r WHERE r::text LIKE %s", f"%{word}%")}


@pytest.fixture
def delete_old(fragile, tmp_path, monkeypatch):
    # The runtime makes a pass of its own soon after it starts. Ours waits for the lock, and is never cut short.
    waiting = retention.TAKE_LOCK.text.replace("pg_try_", "true FROM pg_")
    monkeypatch.setattr(retention, "TAKE_LOCK", text(waiting))
    db = Database(fragile.database_url, "retention")
    yield lambda: retention.delete_old(db, tmp_path)
    db.close()


def test_text_goes_after_30_days_records_after_365_and_tasks_stay(fragile, delete_old):
    chat = fragile.person()
    for number in range(8):
        chat.tap(chat.propose(f"canary {number}"), "Approve")
    chat.say("canary question", propose(description="canary draft"))
    chat.say("canary failure", fails(500))
    ask(chat, fragile.person(), "canary request")
    preview = chat.propose("canary preview")
    fragile.sql(
        """UPDATE outbox SET body = '{"text": "canary, as the web chat keeps it"}' WHERE chat_id = %s""", chat.id
    )
    copies = {"inputs", "events", "summaries", "drafts", "proposals", "presentations", "outbox", "requests"}

    age(fragile, 29)
    delete_old()
    assert holding(fragile, "canary") == copies | {"tasks"}
    age(fragile, 2)
    delete_old()
    assert holding(fragile, "canary") == {"tasks"}
    assert len(chat.rows("attempts")) == 9
    assert fragile.sql("SELECT * FROM request_copies") == []

    assert chat.tap(preview, "Approve") == "This button is no longer available."
    chat.add("back again")
    assert chat.last.text.startswith("Todo created")
    assert "canary" not in chat.model.requests_about("back again")[-1].text
    age(fragile, 366)
    delete_old()
    assert (chat.rows("attempts"), fragile.sql("SELECT * FROM audit"), len(chat.todos())) == ([], [], 9)


def test_every_table_either_has_a_term_or_is_meant_to_stay():
    assert metadata.tables.keys() - {table.name for table in retention.DAYS} == {
        "people",
        "chats",
        "tasks",
        "lists",
        "task_numbers",
        "alarms",
        "hand_overs",
        "list_members",
        "member_numbers",
        "departures",
        "request_copies",
        "approval_rules",
        "agents",
        "alerts",
        "digests",
        "calendars",
        "pauses",
        "installation",
        "installed_plugins",
        "plugin_attachments",
        "own_attachments",
        "plugin_accounts",
    }


def test_deletion_is_in_bounded_batches(database_url, tmp_path):
    sql(database_url, "INSERT INTO seen SELECT n, now() - interval '3 days' FROM generate_series(1, 2500) AS n")
    sql(database_url, "INSERT INTO seen VALUES ('yesterday', now() - interval '25 hours')")
    db, sizes = Database(database_url, "retention"), []
    with db.begin() as connection:
        event.listen(connection.engine, "after_execute", lambda *call: sizes.append(call[-1].rowcount))
    assert retention.delete_old(db, tmp_path) == {"seen": 2500}
    assert (max(sizes), sql(database_url, "SELECT key FROM seen")) == (retention.BATCH, [("yesterday",)])
    db.close()


def test_a_running_sayso_does_it_unasked(fragile):
    fragile.sql("INSERT INTO seen VALUES ('old', now() - interval '3 days')")
    backup = Path(fragile.settings["home"], "upgrade-backups/schema-0002-20200101T000000Z.zip")
    backup.parent.mkdir(parents=True)
    backup.touch()
    fragile.kill("runtime")
    until(lambda: not fragile.sql("SELECT 1 FROM seen WHERE key = 'old'") and not backup.exists())
