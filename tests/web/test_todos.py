"""The todo list's search and actions."""

import re
import uuid

import pytest

from sayso_shared.chat.messages import Button
from sayso_web.todos.panel import PAGE
from tests.kit.web import Shown, WebChat
from tests.web.rows import add_reminder, add_sent, add_todos, ring

DAY = "2031-05-20"


def act(web, verb, number=1, **fields):
    fields = {"id": uuid.uuid4().hex, "revision": 1, "due": DAY} | fields
    response = web.http.post(f"/todos/{number}/{verb}", data=fields)
    web.settle()
    return response


def search(web, **query):
    return web.http.get("/todos", params=query).raise_for_status().json()["todos"]


def numbers(html):
    return [int(number) for number in re.findall(r'data-number="(\d+)"', html)]


def verbs(html):
    return re.findall(r'data-verb="(\w+)"', html)


def states(web):
    return web.sayso.sql("SELECT status, revision FROM tasks WHERE assignee_id = %s ORDER BY number", web.person_id)


def test_a_repeat_is_listed_once_on_its_next_day_with_its_number_time_and_rule(web):
    add_reminder(web, "Bins", "2020-01-07", "19:00", "FREQ=WEEKLY", rings_on=DAY)
    add_reminder(web, "Call", DAY, "08:00")
    add_todos(web, "<b>Plain</b>", "2031-05-19")
    for html in (web.page()["todos"], search(web)):
        assert numbers(html) == [3, 2, 1]
        assert "Overdue" not in html
        text = Shown(html).text
        assert "<b>Plain</b>\n#3" in text
        assert "Call\n#2\nTue 20 May 2031, 10:00" in text
        assert "Bins\n#1\nTue 20 May 2031, 19:00\nevery Tuesday" in text


def test_done_is_one_approved_attempt_whose_result_can_be_undone(sayso, web):
    add_todos(web, "Rent", DAY)
    assert act(web, "complete").json() == {"verdict": "approved", "toast": "Approved"}
    assert states(web) == [("done", 2)]
    assert sayso.sql("SELECT state FROM attempts WHERE chat_id = %s", web.id) == [("succeeded",)]
    assert act(web, "complete").status_code == 409
    web.tap(web.wait_for("Todo completed"), "Undo")
    assert states(web) == [("todo", 3)]


def test_done_on_a_repeat_moves_it_to_its_next_day(web):
    add_reminder(web, "Bins", "2020-01-07", "19:00", "FREQ=WEEKLY", rings_on=DAY)
    act(web, "complete")
    assert 'data-due="2031-05-27"' in web.page()["todos"]


def test_a_finished_todo_is_found_under_done_and_can_be_reopened(web):
    add_todos(web, "Rent", DAY, status="done")
    assert (verbs(search(web, status="done")), verbs(search(web))) == (["reopen", "delete"], [])
    act(web, "reopen")
    assert states(web) == [("todo", 2)]
    assert act(web, "reopen", revision=2).text == "#1 is already open."


@pytest.mark.parametrize("other", [{"revision": 2}, {"due": "2031-05-21"}, {"number": 2}])
def test_a_click_on_anything_but_the_todo_as_it_stands_does_nothing(sayso, web, other):
    add_todos(web, "Rent", DAY)
    add_todos(WebChat(sayso), "Somebody else's", DAY, 2)
    refusal = act(web, **{"verb": "complete"} | other)
    assert (refusal.status_code, "has changed" in refusal.text) == (409, True)
    assert sayso.sql("SELECT id FROM proposals WHERE chat_id = %s", web.id) == []


def test_a_deletion_waits_for_its_preview_to_be_approved(web):
    add_todos(web, "Rent", DAY)
    for _ in range(2):
        assert act(web, "delete", id="retried").json()["verdict"] == "asked"
    [preview] = web.messages
    assert (preview.kind, web.todos()) == ("preview", [("Rent", DAY)])
    web.tap(preview, "Approve")
    assert web.todos() == []


@pytest.mark.parametrize("fields", [{}, {"description": "x" * 501}, {"description": " "}, {"note": "x" * 4001}])
def test_an_empty_or_oversized_change_is_refused(web, fields):
    add_todos(web, "Rent", DAY)
    assert (act(web, "change", **fields).status_code, web.messages) == (400, [])


