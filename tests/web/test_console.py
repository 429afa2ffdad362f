"""The console, through the requests that its forms make."""

import html
import re
import uuid

import pytest

from sayso_shared.people.people import PersonDetails, import_people
from sayso_shared.plugin_host.installed.installing import remove
from sayso_web.console.paging import PAGE
from tests.fakes.model_scripts import fails
from tests.installed_plugins import sample
from tests.kit.web import Shown, WebChat
from tests.web.rows import add_unknown_attempt


@pytest.fixture
def plugin(sayso, tmp_path):
    with sayso.engine.begin() as connection:
        sample.accept(connection, sample.archive(tmp_path))
    yield "/admin/plugins/sample"
    with sayso.engine.begin() as connection:
        remove(connection, "sample")


def read(admin, path):
    return Shown(admin.http.get(path).raise_for_status().text).text


def post(admin, path, **fields):
    return admin.http.post(path, data=fields, follow_redirects=True)


def test_only_somebody_who_is_an_admin_now_is_let_in_or_shown_the_way(admin, sayso):
    person = f"/people/{admin.person_id}"
    pages = ["", "/people", person, "/plugins", "/switches", "/audit"]
    forms = ["/people", "/plugins/x", "/switches", f"/attempts/{uuid.uuid4()}"]
    forms += [f"{person}/{verb}" for verb in ("invite", "login", "unlink", "active", "permissions")]

    def statuses(method, paths, **options):
        return {admin.http.request(method, f"/admin{path}", **options).status_code for path in paths}

    assert statuses("GET", pages) == {200}
    assert "/admin" in admin.http.get("/").text
    assert statuses("POST", forms, headers={"Origin": "https://elsewhere.example"}) == {403}
    sayso.sql("UPDATE people SET role = 'operator' WHERE id = %s", admin.person_id)
    assert statuses("GET", pages) | statuses("POST", forms) == {403}
    assert "/admin" not in admin.http.get("/").text
    admin.http.cookies.clear()
    assert statuses("GET", pages) | statuses("POST", forms) == {401}


def test_the_console_shows_who_is_at_the_daily_limit(admin, sayso):
    chat = sayso.person()
    chat.propose()
    assert re.search(r"Today: 250.\s+Each person may use 2,000,000", read(admin, f"/admin/people/{chat.person_id}"))
    sayso.sql("UPDATE token_use SET input_tokens = 10 ^ 8 WHERE person_id = %s", chat.person_id)
    assert re.search(rf"{chat.name}\s+At the limit\s+100M input, 160 output", read(admin, "/admin"))
    assert "They are at the daily limit" in read(admin, f"/admin/people/{chat.person_id}")


def test_an_admin_lets_a_person_in_and_shuts_them_out_and_the_audit_trail_says_who_did(admin, sayso):
    added = post(admin, "/admin/people", name="<i>Ada</i>", role="operator", timezone="asia/tokyo")
    path = added.url.path
    assert "<i>Ada</i>" in Shown(added.text).lines
    ada = WebChat(sayso, int(path.rpartition("/")[2]))
    assert ada.http.post(re.search(r"/login/\w+", post(admin, f"{path}/login").text)[0]).status_code == 303
    assert re.search(r"/start \w{32}<", post(admin, f"{path}/invite").text)
    assert "Revoked" in post(admin, f"{path}/permissions", permission="todo:read:self", granted="no").text
    assert ada.http.get("/admin").status_code == 403
    post(admin, f"{path}/active", active="no")
    assert ada.http.get("/admin").status_code == 401
    assert "is disabled" in post(admin, f"{path}/login").text
    linked = sayso.person()
    assert "Not linked" in post(admin, f"/admin/people/{linked.person_id}/unlink").text
    actions = "person.added login.issued invite.issued permission.revoked person.disabled person.unlinked"
    assert admin.audited() == actions.split()
    assert re.search(r"person.disabled\n<i>Ada</i>\nby\nweb\d+", read(admin, "/admin/audit"))
    for words, found in {"<I>ada": actions.split()[:-1], "Person.Unl": ["person.unlinked"], "%": []}.items():
        lines = Shown(admin.http.get("/admin/audit", params={"search": words}).text).lines
        assert {line for line in lines if line in actions.split()} == set(found)


