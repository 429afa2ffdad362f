"""Which files a backup or an export may replace."""

import shutil

import pytest

from sayso_shared.errors import PlainError
from tests.data.samples import RELEASED

OLD_BACKUP, OLD_EXPORT = RELEASED / "backup-0002.zip", RELEASED / "export-1.jsonl"


def assert_refused(write, path, reason):
    before = path.read_bytes()
    with pytest.raises(PlainError, match=f"{reason}.*--force"):
        write(path)
    assert path.read_bytes() == before


def test_another_installations_file_is_kept_until_its_backup_is_restored(source, target, tmp_path):
    backup, export = source.backup(tmp_path / "backup"), source.export(tmp_path / "export")
    target.fill()
    assert_refused(target.backup, backup, "another installation's backup")
    assert_refused(target.export, export, "another installation's export")
    target.restore(backup, force=True)
    target.add_task(1, "one more")
    assert "Tasks: 4" in target.cli("backup", backup)
    assert "Tasks: 4" in target.cli("export", export)


def test_a_file_that_names_no_installation_is_judged_by_its_size(target, tmp_path):
    write, path = target.export, shutil.copy(OLD_EXPORT, tmp_path / "nightly")
    admin = target.add_person("Admin")
    target.add_task(admin, "first")
    assert_refused(write, path, r"over twice as many tasks .*there: 3, here: 1")
    target.add_task(admin, "second")
    assert write(path).read_bytes() != OLD_EXPORT.read_bytes()

    target.sql("DELETE FROM tasks")
    assert_refused(write, path, "over twice as many tasks")
    assert "Tasks: 0" in target.cli("export", path, "--force")
    for name in ("Bo", "Cy"):
        target.add_person(name)
    write(path)
    target.sql("TRUNCATE people CASCADE")
    assert_refused(write, path, "over twice as many people")


def test_a_file_of_another_kind_is_kept_and_an_empty_one_is_not(source, tmp_path):
    path = tmp_path / "file"
    for write, own, other in ((source.backup, OLD_BACKUP, OLD_EXPORT), (source.export, OLD_EXPORT, OLD_BACKUP)):
        for content in (b"SAYSO_HOME=/srv\n", other.read_bytes(), own.read_bytes()[:-30]):
            path.write_bytes(content)
            assert_refused(write, path, "that this Sayso can read")
        path.write_bytes(b"")
        assert write(path).stat().st_size


def test_an_older_backup_is_replaced_only_by_the_installation_that_it_became(source, target, tmp_path):
    path = shutil.copy(OLD_BACKUP, tmp_path / "nightly")
    assert_refused(source.backup, path, "another installation's backup")
    target.restore(path)
    assert target.backup(path).read_bytes() != OLD_BACKUP.read_bytes()


def test_an_older_backup_gives_the_same_identity_each_time_it_is_upgraded(target, tmp_path):
    target.restore(OLD_BACKUP)
    nightly = target.backup(tmp_path / "nightly")
    target.restore(OLD_BACKUP, force=True)
    assert "Tasks: 3" in target.cli("backup", nightly)
