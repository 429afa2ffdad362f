import contextlib
import datetime
from zoneinfo import ZoneInfo

import pytest

from sayso_shared.chat.inputs import LONGEST_TEXT
from sayso_web.chat.transcript import PAGE_ROWS
from sayso_web.todos.panel import MOST_COUNTED, MOST_SHOWN
from tests.kit.waiting import until
from tests.kit.web import Shown, WebChat
from tests.web.rows import add_sent, add_todos

LISTENERS = "FROM pg_stat_activity WHERE datname = current_database() AND query = 'LISTEN sayso_web'"


def said(web):
    return [message.lines[1] for message in web.messages if message.kind == "mine"]


def next_entries(updates):
    return next(update["entries"] for update in updates if "entries" in update)


def test_an_approved_preview_turns_into_its_result_in_place(web):
    preview = web.propose("water the plants")
    web.say("/help")
    assert web.tap(preview, "Approve") == "Approved"
    assert [message.kind for message in web.messages] == ["mine", "result", "mine", "plain"]
    result = web.wait_for("Todo created")
    assert (result.id, result.buttons) == (preview.id, {})
    assert "water the plants" in web.page()["todos"].lower()
    assert web.tap(preview, "Approve") == "Already done."
    assert len(web.todos()) == 1


def test_a_reply_to_a_preview_revises_it(web):
    old = web.propose("call Jane")
    new = web.say("Remind me to call Joan on 2031-05-21", reply_to=old.id)
    web.tap(old, "Approve")
    web.tap(new, "Approve")
    assert [date for _, date in web.todos()] == ["2031-05-21"]


def test_a_retried_message_counts_once_and_ids_are_each_persons_own(sayso, web):
    other = WebChat(sayso).sign_in()
    for browser in (web, web, other):
        browser.say("/help", id="same")
    assert said(web) == said(other) == ["/help"]


def test_the_longest_message_is_taken_and_a_longer_one_is_refused_with_the_limit(web):
    refusal = web.send("x" * (LONGEST_TEXT + 1))
    assert (refusal.status_code, "4,096" in refusal.text) == (413, True)
    web.say("🙂" * LONGEST_TEXT)
    assert said(web) == ["🙂" * LONGEST_TEXT]


@pytest.mark.parametrize("fields", [{"text": " \n"}, {"id": ""}, {"id": "a\0"}, {"reply_to": "x" * 65}])
def test_a_malformed_message_is_refused(web, fields):
    assert web.send(**{"text": "Hello"} | fields).status_code == 400
    assert web.messages == []


def test_line_breaks_are_kept_and_a_nul_does_no_harm(web):
    web.say("one\n\ntwo\0")
    assert said(web) == ["one\n\ntwo\N{REPLACEMENT CHARACTER}"]


def test_every_open_tab_gets_only_what_changed_without_a_connection_of_its_own(sayso, web):
    add_sent(web, text="Old")
    with contextlib.ExitStack() as stack:
        tabs = [stack.enter_context(web.updates()) for _ in range(20)]
        for tab in tabs:
            next(tab)
        id = add_sent(web, text="New")
        for update in map(next, tabs):
            assert set(update) == {"entries", "mark"}
            assert [entry["id"] for entry in update["entries"]] == [id]
        ours = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'sayso_web'"
        assert 1 <= len(sayso.sql(ours)) <= 10


def test_talk_alone_does_not_make_a_tab_read_the_todos_again(sayso, web):
    add_todos(web, "Before", "2031-05-20")
    with web.updates() as updates:
        next(updates)
        sayso.sql("UPDATE tasks SET description = 'Unannounced' WHERE assignee_id = %s", web.person_id)
        add_sent(web, text="Talk")
        assert "todos" not in next(updates)
        add_todos(web, "Announced", "2031-05-20")
        assert {"Unannounced", "Announced"} <= set(Shown(next(updates)["todos"]).lines)


