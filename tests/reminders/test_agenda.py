"""Listing, completing, reopening, changing and deleting."""

import pytest


@pytest.fixture
def busy(chat):
    chat.add("Book the dentist", "2031-05-20")
    chat.add("Call Jane", chat.day())
    chat.add("Call Bob", "2031-05-21")
    chat.sayso.sql("UPDATE tasks SET date = '2020-01-06' WHERE assignee_id = %s AND number = 3", chat.person_id)
    return chat


def tasks(chat):
    query = "SELECT description, date::text, status FROM tasks WHERE assignee_id = %s ORDER BY number"
    return chat.sayso.sql(query, chat.person_id)


def test_list_words_are_a_day_only_if_no_todo_has_them(chat):
    chat.add("Call April", "2031-05-20")
    chat.add("Pay rent", chat.day(1))
    assert [chat.say(f"/list {words}").literals for words in ("april", "tomorrow")] == [["Call April"], ["Pay rent"]]


def test_the_list_is_grouped_numbered_and_the_persons_own(sayso, busy):
    calls = len(sayso.model.requests)
    assert busy.say("/list").text == (
        "Your todos\nOverdue\n#3 Mon 6 Jan 2020: Call Bob\nToday\n#2: Call Jane\n"
        "Later\n#1 Tue 20 May 2031: Book the dentist"
    )
    assert list(busy.last.buttons) == ["Done #3", "Done #2", "Done #1"]
    assert sayso.person().say("/list").text == "You have no open todos."
    assert len(sayso.model.requests) == calls


def test_a_question_is_answered_at_once_without_approval(busy):
    for input, found in [
        ({"to": "2030-01-01"}, ["Call Bob", "Call Jane"]),
        ({"from": "2030-01-01"}, ["Book the dentist"]),
        ({"text": "the DENTIST"}, ["Book the dentist"]),
        ({"text": "%"}, []),
        ({"done": True}, []),
    ]:
        assert busy.ask("agenda", "list", **input).literals == found


def test_a_long_list_is_paged(chat):
    for number in range(12):
        chat.add(f"errand {number}")
    first = chat.say("/list errand")
    chat.tap(first, "More")
    assert first.text.startswith("Your todos (1-10 of 12)")
    assert (chat.last.literals, chat.last.button("More")) == (["errand 10", "errand 11"], None)


def test_done_and_undo_go_through_attempts_and_work_days_later(sayso, busy):
    listing = busy.say("/list")
    assert {(p.expires_at - p.created_at).days for p in busy.rows("proposals")[-3:]} <= {29, 30}
    sayso.sql("UPDATE proposals SET expires_at = expires_at - interval '9 days' WHERE chat_id = %s", busy.id)
    busy.tap(listing, "Done #2")
    result = busy.last
    assert (result.text, busy.tap(listing, "Done #2")) == ("Todo completed\nTask: #2 Call Jane", "Already done.")
    busy.tap(listing, "Done #1")
    assert [task.status for task in tasks(busy)] == ["done", "done", "todo"]
    busy.tap(result, "Undo")
    assert busy.current(result).text.startswith("Todo reopened")
    assert [task.status for task in tasks(busy)] == ["done", "todo", "todo"]
    assert [attempt.state for attempt in busy.rows("attempts")] == ["succeeded"] * 6


def test_a_shortcut_that_is_out_of_date_runs_nothing_and_shows_a_preview(busy):
    listing = busy.say("/list")
    busy.expire_previews()
    busy.tap(listing, "Done #2")
    assert (tasks(busy)[1].status, "Status: Todo → Done" in busy.last.text) == ("todo", True)


def test_a_todo_is_found_by_words_or_number(busy):
    for reference in ("dentist", "the dentist todo", "1", "#1", 1):
        preview = busy.ask("agenda", "propose_complete", todo=reference)
        assert preview.text == "Completion\nTask: #1 Book the dentist\nDue: Tuesday 2031-05-20\nStatus: Todo → Done"


def test_several_matches_become_buttons_and_none_is_said_plainly(sayso, busy):
    assert "no such todo" in busy.say("/done plumber").text
    assert "no such todo" in sayso.person().say("/done 1").text
    question = busy.say("/done call")
    assert list(question.buttons) == ["#3 Call Bob", "#2 Call Jane", "Discard draft"]
    busy.tap(question, "#2")
    busy.tap(busy.last, "Approve")
    assert "already done" in busy.say("/done 2").text
    busy.tap(busy.ask("agenda", "propose_reopen", todo="call"), "Approve")
    assert {task.status for task in tasks(busy)} == {"todo"}


def test_a_change_shows_before_and_after(busy):
    preview = busy.ask("agenda", "propose_change", todo="dentist", description="See the dentist", date="2031-05-23")
    assert preview.text == (
        "Change\nTask: #1 Book the dentist\nNew task: See the dentist\n"
        "Due: Tuesday 2031-05-20\nNew due: Friday 2031-05-23"
    )
    busy.tap(preview, "Approve")
    assert tasks(busy)[0] == ("See the dentist", "2031-05-23", "todo")
    assert "changes nothing" in busy.ask("agenda", "propose_change", todo="1").text


def test_a_deleted_todos_number_is_not_used_again(busy):
    busy.tap(busy.ask("agenda", "propose_delete", todo="Bob"), "Approve")
    busy.add("Something new")
    assert list(busy.say("/list").buttons) == ["Done #2", "Done #1", "Done #4"]


@pytest.mark.parametrize(
    "meanwhile", [{"action": "propose_change", "date": "2031-06-01"}, {"action": "propose_delete"}]
)
def test_a_todo_that_changed_since_the_preview_is_a_conflict(busy, meanwhile):
    stale, listing = busy.ask("agenda", "propose_change", todo="1", description="Stale"), busy.say("/list")
    busy.tap(busy.ask("agenda", todo="1", **meanwhile), "Approve")
    before = tasks(busy)
    busy.tap(stale, "Approve")
    busy.tap(listing, "Done #1")
    for message in (busy.current(stale), busy.last):
        assert message.text == "Nothing was saved\nThat todo has changed since it was shown."
    busy.tap(busy.last, "fresh preview")
    assert ("2031-06-01" if "date" in meanwhile else "no such todo") in busy.last.text
    assert tasks(busy) == before


def test_each_capability_has_its_own_permission(sayso, busy):
    listing = busy.say("/list")
    sayso.cli("user", "revoke", busy.name, "todo:update:self")
    assert "no longer allowed" in busy.tap(listing, "Done #1")
    assert (len(busy.say("/list").literals), busy.last.buttons) == (3, {})
    sayso.cli("user", "revoke", busy.name, "todo:read:self")
    assert all("not allowed" in busy.say(command).text for command in ("/list", "/digest", "/calendar"))


def test_the_model_can_neither_see_nor_call_a_hidden_action(busy):
    assert busy.ask("agenda", "digest").button("Try again")
    assert "digest" not in str(busy.model.requests[-1].body)
