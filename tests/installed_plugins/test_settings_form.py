"""The console's form for an installed plugin's settings."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso_shared.plugin_host.installed.secrets import read_secrets
from tests.installed_plugins import sample
from tests.installed_plugins.conftest import plugin_settings
from tests.kit.waiting import until
from tests.kit.web import WebChat

VALIDATED = """int = 1

    @pydantic.field_validator("greeting")
    @classmethod
    def polite(cls, value):
        if value == "Oi":
            raise ValueError("That is <b>rude</b>.")
        if value.startswith("/"):  # It names a file, whose removal the validator waits for.
            import os, time
            open(value, "w").close()
            while os.path.exists(value):
                time.sleep(0.01)
        return value
"""


@pytest.fixture
def admin(sayso):
    admin = WebChat(sayso).sign_in()
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", admin.person_id)
    return admin


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return sample.archive(tmp_path_factory.mktemp("form"), size=VALIDATED)


@pytest.fixture
def plugin(sayso, archive):
    with sayso.engine.begin() as connection:
        sample.accept(connection, archive)
    return "/admin/plugins/sample"


def post(admin, path, **fields):
    return admin.http.post(path, data=fields, follow_redirects=True)


def hidden_fields(page):
    found = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', page.text)
    return {name: html.unescape(value) for name, value in found}


def secrets_of(sayso):
    with sayso.engine.begin() as connection:
        return read_secrets(connection, plugin_settings(sayso), "sample")


def test_settings_are_saved_from_the_form_and_a_secret_is_never_shown(admin, plugin, sayso):
    def save(**typed):
        answer = post(admin, plugin, **{f"setting:{name}": text for name, text in typed.items()})
        assert "hunter2" not in answer.text
        return answer

    def stored():
        values = sayso.sql("SELECT settings FROM installed_plugins")[0].settings | secrets_of(sayso)
        return [values.get(name) for name in ("token", "size", "notes", "greeting")]

    assert save(token="hunter2", size="3", notes="false", greeting="7", since="").status_code == 200
    assert stored() == ["hunter2", 3, False, "7"]
    refused = save(token="hunter2", size="many")
    assert "The setting size must" in refused.text
    assert 'value="many"' in refused.text
    assert "another address" in save(token="", url="https://elsewhere.example").text
    save(token="", greeting="")
    assert stored() == ["hunter2", 3, False, "Hello"]
    post(admin, plugin, remove="token")
    assert stored() == [None, 3, False, "Hello"]
    assert admin.audited() == ["plugin.configured"] * 3


def test_saving_an_old_form_keeps_what_somebody_else_changed_meanwhile(admin, plugin, sayso):
    form = dict(re.findall(r'<input [^>]*name="(.*?)" value="(.*?)"', admin.http.get(plugin).text))
    post(admin, plugin, **{"setting:greeting": "Theirs"})
    post(admin, plugin, **{name: html.unescape(value) for name, value in form.items()} | {"setting:size": "3"})
    [(stored,)] = sayso.sql("SELECT settings FROM installed_plugins")
    assert (form["setting:greeting"], stored["greeting"], stored["size"]) == ("Hello", "Theirs", 3)


def test_saving_the_same_form_twice_changes_the_settings_once(admin, plugin):
    id = re.search(r'name="id" value="(.*?)"', admin.http.get(plugin).text)[1]
    for _ in range(2):
        assert "Saved." in post(admin, plugin, id=id, **{"setting:token": "hunter2", "setting:greeting": "Hi"}).text
    assert admin.audited() == ["plugin.configured"]


def test_a_typed_secret_outlasts_refusals_unseen_and_is_saved_trimmed(admin, plugin, sayso):
    first = post(admin, plugin, **{"setting:token": " hunter2\u00a0\t", "setting:greeting": "Oi"})
    assert "refuses the setting greeting: That is &lt;b&gt;rude" in first.text
    second = post(admin, plugin, **hidden_fields(first), **{"setting:token": "", "setting:size": "many"})
    assert [(page.status_code, "hunter2" in page.text) for page in (first, second)] == [(400, False)] * 2
    assert (secrets_of(sayso), admin.audited()) == ({}, [])
    assert "Saved." in post(admin, plugin, **hidden_fields(second), **{"setting:token": ""}).text
    assert secrets_of(sayso) == {"token": "hunter2"}


def test_an_unsaved_secret_can_be_replaced_or_dropped_and_opens_in_no_other_browser(admin, plugin, sayso):
    form = hidden_fields(post(admin, plugin, **{"setting:token": "hunter2", "setting:size": "many"}))
    assert "Saved." in post(admin, plugin, **form, remove="token").text
    assert secrets_of(sayso) == {}
    post(admin, plugin, **form, **{"setting:token": "another"})
    assert "type the secrets once more" in post(admin, plugin, unsaved="ü").text
    assert "type the secrets once more" in post(admin.sign_in(), plugin, **form).text
    assert secrets_of(sayso) == {"token": "another"}


def test_no_transaction_or_lock_is_held_while_the_validators_run(admin, plugin, sayso, tmp_path):
    gate = tmp_path / "gate"
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(post, admin, plugin, **{"setting:greeting": str(gate)})
        until(gate.exists)
        held = sayso.sql(
            "SELECT query FROM pg_stat_activity WHERE datname = current_database()"
            " AND application_name = 'sayso_web' AND query LIKE '%archive%' AND state <> 'idle'"
        )
        meanwhile = admin.http.get(plugin)  # It takes the plugin's lock.
        gate.unlink()
    assert (held, meanwhile.status_code, "Saved." in saving.result().text) == ([], 200, True)


def test_the_command_line_trims_a_secret_too(plugin, run, sayso):
    run("plugin", "configure", "sample", "--secret", "token", stdin="  hunter2 \r\n")
    assert "must not be empty" in run("plugin", "configure", "sample", "--secret", "token", stdin=" \n", fails=True)
    assert secrets_of(sayso) == {"token": "hunter2"}
