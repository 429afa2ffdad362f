"""One message may ask for several steps. Each takes a tap, and the tap carries the request on."""

import time

import pytest

from sayso_runtime.drafts.errands import NOTHING_LEFT, WILL_GO_ON
from sayso_runtime.turns.stops import FAILURES
from sayso_shared.chat.errands import NOT_GONE_ON
from tests.fakes import Gate
from tests.fakes.model_scripts import fails, held, in_steps, propose, says, sequence
from tests.kit.tripwire import trigger
from tests.kit.web import WebChat

JANE = propose(description="call Jane", date="2031-05-20")
FIRST = JANE.but(more=True)
SECOND = propose(description="pay rent", date="2031-05-23")
BOTH = [("call Jane", "2031-05-20"), ("pay rent", "2031-05-23")]
READ = propose("agenda", "list").but(more=True)


def ask(chat, *scripts, **fields):
    return chat.say(f"two things for {chat.person_id}.", in_steps(*scripts), **fields)


def calls(chat):
    return chat.sayso.model.requests_about(f"two things for {chat.person_id}.")


@pytest.mark.parametrize("channel", ["telegram", "web"])
def test_two_steps_are_one_message_and_two_taps_of_two_calls_each(sayso, channel):
    chat = sayso.person() if channel == "telegram" else WebChat(sayso).sign_in()
    first = ask(chat, FIRST, SECOND)
    assert WILL_GO_ON in chat.messages[-2].text
    assert len(calls(chat)) == 2
    assert [chat.tap(first, "Approve") for _ in range(2)] == ["Approved", "Already done."]
    result, second = chat.messages[-2:]
    assert ("Todo created" in result.text, "pay rent" in second.text) == (True, True)
    assert (chat.todos(), len(calls(chat))) == (BOTH[:1], 4)
    assert "Todo created" in calls(chat)[-1].text
    chat.tap(second, "Approve")
    assert (chat.todos(), len(calls(chat))) == (BOTH, 4)


def test_the_preview_itself_is_as_it_always_is(chat):
    assert ask(chat, FIRST).text == chat.propose().text


def test_a_time_that_belongs_to_another_step_is_not_asked_about(chat):
    words = f"call Jane on 20 May, and start the oven at 5pm, and pay rent for {chat.name}"
    chat.tap(chat.say(words, in_steps(FIRST, SECOND)), "Approve")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == BOTH
    assert "Left out: at 5pm" in chat.say(f"call Jane at 5pm, and pay rent for {chat.name}", FIRST).text


def test_tomorrow_still_counts_from_the_message(chat):
    first = ask(chat, FIRST, SECOND, date=int(time.time()) - 2 * 86400)
    chat.tap(first, "Approve")
    days = [
        [chat.day(ahead) in request.text.partition("Today: ")[2][:40] for ahead in (-2, 0)] for request in calls(chat)
    ]
    assert days == [[True, False]] * 4


def test_after_a_read_only_its_button_goes_on_and_once(chat):
    chat.add("water the plants")
    answer = ask(chat, READ, SECOND)
    assert len(calls(chat)) == 2
    assert [chat.tap(answer, "Go on") for _ in range(2)] == ["", "Already chosen."]
    assert ("pay rent" in chat.last.text, len(calls(chat))) == (True, 4)
    assert "water the plants" in calls(chat)[2].text


def test_it_survives_a_question_a_correction_and_a_fresh_preview(chat):
    question = ask(chat, propose(description="call Jane").but(more=True), SECOND)
    chat.tap(question, "Tomorrow")
    corrected = chat.say("no, on the 20th of May", propose(date="2031-05-20"), reply_to=chat.last)
    chat.expire_previews()
    chat.tap(corrected, "Approve")
    assert len(calls(chat)) == 2
    chat.tap(chat.last, "Approve")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == BOTH


