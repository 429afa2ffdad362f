"""The key to plugins' secrets stays out of a backup, and comes back at a restore."""

import json
import zipfile

import pytest

from sayso_shared.errors import PlainError
from sayso_shared.plugin_host.installed.secrets import find_key, key_path, unseal
from tests.data.samples import SECRETS, Store


@pytest.fixture
def backup(source, tmp_path):
    source.add_plugin()
    return source.backup(tmp_path / "backup")


@pytest.fixture
def older_backup(source, backup):
    files = members(backup)
    files["manifest.json"] = json.dumps(json.loads(files["manifest.json"]) | {"secret_key": find_key(source.settings)})
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return backup


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_key_stays_out_and_the_command_says_where_it_is(source, backup):
    assert f"is in {key_path(source.settings)}." in source.cli("backup", backup)
    assert find_key(source.settings).encode() not in b"".join(members(backup).values())


def test_secrets_wait_for_their_key_and_a_wrong_one_changes_nothing(source, target, backup, tmp_path):
    assert "secrets of notes are kept, but their key is not in" in target.cli("restore", backup)
    with pytest.raises(PlainError, match="another SAYSO_SECRET_KEY"):
        target.secrets()
    with pytest.raises(PlainError, match="opens none"):
        target.restore(backup, force=True, key="another key")
    assert find_key(target.settings) is None
    target.cli("restore", target.backup(tmp_path / "later"), "--force", "--key", key_path(source.settings))
    assert (target.secrets(), find_key(target.settings)) == (SECRETS, find_key(source.settings))


def test_an_older_backup_opens_with_the_key_that_it_holds_and_the_installation_keeps_its_own(target, older_backup):
    keyed = Store(target.url, target.settings.home, secret_key="k" * 32)
    assert keyed.restore(older_backup).unreadable_secrets == []
    assert (keyed.secrets(), key_path(keyed.settings).exists()) == (SECRETS, False)


def test_an_older_backup_is_not_replaced_while_it_holds_the_only_key(source, older_backup, tmp_path):
    with pytest.raises(PlainError, match="holds the key"):
        Store(source.url, tmp_path / "new home").backup(older_backup)
    assert json.loads(members(source.backup(older_backup))["manifest.json"])["secret_key"] is None


def test_peoples_own_secrets_need_the_key_too_and_follow_it(source, target, tmp_path):
    source.add_plugin()
    source.sql(
        "INSERT INTO plugin_accounts SELECT id, %s, '{}', secrets FROM installed_plugins", source.add_person("Bo")
    )
    source.sql("UPDATE installed_plugins SET secrets = NULL")
    backup, keyed = source.backup(tmp_path / "backup"), Store(target.url, target.settings.home, secret_key="k" * 32)
    assert keyed.restore(backup, force=True).unreadable_secrets == ["notes"]
    assert keyed.restore(backup, force=True, key=find_key(source.settings)).unreadable_secrets == []
    assert [unseal("k" * 32, row.secrets) for row in keyed.sql("SELECT secrets FROM plugin_accounts")] == [SECRETS]
