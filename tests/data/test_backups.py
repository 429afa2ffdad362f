import json
import shutil
import zipfile
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from sayso_cli.data.backups import open_backup
from sayso_cli.main import app
from sayso_shared.db import migrate
from sayso_shared.db.tables import metadata
from sayso_shared.errors import PlainError
from sayso_shared.people.granting import set_permission
from sayso_shared.people.people import add_person, set_active, unlink
from sayso_shared.todos.feeds import issue_calendar
from tests.data.samples import DESCRIPTIONS, RELEASED, Store

SAMPLE = RELEASED / "backup-0001.zip"
NEWEST = RELEASED / f"backup-{migrate.SCHEMA_VERSION}.zip"
NEXT_MIGRATION = """
from alembic import op
revision, down_revision = "9999", "{}"
def upgrade():
    op.execute("UPDATE tasks SET description = upper(description)")
"""


def rewritten(path, member, change, backup=SAMPLE):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return path


def first_in_place_of_last(rows):
    first, *others = rows.splitlines(keepends=True)
    return b"".join([first, *others[:-1], first])


def with_manifest(path, **fields):
    return rewritten(path, "manifest.json", lambda content: json.dumps(json.loads(content) | fields))


def columns_of(backup):
    return {table.name: table.columns for table in backup.manifest.tables}


def test_everything_comes_back_for_an_owner_who_is_no_superuser(source, tmp_path):
    for statement in ("ROLE keeper LOGIN CREATEROLE", "DATABASE kept OWNER keeper"):
        source.sql(f"CREATE {statement}")
    url = f"postgresql://keeper@/kept?{source.url.partition('?')[2]}"
    migrate.migrate(url)
    keeper, reader = Store(url, tmp_path), Store(url.replace("keeper@", "sayso@"), tmp_path)
    keeper.restore(source.backup(tmp_path / "first"))
    keeper.restore(keeper.backup(tmp_path / "second"), force=True)
    assert (tmp_path / "first").stat().st_mode & 0o777 == 0o600
    for table in metadata.tables.keys() - {"audit"}:
        rows = f"SELECT to_jsonb(each) - 'lease_generation' - 'due_at' FROM {table} AS each ORDER BY 1"
        assert reader.column(rows) == source.column(rows), table


@pytest.mark.parametrize("path", sorted(RELEASED.glob("backup-*")), ids=lambda path: path.name)
def test_every_released_backup_restores_and_new_ids_follow_on(target, path):
    target.restore(path)
    assert target.column("SELECT description FROM tasks ORDER BY assignee_id, number") == DESCRIPTIONS
    assert target.add_person("Bo") == 3
    target.add_task(1, "next")
    assert target.column("SELECT number FROM tasks WHERE description = 'next'") == [6]


def test_nobody_regains_access(target, tmp_path):
    with target.begin() as connection:
        bo, cy = (add_person(connection, name, role="admin", telegram_id=id) for name, id in (("Bo", 11), ("Cy", 12)))
        for person in (bo, cy):
            issue_calendar(connection, person)
    backup = target.backup(tmp_path / "backup")
    with target.begin() as connection:
        set_permission(connection, bo, "todo:read:self", granted=False)
        set_active(connection, bo, False)
        unlink(connection, bo)
    target.sql("UPDATE people SET role = 'operator' WHERE id = %s", bo)
    assert target.restore(backup).knew_people
    access = target.sql("SELECT role, active, revoked FROM people ORDER BY id")
    assert access == [("operator", False, ["todo:read:self"]), ("admin", True, [])]
    assert target.column("SELECT address FROM chats WHERE channel <> 'web' ORDER BY person_id") == [None, "12"]
    assert target.column("SELECT person_id FROM calendars") == [cy]


def test_an_older_backup_goes_through_the_later_migrations(target, tmp_path, monkeypatch):
    later = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
    (later / "versions" / "9999.py").write_text(NEXT_MIGRATION.format(migrate.SCHEMA_VERSION))
    monkeypatch.setattr(migrate, "MIGRATIONS", later)
    target.restore(SAMPLE)
    assert "CALL JANE" in target.column("SELECT description FROM tasks")


