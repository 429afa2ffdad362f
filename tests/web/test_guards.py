import re
import shutil

import httpx
import pytest

from sayso_web.assets import FOLDER, KEEP_SECONDS, assets_path
from sayso_web.guards import LARGEST_BODY
from tests.kit.web import Shown, WebChat
from tests.web.rows import add_sent, add_todos

READS = ["/", "/chat/updates", "/chat/earlier?before=1-1"]
CHANGES = ["/chat/messages", "/chat/taps"]
FORM = {"id": "1", "text": "/help", "data": "0" * 34}
CHROME_ACCEPTS = "text/html,application/xml;q=0.9,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"
MARKUP = """"'></p><img src=x onerror=alert(1)><b>{{ 7*7 }}&amp;"""


def statuses(web, **options):
    reads = [web.http.head(path, **options) for path in READS]
    return {response.status_code for response in reads + [web.http.post(p, data=FORM, **options) for p in CHANGES]}


def test_nothing_is_served_without_signing_in(sayso):
    web = WebChat(sayso)
    assert statuses(web) == {401}
    assert statuses(web.sign_in()) == {200, 204}


def test_a_disabled_person_is_out_at_once_even_in_an_open_tab(sayso, web):
    with web.updates() as updates:
        next(updates)
        sayso.sql("UPDATE people SET active = false WHERE id = %s", web.person_id)
        add_sent(web, text="Too late")
        assert list(updates) == []
    assert statuses(web) == {401}


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "localhost:1@other.test", "127.0.0.1.test:80"])
def test_no_page_answers_under_another_name(web, host):
    headers = {"Host": host, "Origin": f"http://{host}"}
    assert statuses(web, headers=headers) == {400}
    paths = web.link(), f"{assets_path()}/chat.js"
    assert {web.http.get(path, headers=headers).status_code for path in paths} == {400}


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "[::1]:8481"])
def test_every_loopback_name_works(web, host):
    assert statuses(web, headers={"Host": host, "Origin": f"http://{host.lower()}"}) == {200, 204}


@pytest.mark.parametrize("origin", [None, "null", "https://other.test", "http://127.0.0.1:1"])
def test_no_change_is_taken_from_another_origin(sayso, web, origin):
    link = web.link()
    for path in [*CHANGES, "/logout", link]:
        request = web.http.build_request("POST", path, data=FORM)
        del request.headers["Origin"]
        request.headers.update({"Origin": origin} if origin else {})
        assert web.http.send(request).status_code == 403
    assert web.messages == []
    assert WebChat(sayso).http.post(link).status_code == 303


@pytest.mark.parametrize(
    ("path", "host", "status", "words"),
    [
        ("/nowhere", "localhost", 404, "no page"),
        ("/logout", "localhost", 405, "no page"),
        ("/admin", "localhost", 403, "for admins"),
        ("/", "other.test", 400, "SAYSO_WEB_URL"),
    ],
)
def test_a_failure_is_a_page_for_a_person_and_plain_text_for_a_script(web, path, host, status, words):
    page, plain = (web.http.get(path, headers={"Host": host, "Accept": it}) for it in (CHROME_ACCEPTS, "*/*"))
    assert (page.status_code, plain.status_code) == (status, status)
    assert (words in page.text, "Go to the chat" in page.text) == (True, True)
    assert [it.headers["Content-Type"].partition(";")[0] for it in (page, plain)] == ["text/html", "text/plain"]


def test_a_body_over_the_limit_is_refused(web):
    assert web.send("/help", padding="x" * LARGEST_BODY).status_code == 413
    assert web.messages == []


def test_pages_allow_and_use_only_our_own_files(sayso, web):
    stranger = WebChat(sayso)
    for page in (web.http.get("/"), stranger.http.get("/"), stranger.http.get(web.link())):
        policy = dict(rule.split(" ", 1) for rule in page.headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}
        assert page.headers["Cache-Control"] == "no-store"
        for address in set(re.findall(r'(?:src|href)="([^"#]+)', page.text)):
            assert httpx.URL(address).is_relative_url
            assert web.http.get(address).is_success


def test_a_browser_keeps_the_scripts_until_one_of_them_changes(web, tmp_path):
    script = f"{assets_path()}/chat.js"
    assert script in web.http.get("/").text
    assert web.http.get(script).headers["Cache-Control"] == f"public, max-age={KEEP_SECONDS}"
    copy = shutil.copytree(FOLDER, tmp_path / "static")
    assert assets_path(copy) == assets_path()
    (copy / "composer.js").write_text("// The next release's.")
    assert assets_path(copy) != assets_path()


def test_markup_stays_text_wherever_it_is_shown(sayso):
    web = WebChat(sayso, name="ada").sign_in()
    sayso.sql("UPDATE people SET name = %s WHERE id = %s", MARKUP, web.person_id)
    web.say(f"/unknown {MARKUP}")
    web.say(MARKUP)
    everywhere = dict.fromkeys(["title", "text", "quote", "note"], MARKUP)
    buttons = [{"label": MARKUP, "data": MARKUP}]
    add_sent(web, **everywhere, fields=[(MARKUP, MARKUP)], buttons=buttons, kind="preview")
    add_todos(web, MARKUP, "2031-05-20")

    command, message = (each for each in web.messages if each.kind == "mine")
    card, todos, page = web.messages[-1], Shown(web.page()["todos"]), Shown(web.http.get("/").text)
    assert card.lines.count(MARKUP) == 6
    assert card.buttons == {MARKUP: MARKUP}
    for shown in (command, message, card, todos, page):
        assert MARKUP in shown.text
        assert "b" not in shown.tags


def test_another_person_neither_sees_nor_approves_a_preview(sayso, web):
    preview = web.propose()
    other = WebChat(sayso).sign_in()
    assert other.tap(preview, "Approve") == "This button is no longer available."
    assert other.messages == other.todos() == web.todos() == []
    assert web.tap(preview, "Approve") == "Approved"
    assert "call jane" not in other.page()["todos"].lower()
