"""Lists, notes and marks in the todo list, its quick add, and acting on several todos at once."""

import html
import random
import re
import uuid

import pytest

from sayso_web.todos.links import split_links
from sayso_web.todos.panel import MOST_SHOWN
from tests.kit.web import Shown
from tests.web.rows import add_reminder, add_sent, add_todos, paused
from tests.web.test_repeated_forms import thrice
from tests.web.test_todos import DAY, numbers, search, states


def add(web, description, **fields):
    response = web.http.post("/todos/add", data={"id": uuid.uuid4().hex, "description": description} | fields)
    web.settle()
    return response


def click(web, verb, page=None, **fields):
    """Acts on every todo of the page, as that shows it."""
    rows = re.findall(r'data-number="(\d+)" data-revision="(\d+)" data-due="(.*?)"', page or search(web))
    chosen, revision, due = map(",".join, zip(*rows, strict=True))
    fields |= {"id": uuid.uuid4().hex, "revision": revision, "due": due}
    response = web.http.post(f"/todos/{chosen}/{verb}", data=fields)
    web.settle()
    return response


def stored(web):
    return web.sayso.sql(
        """
        SELECT description, date::text, name, note, important FROM tasks LEFT JOIN lists ON lists.id = list_id
        WHERE assignee_id = %s ORDER BY number
        """,
        web.person_id,
    )


def undo(web):
    web.tap(web.messages[-1], "Undo")


def counts(web):
    return {each["name"]: each["open_count"] for each in web.page()["controls"]["lists"]}


def test_a_quick_add_stores_the_words_as_typed_once_and_can_be_undone(web):
    fields = {"id": "1", "description": "milk tomorrow at 9", "list": "Shopping"}
    answers = thrice(lambda: web.http.post("/todos/add", data=fields).raise_for_status().json()["verdict"])
    web.settle()
    assert answers.count("approved") == 1
    add(web, "Rent", date=DAY)
    assert stored(web) == [("milk tomorrow at 9", None, "Shopping", None, False), ("Rent", DAY, None, None, False)]
    assert (counts(web), numbers(search(web, list="Shopping"))) == ({"Shopping": 1}, [1])
    undo(web)
    assert numbers(web.page()["todos"]) == [1]


@pytest.mark.parametrize("fields", [{"date": "2020-01-01"}, {"date": "soon"}, {"list": "x" * 61}])
def test_a_quick_add_that_cannot_be_stored_says_why_and_leaves_no_trace(web, fields):
    refusal = add(web, "Rent", **fields)
    assert (refusal.status_code, bool(refusal.text), stored(web), web.messages) == (400, True, [], [])


def test_a_list_is_taken_by_its_exact_name(web):
    for name in ("Shopping", "Groceries", "none"):
        add(web, "Milk", list=name)
    click(web, "change", search(web, words="#1"), list="none")
    assert counts(web) == {"Groceries": 1, "none": 2, "Shopping": 0}


def test_saving_the_form_is_the_approval_and_emptied_fields_come_off(web):
    add_todos(web, "Rent", DAY)
    assert click(web, "change", date="", list="Home", note="a\r\nb", important="yes").json()["verdict"] == "approved"
    assert stored(web) == [("Rent", None, "Home", "a\nb", True)]
    assert {"No date", "Home", "a\nb"} <= set(Shown(web.page()["todos"]).lines)
    assert 'aria-label="Important"' in search(web, group="No date")
    click(web, "change", list="", note="", important="no")
    assert stored(web) == [("Rent", None, None, None, False)]
    undo(web)
    assert stored(web) == [("Rent", None, "Home", "a\nb", True)]


def test_several_are_ticked_or_moved_in_one_attempt_that_can_be_undone(sayso, web):
    add_todos(web, "Rent", "2020-01-01", 2)
    add_todos(web, "Piano", None)
    before = stored(web)
    click(web, "change", date=DAY)
    assert [todo.date for todo in stored(web)] == [DAY] * 3
    assert len(sayso.sql("SELECT id FROM attempts WHERE chat_id = %s", web.id)) == 1
    undo(web)
    assert stored(web) == before
    click(web, "complete")
    assert {todo.status for todo in states(web)} == {"done"}
    undo(web)
    assert {todo.status for todo in states(web)} == {"todo"}


def test_if_one_of_several_has_changed_since_it_was_shown_none_is_touched(sayso, web):
    add_todos(web, "Rent", DAY, 3)
    page = search(web)
    sayso.sql("UPDATE tasks SET revision = 2 WHERE assignee_id = %s AND number = 2", web.person_id)
    assert click(web, "complete", page).status_code == 409
    assert states(web) == [("todo", 1), ("todo", 2), ("todo", 1)]


