"""An admin is told which plugins need a model, and only when there is none."""

import json

from sayso_cli.doctor.plugins import check_model_need
from sayso_shared.settings.groups import CoreSettings
from tests.installed_plugins import sample
from tests.kit.web import WebChat


def console_of(sayso):
    admin = WebChat(sayso).sign_in()
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", admin.person_id)
    return admin.http.get("/admin/plugins").text


def test_without_a_model_the_actions_that_have_no_command_are_named(run, monkeypatch, databases, tmp_path):
    monkeypatch.setenv("SAYSO_DATABASE_URL", databases.new())
    for name in ("SAYSO_MODEL_API_KEY", "SAYSO_MODEL_URL"):
        monkeypatch.delenv(name)
    assert list(check_model_need(CoreSettings())) == []  # The one built-in plugin that needs a model is off.
    path = sample.built(tmp_path, command="greet")
    token = json.loads(run("plugin", "review", path, "--json"))["token"]
    assert "these need one: sample (propose_note). Set" in run("plugin", "install", path, "--token", token)
    assert "sample (propose_note)" in run("plugin", "list")
    [finding] = check_model_need(CoreSettings())
    assert ("need one: sample (propose_note)." in finding.text, finding.is_fault) == (True, False)
    monkeypatch.setenv("SAYSO_MODEL_API_KEY", "key")
    assert "model" not in run("plugin", "list")


def test_a_running_sayso_decides_whether_there_is_a_model(run, monkeypatch, sayso, keyless_sayso):
    assert [console_of(each).count("Needs a model") for each in (sayso, keyless_sayso)] == [0, 1]
    assert "need one: typefully" in keyless_sayso.cli("plugin", "list")
    for name in ("SAYSO_MODEL_API_KEY", "SAYSO_MODEL_URL"):
        monkeypatch.delenv(name)
    assert "model" not in run("plugin", "list")
