"""A page belongs to the person whom it was made for, whoever signs in to its browser afterwards."""

import html
import re

from tests.kit.web import WebChat
from tests.web.rows import add_todos, add_unknown_attempt, paused


def test_no_request_of_an_old_page_acts_as_the_next_person(admin, sayso):
    bob = WebChat(sayso)
    sayso.sql("UPDATE people SET role = 'admin' WHERE id = %s", bob.person_id)
    add_todos(bob, "Bob's own", "2031-05-20")
    add_unknown_attempt(bob)
    pages = ["/", "/admin", "/admin/people", f"/admin/people/{bob.person_id}", "/admin/switches"]
    shown = "".join(admin.http.get(page).text for page in pages)
    forms = set(map(html.unescape, re.findall(r'method="post" action="(.*?)"', shown)))
    assert {"/logout", "/admin/people", "/admin/switches"} < {form.partition("?")[0] for form in forms}
    admin.http.post(bob.link())

    named = f"?visitor={admin.person_id}"
    reads = [path + named for path in ("/", "/chat/updates", "/chat/earlier", "/todos")]
    changes = [path + named for path in ("/chat/messages", "/chat/taps", "/todos/1/complete", "/todos/1/delete")]
    answers = [*map(admin.http.get, reads), *map(admin.http.post, [*changes, *forms])]
    assert {(answer.status_code, "Somebody else" in answer.text) for answer in answers} == {(401, True)}
    assert "own" in admin.http.get("/todos", params={"visitor": bob.person_id}).text


def test_every_tab_shows_a_tick_that_waits_until_it_has_failed(sayso, web):
    add_todos(web, "Rent", "2031-05-20")
    with web.updates() as updates:
        lists = (update["todos"] for update in updates if "todos" in update)
        assert "working on it" not in next(lists)
        with paused(sayso, "execution"):
            web.http.post("/todos/1/complete", data={"id": "1", "revision": 1, "due": "2031-05-20"})
            assert "working on it" in next(lists)
            sayso.sql("UPDATE tasks SET revision = 2 WHERE assignee_id = %s", web.person_id)
        assert "working on it" not in next(lists)


def test_an_open_stream_ends_as_soon_as_somebody_else_signs_in(sayso, web):
    with web.updates(visitor=web.person_id) as updates:
        next(updates)
        web.http.post(WebChat(sayso).link())
        assert list(updates) == []
