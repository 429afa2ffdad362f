"""Whole conversations with the built-in interpreter, the same in Telegram and in the web chat."""

import pytest

from tests.interpreter.turns import offered
from tests.kit.web import WebChat
from tests.requests.test_requests import settle


@pytest.fixture(params=["telegram", "web"])
def person(request, keyless_sayso):
    yield keyless_sayso.person() if request.param == "telegram" else WebChat(keyless_sayso).sign_in()
    assert keyless_sayso.model.requests == []
    keyless_sayso.check()


def approve(person):
    person.tap(person.settle(), "Approve")
    return person.todos()[-1]


@pytest.mark.parametrize(
    "todo", ["Buy salt and pepper", "Call Dr. Smith", "Update the README", "Order 3/4 inch screws", "Read chapter 12"]
)
def test_numbers_and_conjunctions_in_a_description_are_just_words(keyless_sayso, todo):
    chat = keyless_sayso.person()
    assert "For which date?" in chat.say(todo).text
    chat.say("20 May 2031")
    assert approve(chat) == (todo, "2031-05-20")


def test_the_interpreter_uses_no_tokens_and_is_never_limited(keyless_sayso):
    chat = keyless_sayso.person()
    keyless_sayso.sql("INSERT INTO token_use VALUES ((now() AT TIME ZONE 'UTC')::date, %s, 1e9, 0)", chat.person_id)
    chat.propose()
    used = keyless_sayso.sql("SELECT input_tokens, output_tokens FROM token_use WHERE person_id = %s", chat.person_id)
    assert used == [(10**9, 0)]


def test_a_date_button_thanks_and_a_typed_yes(person):
    person.tap(person.say("remind me to water the plants"), "Tomorrow")
    preview = person.settle()
    assert "tap Approve" in person.say("yes").text
    assert "welcome" in person.say("thanks!").text
    assert person.tap(preview, "Approve") == "Approved"
    assert person.tap(preview, "Approve") == "Already done."


def test_all_three_ways_to_revise(person):
    first = person.say("Call Jane on 20 May 2031")
    person.say("no, make it 21 May 2031")
    person.tap(person.settle(), "Request changes")
    third = person.say("call it Call John")
    person.say("Buy milk tomorrow")
    person.say("22 May 2031", reply_to=third.id if isinstance(person, WebChat) else third)
    person.tap(first, "Approve")
    assert approve(person) == ("Call John", "2031-05-22")
    assert len(person.todos()) == 1


def test_several_todos_take_one_message_and_one_tap_to_add_and_to_finish(person):
    person.say("Call Ann on 20 May 2031 and book a flight on 21 May 2031")
    approve(person)
    assert set(person.todos()) == {("Call Ann", "2031-05-20"), ("Book a flight", "2031-05-21")}
    person.say("Put milk, eggs, tea and bread on the shopping list")
    person.say("not the third")
    approve(person)
    person.say("Done with the milk and the eggs")
    approve(person)
    shown = person.say("what's on my shopping list?").text
    assert [thing for thing in ("Milk", "Eggs", "Tea", "Bread") if thing in shown] == ["Bread"]


def test_expiry_cancel_discard_and_the_commands(person):
    old = person.say("Call Jane on 20 May 2031")
    person.sayso.sql("UPDATE proposals SET expires_at = now() WHERE chat_id = %s", person.id)
    person.tap(old, "Approve")
    person.tap(person.settle(), "Cancel proposal")
    assert "Draft discarded" in person.say("/discard").text
    assert "built-in interpreter" in person.say("/help").text
    assert "built-in interpreter" in person.say("blorp").text
    assert "Asia/Tokyo" in person.say("/timezone tokyo").text
    person.say("/new")
    person.tap(person.say("/sessions"), "Continue 1")
    assert ("Call Jane" in person.settle().text, person.todos()) == (True, [])


def test_a_tap_settles_a_doubt_once_and_runs_a_commands_job(person):
    # Which words are in doubt shifts with every new example, so any of many will do.
    verbs = "send post copy save fix write prepare plan share update review file bring fetch draft".split()  # noqa: SIM905
    texts = (f"{verb} {noun}" for verb in verbs for noun in ("my schedule", "the agenda", "my plans", "the chores"))
    question = person.say(next(text for text in texts if set(offered(text)) == {"Add a todo", "Show my todos"}))
    person.tap(question, "Add a todo")
    answer = person.settle()
    assert "For which date?" in answer.text
    person.tap(question, "Show my todos")
    assert person.settle().text == answer.text
    person.tap(person.say("send my digest at 7am"), "/digest 07:00")
    assert "comes at 07:00" in person.settle().text


