import datetime
import os
import stat
from contextlib import closing

import pytest

from sayso_cli.data.backups import open_backup
from sayso_cli.upgrading import upgrade_database
from sayso_runtime import retention
from sayso_shared.db import migrate, upgrade_backups
from sayso_shared.db.database import Database
from sayso_shared.errors import PlainError, TemporaryError
from sayso_shared.settings.groups import CoreSettings
from tests.kit.stores import sql


def version_of(url):
    return sql(url, "SELECT version_num FROM alembic_version")[0].version_num


def test_an_embedded_database_is_migrated_only_once_it_is_backed_up(database_url, engine, tmp_path, capsys):
    sql(database_url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with engine.begin() as connection:
        migrate.upgrade(connection, "0002")
    sql(database_url, "INSERT INTO people (name, role, timezone) VALUES ('Ada', 'admin', 'UTC')")
    settings, folder = CoreSettings(home=tmp_path), tmp_path / upgrade_backups.FOLDER

    folder.write_text("in the way")
    with pytest.raises(PlainError, match="not upgraded"):
        upgrade_database(settings, database_url)
    assert version_of(database_url) == "0002"

    folder.unlink()
    folder.mkdir()
    (folder / ".sayso-killed.partial").touch()
    for _ in range(2):
        upgrade_database(settings, database_url)
    [path] = folder.iterdir()
    assert capsys.readouterr().out.count(str(path)) == 1
    assert (version_of(database_url), stat.S_IMODE(path.stat().st_mode)) == (migrate.SCHEMA_VERSION, 0o600)
    with open_backup(path) as backup:
        assert (backup.manifest.schema_version, backup.manifest.contents().people) == ("0002", 1)


def test_a_migration_that_fills_the_disk_says_so_and_is_not_tried_again(database_url, tmp_path):
    fail = "CREATE OR REPLACE FUNCTION fail() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE {}; END'"
    sql(database_url, fail.format("disk_full"))
    sql(database_url, "CREATE EVENT TRIGGER fail ON ddl_command_start WHEN TAG IN ('GRANT') EXECUTE FUNCTION fail()")
    with pytest.raises(PlainError, match="disk is full") as raised:
        upgrade_database(CoreSettings(home=tmp_path), database_url)
    assert not isinstance(raised.value, TemporaryError)

    sql(database_url, fail.format("admin_shutdown"))
    with pytest.raises(TemporaryError):
        upgrade_database(CoreSettings(home=tmp_path), database_url)


def test_a_copy_goes_after_30_days_by_its_name_and_other_files_stay(tmp_path):
    copy = upgrade_backups.new_path(tmp_path, "0002")
    own = copy.with_name(f"{copy.stem}-keep.zip")
    copy.parent.mkdir()
    for path in (copy, own):
        path.touch()
        os.utime(path, (0, 0))
    for days, left in ((29, {copy, own}), (31, {own})):
        upgrade_backups.delete_old(tmp_path, datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=days))
        assert set(copy.parent.iterdir()) == left


def test_retention_deletes_an_old_copy_unless_the_clock_has_leapt(database_url, tmp_path):
    made_at = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=31)
    copy = tmp_path / upgrade_backups.FOLDER / f"schema-0002-{made_at:%Y%m%dT%H%M%SZ}.zip"
    copy.parent.mkdir()
    copy.touch()
    leap = "clock_read_at = now() - interval '30 days'"
    with closing(Database(database_url, "retention")) as db:
        for change, is_kept in ((leap, True), ("clock_leapt_from = NULL", False)):
            sql(database_url, f"UPDATE installation SET {change}")
            retention.delete_old(db, tmp_path)
            assert copy.exists() == is_kept
