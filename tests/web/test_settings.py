"""What the operator's settings change."""

import pytest

from sayso_shared.chat.intake import TOO_FAST
from sayso_shared.errors import PlainError
from sayso_web.browsers import COOKIE
from sayso_web.guards import origin_of
from tests.kit.installation import Installation
from tests.kit.web import WebChat
from tests.web.rows import add_todos


@pytest.fixture(scope="module")
def configured(tmp_path_factory, databases):
    settings = {"web_url": "https://Sayso.test:443", "user_messages_per_minute": 1, "plugins_off": "agenda:web"}
    with Installation(tmp_path_factory.mktemp("configured"), databases.new(), **settings) as sayso:
        yield sayso.start()
        sayso.check()


@pytest.fixture
def web(configured):
    web = WebChat(configured).sign_in()
    web.http.cookies = {COOKIE: web.http.cookies[COOKIE]}  # No longer Secure, since the test speaks plain HTTP.
    return web


def test_behind_https_the_cookie_is_secure_and_only_that_origin_may_change_things(configured):
    web = WebChat(configured)
    link = web.link()
    assert web.http.post(link, headers={"Host": "sayso.test", "Origin": "http://sayso.test"}).status_code == 403
    response = web.http.post(link, headers={"Host": "sayso.test", "Origin": "https://sayso.test"})
    assert "Secure" in response.headers["Set-Cookie"].split("; ")


def test_a_message_over_the_rate_is_refused_also_when_retried(web):
    web.say("/help")
    for _ in range(2):
        response = web.send("/sessions", id="retried")
        assert (response.status_code, response.text) == (429, TOO_FAST)
    assert [message.kind for message in web.messages] == ["mine", "plain"]


def test_with_the_agenda_plugin_off_the_list_stays_and_its_actions_go(web):
    add_todos(web, "Rent", "2031-05-20")
    html = web.page()["todos"]
    assert ("Rent" in html, "data-verb" in html) == (True, False)
    assert web.http.post("/todos/1/complete", data={"id": "1", "revision": 1, "due": "2031-05-20"}).status_code == 403


@pytest.mark.parametrize(
    ("address", "origin"),
    [
        ("http://[::1]:8481", "http://[::1]:8481"),
        ("http://NAS.local:80", "http://nas.local"),
        ("https://bücher.test:8443", "https://xn--bcher-kva.test:8443"),
    ],
)
def test_the_web_address_is_compared_as_a_browser_writes_it(address, origin):
    assert origin_of(address) == origin


def test_a_web_address_with_a_path_stops_the_start():
    with pytest.raises(PlainError, match="SAYSO_WEB_URL"):
        origin_of("https://example.test/sayso")