def test_a_tab_is_told_while_a_message_is_unanswered(sayso, web):
    with web.updates() as updates:
        assert next(updates)["typing"] is False
        # Not due for an hour, so that no worker answers it.
        sayso.sql("UPDATE chats SET revision = 1, due_at = now() + interval '4 minutes' WHERE id = %s", web.id)
        add_sent(web, text="Wake up")
        assert next(updates)["typing"] is True
        sayso.sql("UPDATE chats SET answered = 1, due_at = NULL WHERE id = %s", web.id)
        add_sent(web, text="The answer")
        assert next(updates)["typing"] is False


def test_a_tab_gets_what_was_sent_while_the_listener_was_cut_off(sayso, web):
    with web.updates() as updates:
        next(updates)
        assert sayso.sql(f"SELECT pg_terminate_backend(pid, 5000) {LISTENERS}") == [(True,)]
        id = add_sent(web, text="Unheard")
        assert [entry["id"] for entry in next_entries(updates)] == [id]
    until(lambda: sayso.sql(f"SELECT 1 {LISTENERS}"))


def test_a_row_sent_after_one_with_a_higher_id_is_still_news(sayso, web):
    late = add_sent(web, text="Late")
    sayso.sql("UPDATE outbox SET state = 'dropped' WHERE chat_id = %s", web.id)
    add_sent(web, text="Early")
    mark = web.page()["mark"]
    sayso.sql("UPDATE outbox SET state = 'sent', sent_at = now() WHERE message_id = %s", late)
    assert [entry["id"] for entry in web.page(after=mark)["entries"]] == [late]


def test_paging_back_shows_each_message_once_and_in_order(web):
    ids = []
    for revision in (1, 2, 3):
        ids += [f"input-{revision}", web.say("/help").id]
        ids += [add_sent(web, text="Filler") for _ in range(PAGE_ROWS - 5)]
    pages = [web.page()]
    while before := pages[0].get("earlier"):
        pages.insert(0, web.http.get("/chat/earlier", params={"before": before}).json())
    assert max(len(page["entries"]) for page in pages) == PAGE_ROWS
    assert [entry["id"] for page in pages for entry in page["entries"]] == ids


@pytest.mark.parametrize("mark", ["", "1", "-1-1", "9" * 30 + "-1"])
def test_a_made_up_place_is_refused(web, mark):
    assert web.http.get("/chat/earlier", params={"before": mark}).status_code == 400
    assert web.http.get("/chat/updates", params={"after": mark}).status_code == 400


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_open_todos_are_grouped_by_the_persons_own_day(sayso, zone):
    web = WebChat(sayso, timezone=zone).sign_in()
    today = datetime.datetime.now(ZoneInfo(zone)).date()
    for description, ahead in [("Next", 1), ("Now", 0), ("Missed", -1)]:
        add_todos(web, description, today + datetime.timedelta(ahead))
    add_todos(web, "Finished", today, status="done")
    expected = ["Overdue", "Missed", "Today", "Now", "Today", "Later", "Next", "Tomorrow"]
    assert [line for line in Shown(web.page()["todos"]).lines if line in [*expected, "Finished"]] == expected


def test_a_long_todo_list_is_cut_short_and_the_rest_counted(web):
    add_todos(web, "Missed", "2020-01-01", MOST_COUNTED + 1)
    add_todos(web, "Ahead", "2099-01-01", MOST_SHOWN + 2)
    lines = Shown(web.page()["todos"]).lines
    assert lines.count("Missed") == lines.count("Ahead") == MOST_SHOWN
    assert {f"Show all {MOST_COUNTED}+", f"Show all {MOST_SHOWN + 2}"} <= set(lines)


def test_examples_come_from_the_plugins_that_the_person_may_use(sayso, web):
    assert "Remind me to call Jane next Tuesday" in web.http.get("/").text
    sayso.sql("UPDATE people SET revoked = '{todo:create:self}' WHERE id = %s", web.person_id)
    assert "Remind me to call Jane next Tuesday" not in web.http.get("/").text


def test_the_interpreter_is_not_named_when_a_model_answers(web):
    assert web.page()["interpreter"] is False
