"""What each service cannot do, whatever its code tries."""

import subprocess
import sys

import psycopg
import pytest

from sayso_shared.db.grants import GRANTS
from sayso_shared.db.tables import metadata
from tests.kit.waiting import until


def writes(table):
    columns = [column.name for column in metadata.tables[table].columns if not column.identity]
    updates = [f"UPDATE {table} SET {column} = NULL" for column in columns]
    return [f"INSERT INTO {table} DEFAULT VALUES", f"DELETE FROM {table}", f"TRUNCATE {table}", *updates]


CONVERSATION_TEXT = [
    "SELECT body FROM inputs",
    "SELECT body FROM events",
    "SELECT lines FROM summaries",
    "SELECT fields FROM drafts",
    "SELECT payload FROM proposals",
    "SELECT choices FROM presentations",
    "SELECT body FROM outbox",
]
CANNOT = {
    "ingress": [*writes("tasks"), "INSERT INTO proposals DEFAULT VALUES", "INSERT INTO codes DEFAULT VALUES"],
    "runtime": [*writes("tasks"), *writes("attempts")],
    "executor": [*CONVERSATION_TEXT, *writes("tasks"), "SELECT description FROM tasks", *writes("attempts")[:2]],
    "notifier": [*writes("tasks"), *writes("attempts"), *writes("proposals")],
    "web": [
        *writes("tasks"),
        *writes("installed_plugins")[:2],
        "UPDATE installed_plugins SET archive = NULL",
        "UPDATE installed_plugins SET granted = NULL",
        "UPDATE people SET role = NULL",
    ],
    "flower": [*CONVERSATION_TEXT, *writes("chats"), "SELECT address FROM chats", "SELECT name FROM people"],
    "retention": [*CONVERSATION_TEXT, *writes("tasks"), *writes("people")],
}


def is_refused(connection, statement):
    try:
        connection.execute(f"EXPLAIN {statement}" if "TRUNCATE" not in statement else statement)
    except psycopg.errors.InsufficientPrivilege:
        return True
    return False


@pytest.mark.parametrize("service", GRANTS)
def test_postgres_refuses_what_a_service_must_not_do(database_url, service):
    forbidden = [*CANNOT[service], "UPDATE audit SET action = ''", "UPDATE proposals SET payload = ''"]
    with psycopg.connect(database_url, autocommit=True) as connection:
        assert not any(is_refused(connection, statement) for statement in forbidden if "TRUNCATE" not in statement)
        connection.execute(f"SET ROLE sayso_{service}")
        assert [statement for statement in forbidden if not is_refused(connection, statement)] == []


def test_a_running_service_works_under_its_own_role(fragile):
    fragile.sql("ALTER TABLE outbox ADD COLUMN writer text DEFAULT current_user")
    fragile.sql("ALTER TABLE seen ADD COLUMN writer text DEFAULT current_user")
    chat = fragile.person()
    chat.tap(chat.propose(), "Approve")
    assert [row.writer for row in chat.rows("outbox")] == ["sayso_runtime", "sayso_executor"]
    assert fragile.sql("SELECT writer FROM seen ORDER BY created_at DESC LIMIT 1") == [("sayso_ingress",)]


def test_only_the_runtime_can_call_the_model():
    probe = "".join(
        f"import sys, sayso_{service}.main; print('sayso_runtime.model.wire.client' in sys.modules)\n"
        for service in ("ingress", "executor", "notifier", "web", "runtime")
    )
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["False"] * 4 + ["True"]


def test_a_service_loads_only_its_own_secrets(fragile):
    """A secret that cannot be read stops whichever service tries."""
    unreadable = {"model_api_key": None, "model_api_key_file": "missing"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fragile, "settings", fragile.settings | unreadable)
        runtime, notifier = fragile.run("runtime"), fragile.run("notifier")
        patch.setattr(
            fragile, "settings", fragile.settings | {"telegram_token": None, "telegram_token_file": "missing"}
        )
        executor = fragile.run("executor")
    assert runtime.wait() != 0
    until(lambda: len(fragile.workers("notifier")) == len(fragile.workers("executor")) == 2, explain=fragile.explain)
    for process in (notifier, executor):
        process.terminate()
        process.wait()