def test_never_mind_drops_a_draft_and_cancel_finds_a_saved_todo(person):
    person.say("Book the dentist on 20 May 2031")
    approve(person)
    preview = person.say("cancel the dentist")
    assert "Deleted, with an Undo button" in preview.text
    assert "Draft discarded" in person.say("never mind").text
    person.tap(preview, "Approve")
    assert len(person.todos()) == 1


def test_done_after_a_ring_means_that_reminder(keyless_sayso):
    chat = keyless_sayso.person()
    for todo in ("Feed the cat", "Call the bank"):
        chat.tap(chat.say(f"{todo} on 20 May 2031 at 9"), "Approve")
    rang = (
        "UPDATE alarms SET rang_on = day, day = NULL FROM tasks WHERE id = task_id AND person_id = %s AND number = %s"
    )
    keyless_sayso.sql(rang, chat.person_id, 2)
    assert "#2 Call the bank" in chat.say("done").text
    chat.say("no")
    keyless_sayso.sql(rang, chat.person_id, 1)
    assert "Which todo?" in chat.say("done").text


def test_a_date_left_behind_is_not_given_to_a_later_todo(keyless_sayso):
    chat = keyless_sayso.person()
    chat.say("21 May 2031")
    chat.tap(chat.say("Call Jane on 20 May 2031"), "Approve")
    assert "For which date?" in chat.say("buy milk").text


def test_a_correction_after_approval_becomes_a_change(person):
    person.say("Call Jane on 20 May 2031")
    approve(person)
    assert "#1 Call Jane" in person.say("no, make it 21 May 2031").text
    assert (approve(person), len(person.todos())) == (("Call Jane", "2031-05-21"), 1)
    assert "cannot be called back, but it can be changed" in person.say("move it to 22 May 2031").text


def test_living_with_todos(person):
    person.say("Book the dentist on 20 May 2031")
    approve(person)
    assert "Every Monday, at 09:00" in person.say("remind me to take the bins out every Monday at 9").text
    approve(person)
    assert "Friday 2031-05-23" in person.say("move the dentist to 23 May 2031").text
    approve(person)
    assert "dentist" not in person.say("what's due next week?").text
    person.tap(person.say("/list"), "Done #1")
    person.tap(person.settle(), "Undo")
    assert "Todo reopened" in person.settle().text
    person.say("delete 2")
    assert approve(person) == ("Book the dentist", "2031-05-23")
    feed = person.say("/calendar").text
    assert ("SAYSO_PUBLIC_URL" in feed, "/calendar/" in feed) == (True, True)


def test_voice_and_photos_that_are_off_get_a_plain_reply(keyless_sayso):
    chat = keyless_sayso.person()
    assert chat.say(voice={"file_id": "x"}).text == "Voice notes are not set up here. Please type it."
    assert "not set up" in chat.say(photo=[{"file_id": "x", "width": 1, "height": 1}]).text
    assert not chat.telegram.calls_to("getFile")


def test_a_reply_to_a_question_is_not_taken_for_one_to_an_old_ring(keyless_sayso):
    chat = keyless_sayso.person()
    chat.tap(chat.say("Feed the cat on 20 May 2031 at 9"), "Approve")
    keyless_sayso.sql("UPDATE alarms SET rang_on = current_date - 3, day = NULL WHERE person_id = %s", chat.person_id)
    chat.tap(chat.say("Call Jane on 21 May 2031"), "Request changes")
    assert "Task: Call Jane\nDate: Friday 2031-05-23" in chat.say("23 May 2031", reply_to=chat.last).text


def test_a_todo_is_handed_to_somebody_who_has_just_come(keyless_sayso):
    ann = keyless_sayso.person()
    assert "Assignee: You" in ann.say("water the ferns tomorrow").text
    ben = keyless_sayso.person()
    ann.tap(ann.say(f"give it to {ben.name}"), "Approve")
    ben.tap(settle(ann, ben)[1], "Accept")
    assert (ann.todos(), ben.todos()) == ([], [("Water the ferns", ann.day(1))])


def test_an_afterthought_is_about_the_todo_just_approved_and_not_its_twin(person):
    for text in ("Mop on 20 May 2031", "Mop on 20 May 2031", "no wait, 21 May 2031", "oops, make that 22 May 2031"):
        person.say(text)
        approve(person)
    assert sorted(person.todos()) == [("Mop", "2031-05-20"), ("Mop", "2031-05-22")]