def test_each_of_several_is_shown_as_approved_while_it_waits(sayso, web):
    add_todos(web, "Rent", DAY, 3)
    with paused(sayso, "execution"):
        web.http.post("/todos/1,3/complete", data={"id": "1", "revision": "1,1", "due": f"{DAY},{DAY}"})
        assert search(web).count("working on it") == 2
    web.settle()


@pytest.mark.parametrize(("repeat", "change"), [("FREQ=DAILY", {"date": "2031-06-01"}), (None, {"date": ""})])
def test_a_move_that_would_do_more_than_its_control_shows_gets_a_preview(web, repeat, change):
    add_reminder(web, "Bins", DAY, "19:00", repeat)
    assert click(web, "change", **change).json()["verdict"] == "asked"
    assert (web.messages[-1].kind, states(web)) == ("preview", [("todo", 1)])


def test_done_on_one_of_several_times_a_day_counts_only_for_the_time_that_was_shown(sayso, web):
    add_reminder(web, "Pills", DAY, "08:00", "FREQ=DAILY")
    sayso.sql("UPDATE tasks SET later_times = '{20:00}' WHERE assignee_id = %s", web.person_id)
    morning = search(web)
    assert "Tue 20 May 2031, 08:00\nevery day, at 08:00 and 20:00" in Shown(morning).text
    assert [click(web, "complete", morning).status_code for _ in range(2)] == [200, 409]
    assert "Tue 20 May 2031, 20:00" in search(web)


def test_a_repeat_with_no_time_is_listed_on_the_day_that_is_due(web):
    add_reminder(web, "Rent", "2031-05-01", None, "FREQ=MONTHLY")
    click(web, "complete")
    assert "Rent\n#1\nSun 1 Jun 2031\nevery month" in Shown(web.page()["todos"]).text


def test_only_what_a_person_may_use_is_offered(sayso, web):
    add(web, "Milk", list="Shopping")
    everything = {"read", "add", "change", "lists", "times"}
    assert set(web.page()["controls"]["allowed"]) == everything
    for permission, lost in {"todo:update:self": {"change"}, "todo:create:self": {"add"}}.items():
        sayso.sql("UPDATE people SET revoked = %s WHERE id = %s", [permission], web.person_id)
        assert set(web.page()["controls"]["allowed"]) == everything - lost
    assert add(web, "Eggs").status_code == 403
    sayso.sql("UPDATE people SET revoked = '{reminder:create:self}' WHERE id = %s", web.person_id)
    assert set(web.page()["controls"]["allowed"]) == everything - {"times"}
    click(web, "change", date=DAY, time="09:00")
    assert states(web) == [("todo", 1)]
    sayso.sql("UPDATE people SET revoked = '{todo:read:self}' WHERE id = %s", web.person_id)
    assert (web.page()["controls"]["allowed"], counts(web)) == ([], {})


def test_a_tab_hears_of_a_change_that_the_overview_leaves_out(web):
    add_todos(web, "Rent", None, MOST_SHOWN + 1)
    with web.updates() as updates:
        next(updates)
        with web.sayso.engine.begin() as connection:
            renaming = "UPDATE tasks SET description = 'Gas' WHERE assignee_id = %s AND number = %s"
            connection.exec_driver_sql(renaming, (web.person_id, MOST_SHOWN + 1))
        assert next(updates) == {"todos_changed": True}


def test_a_note_is_searched_and_only_its_web_addresses_are_links(sayso, web):
    add_todos(web, "Rent", DAY)
    note = '<b>See</b> [this](https://a.example/x_(y)?a=1&b=2).\njavascript:alert(1) http://b.example/"onclick="x'
    sayso.sql("UPDATE tasks SET note = %s WHERE assignee_id = %s", note, web.person_id)
    page = search(web, words="alert")
    links = [html.unescape(link) for link in re.findall(r'<a href="(.*?)" target="_blank" rel="noreferrer">', page)]
    assert links == ["https://a.example/x_(y)?a=1&b=2", "http://b.example/"]
    assert (page.count("<a "), "b" in Shown(page).tags) == (2, False)


def test_splitting_off_links_loses_no_text():
    chance, pieces = random.Random(1), ["http://", "HTTPS://", "javascript:", *'ab ()[]<>".,\n']
    for _ in range(500):
        parts = split_links(text := "".join(chance.choices(pieces, k=12)))
        assert "".join(part for part, _ in parts) == text
        assert all(re.fullmatch(r'(?i)https?://[^\s<>"]+', part) for part, is_link in parts if is_link)


def test_a_numbered_line_is_an_item_and_a_later_part_continues_its_card(web):
    add_sent(web, title="Todos", fields=[("List", "Shopping"), ("1", "Milk\nFriday")], kind="preview")
    add_sent(web, fields=[("#2", "<i>Eggs</i>")], kind="preview")
    first, second = web.messages
    assert (first.html.count('<dd class="item">'), "data-continues" in first.html) == (1, False)
    assert ("data-continues" in second.html, "<i>Eggs</i>" in second.lines) == (True, True)
