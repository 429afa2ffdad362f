import datetime
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from sayso_web.browsers import COOKIE
from tests.kit.web import Shown, WebChat


def is_signed_in(web):
    return {200: True, 401: False}[web.http.get("/").status_code]


def test_fetching_a_link_does_not_use_it_up(sayso):
    web = WebChat(sayso)
    link = web.link()
    assert web.http.head(link).is_success
    assert web.http.get(link).is_success
    assert not is_signed_in(web)
    assert web.http.post(link).headers["Location"] == "/"
    assert is_signed_in(web)


def test_a_link_says_whose_it_is_and_whom_it_would_replace(sayso):
    ada, bob = WebChat(sayso, name="Ada Linked").sign_in(), WebChat(sayso, name="Bob Linked")
    link = bob.link()
    for browser, replaces in ((bob, False), (ada, True)):
        page = Shown(browser.http.get(link).text)
        assert "Sign in as\nBob Linked" in page.text
        assert ("You are signed in as\nAda Linked" in page.text) == replaces


@pytest.mark.parametrize("was_signed_in", [False, True])
def test_a_second_tap_signs_in_the_browser_that_lost_the_first_answer_and_no_other(sayso, was_signed_in):
    web, other = WebChat(sayso), WebChat(sayso)
    link = web.link()
    if was_signed_in:
        web.sign_in()
    for browser in (web, other):
        browser.http.get(link)
    before = httpx.Cookies(web.http.cookies)
    web.http.post(link)
    web.http.cookies = before
    assert not is_signed_in(web)

    assert [other.http.request(method, link).status_code for method in ("GET", "POST")] == [410, 410]
    assert [web.http.request(method, link).status_code for method in ("GET", "POST", "POST")] == [200, 303, 303]
    assert (is_signed_in(web), is_signed_in(other)) == (True, False)
    assert len(sayso.sql("SELECT hash FROM browsers WHERE person_id = %s", web.person_id)) == 1
    web.http.post("/logout")
    assert web.http.post(link).status_code == 410


def test_a_link_signs_in_one_browser_however_many_race(sayso):
    first = WebChat(sayso)
    browsers = [first, *(WebChat(sayso, first.person_id) for _ in range(5))]
    link = first.link()
    with ThreadPoolExecutor(len(browsers)) as pool:
        statuses = pool.map(lambda web: web.http.post(link).status_code, browsers)
    assert sorted(statuses) == [303, 410, 410, 410, 410, 410]
    assert sum(map(is_signed_in, browsers)) == 1


@pytest.mark.parametrize(
    "spoil",
    [
        "UPDATE codes SET expires_at = now() WHERE person_id = %s",
        "UPDATE codes SET created_at = now() + '400 days', expires_at = expires_at + '400 days' WHERE person_id = %s",
        "UPDATE people SET active = false WHERE id = %s",
    ],
)
def test_a_dead_link_explains_how_to_get_another(sayso, spoil):
    web = WebChat(sayso)
    link = web.link()
    sayso.sql(spoil, web.person_id)
    response = web.http.post(link)
    assert response.status_code == 410
    assert "sayso user login" in response.text
    assert not web.http.cookies


@pytest.mark.parametrize("code", ["nonsense", "%00", "%F0%9F%99%82%ED%A0%80", "x" * 4000], ids=lambda code: code[:9])
def test_a_made_up_link_is_a_dead_link(sayso, code):
    assert WebChat(sayso).http.post(f"/login/{code}").status_code == 410


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_dead_link_says_so_in_a_browser_that_is_signed_in(sayso, web, method):
    other = WebChat(sayso)
    link = other.link()
    other.http.post(link)
    response = web.http.request(method, link)
    assert (response.status_code, "is used or has expired" in response.text) == (410, True)
    assert "You are still signed in as" in response.text
    assert is_signed_in(web)


def test_the_cookie_is_hidden_from_scripts_the_database_and_the_log(sayso):
    web = WebChat(sayso)
    link = web.link()
    attributes = set(web.http.post(link).headers["Set-Cookie"].split("; "))
    assert {"HttpOnly", "SameSite=Lax"} <= attributes
    assert "Secure" not in attributes
    [row] = sayso.sql("SELECT * FROM browsers WHERE person_id = %s", web.person_id)
    assert row.expires_at - row.created_at == datetime.timedelta(days=30)
    assert web.http.cookies[COOKIE] not in str(row) + sayso.log
    assert link.removeprefix("/login/") not in sayso.log


def test_signing_out_ends_that_browser_and_its_open_tabs_but_no_other(sayso, web):
    other = WebChat(sayso, web.person_id).sign_in()
    cookie = web.http.cookies[COOKIE]
    with web.updates() as updates:
        next(updates)
        web.http.post("/logout")
        assert list(updates) == []
    assert not web.http.cookies
    web.http.cookies[COOKIE] = cookie
    assert not is_signed_in(web)
    assert is_signed_in(other)


def test_an_expired_cookie_is_signed_out(sayso, web):
    sayso.sql("UPDATE browsers SET expires_at = now() WHERE person_id = %s", web.person_id)
    assert not is_signed_in(web)


def test_a_sign_in_from_a_clock_that_ran_fast_ends_once_it_is_corrected(sayso, web):
    ahead = "created_at = created_at + '400 days', expires_at = expires_at + '400 days'"
    sayso.sql(f"UPDATE browsers SET {ahead} WHERE person_id = %s", web.person_id)
    assert web.http.get("/").status_code == 401