@pytest.mark.parametrize("button", ["Cancel proposal", "Discard draft"])
def test_a_dropped_step_stops_it_and_offers_the_rest(chat, button):
    chat.tap(ask(chat, FIRST, SECOND), button)
    assert (NOT_GONE_ON in chat.last.text, "two things" in chat.last.text, len(calls(chat))) == (True, True, 2)
    chat.tap(chat.last, "Go on without it")
    assert "todo.propose_create (not done" in calls(chat)[-1].last_user_text
    chat.tap(chat.last, "Approve")
    assert chat.todos() == BOTH[1:]
    assert [draft.state for draft in chat.rows("drafts")] == ["abandoned", "submitted"]


@pytest.mark.parametrize(("button", "todos"), [("Show a fresh preview", BOTH), ("Go on without it", BOTH[1:])])
def test_a_failed_step_stops_it_and_offers_both_ways_on(chat, button, todos):
    first = ask(chat, FIRST, SECOND)
    spoil = "UPDATE attempts SET tries = 5 WHERE id = NEW.id"
    with trigger(chat.sayso, "AFTER INSERT ON attempts FOR EACH ROW", spoil):
        chat.tap(first, "Approve")
    assert (NOT_GONE_ON in chat.last.text, len(calls(chat))) == (True, 2)
    chat.tap(chat.last, button)
    for _ in todos:
        chat.tap(chat.last, "Approve")
    assert chat.todos() == todos


@pytest.mark.parametrize("script", [says("DONE"), propose(description="Call Jane", date="2031-05-20")])
def test_with_nothing_left_it_says_so_and_repeats_no_step(chat, script):
    chat.tap(ask(chat, FIRST, script), "Approve")
    assert (chat.last.text, chat.last.buttons, len(chat.rows("proposals"))) == (NOTHING_LEFT, {}, 1)


def test_a_failure_of_the_model_offers_try_again_and_holds_back_no_other_preview(chat):
    other = chat.propose("water the plants")
    chat.tap(ask(chat, FIRST, sequence(fails(500), SECOND)), "Approve")
    failure = chat.last
    assert failure.text.startswith(FAILURES["model_unavailable"])
    assert chat.tap(other, "Approve") == "Approved"
    chat.tap(failure, "Try again")
    assert ("pay rent" in chat.last.text, chat.current(failure).buttons) == (True, {})


@pytest.mark.parametrize("newer", ["/new", "never mind the rest"])
def test_newer_input_cancels_it_after_the_result(chat, newer):
    gate = Gate()
    chat.press(ask(chat, FIRST, held(gate, SECOND)), "Approve")
    gate.wait_for_call()
    chat.send(newer)
    gate.release()
    chat.settle()
    assert NOT_GONE_ON in chat.messages[-2].text
    assert (len(chat.rows("proposals")), len(calls(chat))) == (1, 3)


def test_a_new_conversation_before_the_tap_cancels_it(chat):
    first = ask(chat, FIRST, SECOND)
    chat.say("/new")
    chat.tap(first, "Approve")
    assert (NOT_GONE_ON in chat.last.text, chat.todos(), len(calls(chat))) == (True, BOTH[:1], 2)


def test_a_newer_message_cancels_the_button_under_a_read(chat):
    answer = ask(chat, READ, SECOND)
    chat.say("thanks")
    chat.tap(answer, "Go on")
    assert (NOT_GONE_ON in chat.last.text, len(calls(chat))) == (True, 2)


@pytest.mark.parametrize("revoked", ["{todo:read:self}", "{todo:read:self,todo:update:self}"])
def test_the_next_step_needs_its_own_permission_and_the_rest_goes_on_without_it(chat, revoked):
    first = ask(chat, FIRST, READ, SECOND)
    chat.sayso.sql("UPDATE people SET revoked = %s WHERE id = %s", revoked, chat.person_id)
    chat.tap(first, "Approve")
    assert "not allowed" in chat.messages[-2].text
    chat.tap(chat.last, "Go on without it")
    assert "Task: pay rent" in chat.last.text
