"""The preview's four buttons, and taps that must run nothing."""

import pytest

from tests.fakes import Gate
from tests.fakes.model_scripts import fails, held, propose, says, sequence


def states(chat, table):
    return [row.state for row in chat.rows(table)]


def test_request_changes_revokes_the_buttons_and_the_answer_makes_a_new_version(chat):
    first = chat.propose("call Jane")
    chat.tap(first, "Request changes")
    assert (chat.current(first).buttons, chat.last.text) == ({}, "What should I change?")
    second = chat.say("the 23rd suits better", propose(date="2031-05-23"))
    chat.tap(first, "Approve")
    assert chat.todos() == []
    chat.tap(second, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-23")]
    assert [(p.version, p.state) for p in chat.rows("proposals")] == [(1, "superseded"), (2, "claimed")]


@pytest.mark.parametrize(
    ("way", "draft"),
    [("Cancel proposal", "ready"), ("Discard draft", "abandoned"), ("/cancel", "ready"), ("/discard", "abandoned")],
)
def test_cancel_keeps_the_draft_and_discard_abandons_it(chat, way, draft):
    preview = chat.propose()
    chat.say(way) if way.startswith("/") else chat.tap(preview, way)
    assert "Nothing was saved" in chat.current(preview).text
    assert chat.current(preview).buttons == {}
    assert chat.tap(preview, "Approve") == "These buttons are no longer active."
    assert (chat.todos(), states(chat, "proposals"), states(chat, "drafts")) == ([], ["canceled"], [draft])


def test_a_canceled_draft_can_be_taken_up_again(chat):
    preview = chat.propose("call Jane")
    chat.tap(preview, "Cancel proposal")
    chat.tap(chat.say("on the 24th after all", propose(date="2031-05-24"), reply_to=chat.current(preview)), "Approve")
    assert chat.todos() == [("call Jane", "2031-05-24")]


def test_a_second_or_redelivered_tap_shows_the_stored_state_even_after_expiry(chat):
    preview = chat.propose()
    chat.deliver(chat.press(preview, "Approve"))
    chat.settle()
    chat.expire_previews()
    assert chat.tap(preview, "Approve") == "Already done."
    assert len(chat.todos()) == len(chat.messages) == 1


@pytest.mark.parametrize("way", ["Request changes", "Cancel proposal", "Discard draft", "/cancel", "/discard", "reply"])
def test_submitted_work_cannot_be_called_back(chat, way):
    preview = chat.propose()
    chat.tap(preview, "Approve")
    if way == "reply":
        answer = chat.say("no, make it the 25th", propose(date="2031-05-25"), reply_to=chat.last).text
    else:
        answer = chat.say(way).text if way.startswith("/") else chat.tap(preview, way)
    assert "cannot be called back" in answer
    assert (len(chat.todos()), states(chat, "drafts")) == (1, ["submitted"])


def test_a_new_request_sent_as_a_reply_to_a_result_is_a_new_todo(chat):
    chat.tap(chat.propose("call Jane"), "Approve")
    assert "Task: call Bob" in chat.say("Remind me to call Bob on 2031-05-21", reply_to=chat.last).text


def test_a_tap_after_expiry_runs_nothing_and_shows_a_fresh_preview_without_the_model(chat):
    old = chat.propose(f"renew {chat.name}")
    chat.expire_previews()
    toast = chat.tap(old, "Approve")
    assert chat.todos() == []
    assert "approved" not in " ".join([toast, *(message.text for message in chat.messages)]).lower()
    assert "30 minutes" in chat.messages[-2].text
    assert (chat.last.text, chat.current(old).buttons) == (old.text, {})
    assert len(chat.model.requests_about(chat.name)) == 2
    chat.tap(chat.last, "Approve")
    assert (len(chat.todos()), states(chat, "proposals")) == (1, ["expired", "claimed"])


def test_a_fresh_preview_is_validated_again(sayso, chat):
    old = chat.propose()
    sayso.sql("""UPDATE drafts SET fields = '{"description": "x", "date": "2020-01-01"}' WHERE chat_id = %s""", chat.id)
    chat.expire_previews()
    chat.tap(old, "Approve")
    assert "has already passed. For which date?" in chat.last.text


@pytest.mark.parametrize(
    "change", ["contract_digest = 'sha256:another build'", "payload = replace(payload, 'Jane', 'Eve')"]
)
def test_a_proposal_whose_binding_has_changed_is_conflicted(sayso, chat, change):
    old = chat.propose("call Jane")
    sayso.sql(f"UPDATE proposals SET {change} WHERE chat_id = %s", chat.id)
    chat.tap(old, "Approve")
    assert (chat.todos(), states(chat, "proposals")) == ([], ["conflicted", "presented"])
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]


def test_several_previews_can_be_open_and_each_stores_its_own(chat):
    first, second = chat.propose("call Jane"), chat.propose("call Bob", "2031-06-01")
    chat.say("thanks a lot", says("You're welcome."))
    chat.tap(first, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]
    chat.tap(second, "Approve")
    assert len(chat.todos()) == 2


def test_a_tap_while_a_message_is_unanswered_changes_nothing(chat):
    preview, gate = chat.propose(), Gate()
    chat.send(f"wait {chat.name}", held(gate, says("Yes?")))
    gate.wait_for_call()
    for label in preview.buttons:
        assert chat.telegram.toast(chat.press(preview, label)).startswith("One moment")
    gate.release()
    chat.settle()
    assert chat.todos() == []
    assert chat.tap(preview, "Approve") == "Approved"


def test_after_a_failed_turn_a_tap_shows_the_preview_afresh(chat):
    old = chat.propose()
    chat.say(f"no, Friday {chat.name}", fails(500))
    chat.tap(old, "Approve")
    assert chat.todos() == []
    assert "last message was not applied" in chat.messages[-2].text
    assert chat.tap(chat.last, "Approve") == "Approved"


def test_a_failed_turn_that_is_tried_again_holds_nothing_back(chat):
    preview = chat.propose()
    chat.tap(chat.say(f"thanks {chat.name}", sequence(fails(500), fails(500), says("Welcome."))), "Try again")
    chat.tap(chat.last, "Try again")
    assert chat.tap(preview, "Approve") == "Approved"


@pytest.mark.parametrize("word", ["yes", "OK!", "approve", "Yes, please", "👍🏽"])
def test_a_typed_yes_never_approves_and_points_to_the_button(chat, word):
    preview = chat.propose()
    assert "tap Approve" in chat.say(word).text
    assert chat.todos() == []
    assert chat.tap(preview, "Approve") == "Approved"


def test_a_yes_to_the_models_own_question_reaches_the_model(chat):
    chat.propose()
    chat.say("and Bob as well", says("Call Bob on the same day?"))
    assert "Task: Call Bob" in chat.say("yeah", propose(description="Call Bob", date="2031-05-20")).text


def test_nobody_else_can_use_or_learn_from_a_button(sayso, chat):
    preview = chat.propose("a private errand")
    other = sayso.person()
    for user_id in (other.user_id, sayso.stranger()):
        for data in [*preview.buttons.values(), "0" * 34, preview.button("Approve")[:-2] + "ff", "\0", ""]:
            tap = sayso.telegram.tap(user_id, preview, data=data)
            sayso.telegram.deliver(tap)
            assert sayso.telegram.toast(tap) == "This button is no longer available."
        assert sayso.telegram.messages(user_id) == []
    assert chat.tap(preview, "Approve") == "Approved"
    assert (len(chat.todos()), other.todos()) == (1, [])