@pytest.mark.parametrize("verb", ["active", "unlink"])
def test_an_admin_cannot_lock_themselves_out(admin, verb):
    assert "lock you out" in post(admin, f"/admin/people/{admin.person_id}/{verb}", active="no").text
    assert admin.http.get("/admin").status_code == 200


def test_bad_input_is_refused_with_a_reason_and_what_was_typed_is_kept(admin):
    refused = post(admin, "/admin/people", name="Grace", role="admin", timezone="Mars")
    assert (refused.status_code, "A time zone must be" in refused.text, 'value="Grace"' in refused.text) == (
        400,
        True,
        True,
    )
    assert post(admin, "/admin/switches", name="model", paused="maybe").status_code == 400
    for path in ("people/0", f"people/{2**63}", f"people?after={2**63}", "audit?before=-1", "plugins/%00"):
        assert admin.http.get(f"/admin/{path}").status_code in (400, 404)
    assert "Nobody has" in read(admin, "/admin/people?search=%00")
    assert admin.audited() == []


def test_people_are_searched_literally_and_paged_with_nobody_left_out(admin, sayso):
    names = [f"100% paged {number}" for number in range(PAGE + 3)]
    with sayso.engine.begin() as connection:
        import_people(connection, [PersonDetails(name, None, None, None) for name in [*names, "1000 paged"]], "UTC")
    first = admin.http.get("/admin/people", params={"search": "0% PAGED"}).text
    second = admin.http.get(html.unescape(re.search(r'rel="next" href="(.*?)"', first)[1])).text
    assert [line for line in Shown(first + second).lines if "paged" in line] == names
    assert 'rel="next"' not in second
    earlier = re.search(r'rel="next" href="(.*?)"', admin.http.get("/admin/audit").text)[1]
    assert "100% paged 0" in read(admin, earlier)


def test_failures_are_shown_by_their_code_and_nobodys_words_are(admin, chat, sayso):
    chat.add("buy a xylophone")
    chat.say("my xylophone is secret", fails(500))
    sayso.sql("UPDATE outbox SET state = 'dropped', lost_at = now() WHERE chat_id = %s", chat.id)
    overview = read(admin, "/admin")
    failed, dropped = overview.partition("Failed turns")[2].split("Dropped messages")
    assert re.search(rf"{chat.name}\nmodel_\w+\nafter [\d,]+ ms", failed)
    assert f"m{chat.id}_1" in dropped
    assert "xylophone" not in overview + read(admin, "/admin/audit") + read(admin, f"/admin/people/{chat.person_id}")


def test_a_plugin_that_nobody_can_use_is_shown_as_off(admin):
    assert re.findall(r"(\w+)\nOff\n", read(admin, "/admin/plugins")) == ["typefully"]


def test_while_installed_plugins_are_off_the_console_runs_none_of_their_code(admin, plugin):
    assert plugin not in admin.http.get("/admin/plugins").text
    assert "Installed plugins are off" in post(admin, plugin, **{"setting:size": "3"}).text
    assert admin.audited() == []


def test_an_attempt_is_resolved_once_and_a_pause_is_lifted_and_both_are_audited(admin, sayso):
    attempt = add_unknown_attempt(admin)
    assert [post(admin, f"/admin/attempts/{attempt}", happened=it).status_code for it in ("no", "yes")] == [200, 400]
    assert admin.wait_for("it did not go through")
    for paused in ("yes", "no"):
        post(admin, "/admin/switches", name="plugin:todo", paused=paused)
    assert admin.audited() == ["attempt.manually_resolved", "paused", "resumed"]
