"""An admin finds attempts, on their own page and in the audit trail, and resolves them."""

import datetime
import html
import re

import pytest

from sayso_shared.admin.activity import count_outcomes
from sayso_shared.admin.attempt_search import read_words
from sayso_web.console.paging import PAGE
from tests.kit.web import Shown
from tests.web.rows import add_unknown_attempt


def references(admin, page, **query):
    text = Shown(admin.http.get(f"/admin/{page}", params=query).raise_for_status().text).text
    return set(re.findall(r"(?i)reference\n([0-9a-f]{16})", text))


@pytest.mark.parametrize(
    ("pasted", "words"),
    [
        ("Ref: 9F3A61.", ["9f3a61"]),
        ("ref#9f3a 61c2", ["9f3a", "61c2"]),
        ("“reference 9f3a61…”", ["9f3a61"]),
        ("I can't tell. Reference: 9F3A61C2D4E5F607 - what now?", ["9f3a61c2d4e5f607"]),
        ("Refael todo.propose_create", ["refael", "todo.propose_create"]),
        ("", []),
    ],
)
def test_a_search_is_read_as_people_paste_it(pasted, words):
    assert read_words(pasted) == words


def test_an_attempt_is_found_with_its_action_after_its_proposal_is_deleted(admin, chat, sayso):
    chat.add("buy a xylophone")
    [attempt] = chat.rows("attempts")
    reference = attempt.id.hex[-16:]
    assert "xylophone" not in admin.http.get("/admin/attempts").text
    sayso.sql("DELETE FROM proposals WHERE chat_id = %s", chat.id)
    for page in ("attempts", "audit"):
        for search in (f"ref {reference[3:12].upper()}", str(attempt.id), "todo", "todo.propose_create", chat.name):
            assert reference in references(admin, page, search=search), (page, search)
        for search in ("xylophone", f"{reference[:9]} typefully", "%", "\0"):
            assert references(admin, page, search=search) == set(), (page, search)
        assert "todo.propose_create" in admin.http.get(f"/admin/{page}", params={"search": reference}).text
    assert references(admin, "attempts", search=reference, state="failed_safe") == set()


@pytest.mark.parametrize("query", [{"state": "lost"}, {"before": "7"}, {"search": "word " * 21}])
def test_a_bad_query_is_refused(admin, query):
    assert admin.http.get("/admin/attempts", params=query).status_code == 400


def test_the_audit_trail_is_searched_by_the_values_of_its_details(admin, sayso):
    sayso.sql("""INSERT INTO audit (action, details) VALUES ('resumed', '{"switch": "execution"}')""")
    assert "resumed" in Shown(admin.http.get("/admin/audit?search=Execution").text).lines
    assert "resumed" not in Shown(admin.http.get("/admin/audit?search=switch").text).lines


def test_unknown_outcomes_are_paged_and_one_on_a_later_page_is_resolved_there(admin, sayso):
    ids = {add_unknown_attempt(admin).hex[-16:] for _ in range(PAGE + 2)}
    sayso.sql("UPDATE attempts SET created_at = now() - interval '1 day' WHERE chat_id = %s", admin.id)
    [(name,)] = sayso.sql("SELECT name FROM people WHERE id = %s", admin.person_id)
    first = admin.http.get("/admin/attempts", params={"state": "outcome_unknown", "search": name}).text
    second = admin.http.get(html.unescape(re.search(r'rel="next" href="(.*?)"', first)[1])).text
    assert sorted(line for line in Shown(first + second).lines if line in ids) == sorted(ids)

    resolve = html.unescape(re.search(r'action="(/admin/attempts/.*?)"', second)[1])
    after = admin.http.post(resolve, data={"happened": "yes"}, follow_redirects=True)
    assert (after.url.path, len(ids & set(Shown(after.text).lines))) == ("/admin/attempts", 1)
    assert "Approved at" in admin.wait_for("it went through").text
    sayso.sql("DELETE FROM attempts WHERE chat_id = %s", admin.id)


def test_a_resolved_attempt_is_counted_once(admin, sayso):
    def counted():
        with sayso.engine.begin() as connection:
            hours = count_outcomes(connection, datetime.timedelta(days=1)).values()
        return [sum(hour[state] for hour in hours) for state in ("outcome_unknown", "manually_resolved")]

    unknown, resolved = counted()
    id = add_unknown_attempt(admin)
    sayso.sql("INSERT INTO audit (action, details) VALUES ('attempt.outcome_unknown', %s)", f'{{"attempt_id": "{id}"}}')
    assert counted() == [unknown + 1, resolved]
    admin.http.post(f"/admin/attempts/{id}", data={"happened": "no"})
    assert counted() == [unknown, resolved + 1]