def test_a_refused_restore_changes_nothing(target, tmp_path):
    target.add_task(target.add_person("Bo"), "mine")
    content = SAMPLE.read_bytes()
    (tmp_path / "cut").write_bytes(content[:-200])
    middle = content.index(b"tables/tasks.tsv") + 80
    (tmp_path / "flipped").write_bytes(content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :])
    for path, fault in [
        (tmp_path / "cut", "damaged"),
        (tmp_path / "flipped", "damaged"),
        (RELEASED / "export-1.jsonl", "not a Sayso backup"),
        (rewritten(tmp_path / "short", "tables/events.tsv", lambda rows: rows.partition(b"\n")[2]), "damaged"),
        (rewritten(tmp_path / "wrong", "tables/tasks.tsv", lambda rows: rows.replace(b"done", b"gone")), "damaged"),
        (rewritten(tmp_path / "twice", "tables/tasks.tsv", first_in_place_of_last), "damaged"),
        (rewritten(tmp_path / "orphans", "tables/people.tsv", lambda rows: b"9" + rows), "damaged"),
        # With nothing to migrate, it is the live tables' keys that find the fault.
        (rewritten(tmp_path / "new twice", "tables/tasks.tsv", first_in_place_of_last, NEWEST), "damaged"),
        (rewritten(tmp_path / "new orphans", "tables/people.tsv", lambda rows: b"9" + rows, NEWEST), "damaged"),
        (with_manifest(tmp_path / "empty", tables=[]), "damaged"),
        (with_manifest(tmp_path / "schema", schema_version="9999"), "newer Sayso"),
        (with_manifest(tmp_path / "format", version=2), "newer Sayso"),
    ]:
        with pytest.raises(PlainError, match=fault):
            target.restore(path, force=True)
    with pytest.raises(PlainError, match="--force"):
        target.restore(SAMPLE)
    assert target.column("SELECT description FROM tasks") == ["mine"]


def test_unfinished_attempts_end_honestly_and_sign_ins_are_void(source, target, tmp_path):
    source.sql(
        "INSERT INTO attempts (id, proposal_id, payload_hash, person_id, chat_id, state, is_outside, due_at,"
        " finished_at) SELECT gen_random_uuid(), gen_random_uuid(), name, 1, 1, state, is_outside, now(), finished_at"
        " FROM (VALUES ('inside', 'executing', false, NULL), ('outside', 'queued', true, NULL),"
        " ('looking', 'outcome_unknown', true, now())) AS each (name, state, is_outside, finished_at)"
    )
    source.sql("INSERT INTO codes (hash, kind, person_id, expires_at) VALUES ('a', 'login', 1, 'infinity')")
    source.sql("INSERT INTO browsers (hash, person_id, expires_at) VALUES ('a', 1, 'infinity')")
    assert target.restore(source.backup(tmp_path / "backup")).unknown_attempts == 2
    assert target.sql("SELECT payload_hash, state, due_at FROM attempts ORDER BY 1") == [
        ("inside", "failed_safe", None),
        ("looking", "outcome_unknown", None),
        ("outside", "outcome_unknown", None),
    ]
    assert target.sql("SELECT FROM codes UNION ALL SELECT FROM browsers UNION ALL SELECT FROM outbox") == []


def test_a_ring_that_was_unsent_in_the_backup_is_still_owed(source, target, tmp_path):
    source.sql(
        "INSERT INTO outbox (chat_id, message_id, verb, body, due_at, task_ids)"
        " SELECT 1, task_id, 'send', '{}', now(), ARRAY[task_id] FROM alarms; UPDATE alarms SET due_at = NULL"
    )
    target.restore(source.backup(tmp_path / "backup"))
    assert target.sql("SELECT missed, due_at <= now() AS is_due FROM alarms") == [(True, True)]


def test_a_digest_that_fell_due_since_the_backup_is_not_owed(source, target, tmp_path):
    source.sql("UPDATE digests SET day = '2020-01-01', due_at = '2020-01-01'")
    target.restore(source.backup(tmp_path / "backup"))
    assert target.sql("SELECT day, due_at <= now() AS is_due FROM digests") == [(None, True)] * 2


def test_leases_ids_and_pauses_of_the_replaced_installation_are_not_undone(source, tmp_path):
    backup = source.backup(tmp_path / "backup")
    later = source.add_person("Bo")
    source.sql("UPDATE chats SET lease_generation = 7; INSERT INTO pauses VALUES ('model')")
    assert source.restore(backup, force=True).paused == ["model"]
    assert min(source.column("SELECT lease_generation FROM chats")) > 7
    assert source.add_person("Bo") > later