@pytest.mark.parametrize(("permission", "listed"), [("todo:update:self", [1]), ("todo:read:self", [])])
def test_without_a_permission_there_are_no_actions(sayso, web, permission, listed):
    add_todos(web, "Rent", DAY)
    assert verbs(web.page()["todos"]) == ["complete", "change", "delete"]
    sayso.sql("UPDATE people SET revoked = %s WHERE id = %s", [permission], web.person_id)
    for html in (web.page()["todos"], search(web, words="#1")):
        assert (numbers(html), verbs(html)) == (listed, [])
    assert {act(web, verb, note="x").status_code for verb in ("complete", "reopen", "change", "delete")} == {403}


def test_a_search_finds_only_ones_own_todos_by_words_or_number(sayso, web):
    for description in ("Book room 2", "Über 100% sure", "Book the dentist"):
        add_todos(web, description, DAY)
    add_todos(WebChat(sayso), "Book", DAY, 4)
    expected = {"book": [1, 3], "dent BOOK": [3], "über": [2], "%": [2], "#2": [2], "2": [2, 1], "#4": [], "\0": []}
    assert {words: numbers(search(web, words=words)) for words in expected} == expected


def test_the_pages_of_a_group_hold_each_of_its_todos_once(web):
    add_todos(web, "Ahead", DAY, PAGE + 2)
    add_todos(web, "Missed", "2020-01-01")
    pages = [search(web, group="Later", page=page) for page in (1, 2)]
    assert [number for html in pages for number in numbers(html)] == list(range(1, PAGE + 3))
    assert f"{PAGE + 1}\N{EN DASH}{PAGE + 2} of {PAGE + 2}" in pages[1]
    assert search(web, group="Later", page=9) == pages[1]


def test_finishing_the_last_todo_of_a_page_shows_the_page_before(web):
    add_todos(web, "Filler", DAY, PAGE + 1)
    act(web, "complete", PAGE + 1)
    assert numbers(search(web, group="Later", page=2)) == list(range(1, PAGE + 1))


def test_a_snooze_reaches_the_open_list(web):
    add_reminder(web, "Bins", DAY, "19:00")
    with web.updates() as updates:
        assert "Snoozed" not in next(updates)["todos"]
        with web.sayso.engine.begin() as connection:
            snooze = "UPDATE alarms SET snoozed_until = '2031-05-20 19:15Z' WHERE person_id = %s"
            connection.exec_driver_sql(snooze, (web.person_id,))
        assert "Snoozed until Tue 20 May 2031, 21:15" in next(updates)["todos"]


def test_a_rings_buttons_are_spent_once_its_day_is_done_and_only_its_person_is_told(sayso, web):
    add_reminder(web, "Bins", DAY, "19:00", "FREQ=DAILY")
    buttons = list(ring(web).buttons.values())

    def spent(asker):
        return asker.http.get("/chat/spent", params={"buttons": " ".join([*buttons, "junk"])}).json()["spent"]

    assert spent(web) == []
    act(web, "complete")
    assert (spent(web), spent(WebChat(sayso).sign_in())) == (buttons, [])


def test_the_button_of_an_undated_todo_is_spent_only_once_that_is_done(web):
    add_todos(web, "Piano", None, 2)
    buttons = list(web.say("/list").buttons.values())
    act(web, "complete", due="")
    assert web.http.get("/chat/spent", params={"buttons": " ".join(buttons)}).json()["spent"] == buttons[:1]


@pytest.mark.parametrize("query", [{"page": "0"}, {"page": "9" * 30}, {"words": "x" * 101}])
def test_a_search_past_the_limits_is_refused(web, query):
    assert web.http.get("/todos", params=query).status_code == 400


def test_an_answer_shows_its_headings_line_breaks_and_every_button(web):
    buttons = [Button(f"Done #{number}", str(number)) for number in range(11)]
    add_sent(web, title="Your todos", fields=[("Today", ""), ("#1", "one\ntwo")], buttons=buttons, kind="answer")
    [answer] = web.messages
    assert '<dt class="heading">Today</dt>' in answer.html
    assert ("one\ntwo" in answer.lines, len(answer.buttons)) == (True, 11)


def test_each_todo_of_a_list_has_its_button_on_its_own_line(web):
    fields = [("Today", ""), ("#1 09:00", "Milk"), ("#12", "Eggs")]
    buttons = [Button("Done #1", "a"), Button("Done #12", "b"), Button("More", "c")]
    add_sent(web, title="Your todos", fields=fields, buttons=buttons, kind="answer")
    [answer] = web.messages
    assert re.findall("Milk|Eggs|More|Done #[0-9]+", answer.html) == ["Milk", "Done #1", "Eggs", "Done #12", "More"]