def test_plugins_come_back_and_run_no_hook(source, target, tmp_path):
    source.add_plugin()
    assert target.restore(source.backup(tmp_path / "backup")).failed_hooks == ["notes"]
    assert target.column("SELECT archive FROM installed_plugins") == [bytes(range(256))]
    assert target.column("SELECT hook_build = build_digest FROM installed_plugins") == [True]  # No update reruns it.
    generation = "SELECT generation FROM installed_plugins"
    assert target.column(generation) != source.column(generation)


def test_a_restore_into_an_empty_installation_says_that_access_is_as_of_the_backup(target):
    assert "Access is as of the backup" in target.cli("restore", SAMPLE)


def test_a_restore_leaves_every_index_and_key_as_it_was_and_an_admins_own_too(target):
    target.sql("CREATE INDEX theirs ON tasks (note) WHERE note LIKE '%%x'")
    target.sql("CREATE VIEW their_report AS SELECT name FROM people GROUP BY id")
    target.sql("ALTER TABLE tasks REPLICA IDENTITY USING INDEX tasks_unique_assignee_id_number")
    target.sql("COMMENT ON INDEX tasks_on_a_list IS 'theirs'; COMMENT ON CONSTRAINT events_pkey ON events IS 'too'")
    target.sql("COMMENT ON CONSTRAINT alarms_task_id_fkey ON alarms IS 'theirs'")
    target.sql("ALTER INDEX chats_pkey SET (fillfactor = 70)")
    schema = """
        SELECT concat(pg_get_indexdef(indexrelid), indisreplident, obj_description(oid)) FROM pg_index
        JOIN pg_class ON oid = indexrelid AND relnamespace = 'public'::regnamespace
        UNION ALL
        SELECT concat(conname, pg_get_constraintdef(oid), obj_description(oid))
        FROM pg_constraint WHERE connamespace = 'public'::regnamespace
        ORDER BY 1
    """
    before = target.column(schema)
    target.restore(NEWEST)
    assert target.column(schema) == before


@pytest.mark.parametrize(
    "making",
    [
        "CREATE UNIQUE INDEX theirs ON tasks (assignee_id)",
        "CREATE TABLE desks (name text PRIMARY KEY);"
        " ALTER TABLE people ADD CONSTRAINT theirs FOREIGN KEY (name) REFERENCES desks",
        "ALTER TABLE tasks ADD theirs text NOT NULL",
    ],
)
def test_a_backup_that_breaks_an_admins_own_constraint_is_not_called_damaged(target, making):
    target.sql(making)
    with pytest.raises(PlainError, match=r"do not fit `theirs` on the table \w+, which Sayso did not make"):
        target.restore(NEWEST)


def test_a_backup_carries_tables_and_columns_that_this_release_lacks_and_still_restores(source, target, tmp_path):
    source.sql('CREATE TABLE "Their notes" AS SELECT 1 AS "order"; ALTER TABLE tasks ADD colour text')
    with open_backup(source.backup(tmp_path / "backup")) as backup:
        assert (columns_of(backup)["Their notes"], columns_of(backup)["tasks"][-1]) == (["order"], "colour")
    target.restore(tmp_path / "backup")
    assert target.column("SELECT description FROM tasks ORDER BY assignee_id, number") == DESCRIPTIONS


@pytest.mark.parametrize("version", [f"{number:04}" for number in range(1, int(migrate.SCHEMA_VERSION))])
def test_an_older_database_is_backed_up_as_it_is_and_no_command_migrates_it(version, target, tmp_path, monkeypatch):
    target.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with target.begin() as connection:
        migrate.upgrade(connection, version)
    # Stands in for the embedded Postgres, the only one that a command sets up unasked.
    monkeypatch.setattr("sayso_cli.stores.running", lambda *_, **__: nullcontext(SimpleNamespace(database=target.url)))
    assert "older Sayso" in str(CliRunner().invoke(app, ["status"]).exception)
    assert CliRunner().invoke(app, ["backup", str(tmp_path / "backup.zip")]).exit_code == 0
    assert target.column("SELECT version_num FROM alembic_version") == [version]
    with open_backup(tmp_path / "backup.zip") as ours, open_backup(RELEASED / f"backup-{version}.zip") as theirs:
        assert ours.manifest.schema_version == version
        assert columns_of(ours) == columns_of(theirs)
