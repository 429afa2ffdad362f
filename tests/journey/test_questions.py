"""Sayso asks for what is missing, remembers what it has, and takes corrections."""

import datetime

import pytest

from tests.fakes import Gate
from tests.fakes.model_scripts import held, propose, says


def test_a_missing_date_is_asked_for_and_the_answer_fills_the_draft(chat):
    question = chat.say("ring the dentist", propose(description="Ring the dentist"))
    assert question.text == "I found no exact day for it. For which date?\nRing the dentist"
    chat.tap(chat.say("the twentieth of May", propose(date="2031-05-20")), "Approve")
    assert chat.todos() == [("Ring the dentist", "2031-05-20")]
    assert (chat.current(question).buttons, len(chat.rows("drafts"))) == ({}, 1)


def test_a_missing_description_is_asked_for(chat):
    question = chat.say("remind me of that in May", propose(description=None, date="2031-05-20"))
    assert question.text.startswith("I could not tell what it is about. What should the todo say?")
    assert "Task: The rent\nDate: Tuesday 2031-05-20" in chat.say("the rent", propose(description="The rent")).text


@pytest.mark.parametrize("label", ["Today", "Tomorrow", "Next Monday"])
def test_date_buttons_need_no_model(chat, label):
    chat.tap(chat.say(f"water {chat.name}", propose(description="Water the plants")), label)
    chat.tap(chat.last, "Approve")
    to_monday = 7 - datetime.date.fromisoformat(chat.day()).weekday()
    assert chat.todos() == [
        ("Water the plants", chat.day({"Today": 0, "Tomorrow": 1, "Next Monday": to_monday}[label]))
    ]
    assert len(chat.model.requests_about(chat.name)) == 2


def test_a_past_date_is_asked_about(chat):
    question = chat.say("pay last year", propose(description="Pay", date="2020-01-01"))
    assert "Wednesday 2020-01-01 has already passed" in question.text
    assert question.button("Tomorrow")


def test_another_request_does_not_overwrite_the_draft_that_was_asked_about(chat):
    question = chat.say("see the vet", propose(description="See the vet"))
    chat.tap(chat.propose("buy milk"), "Approve")
    chat.tap(question, "Tomorrow")
    chat.tap(chat.last, "Approve")
    assert [description for description, _ in chat.todos()] == ["buy milk", "See the vet"]


def test_a_question_can_be_discarded(chat):
    chat.tap(chat.say("see the vet", propose(description="See the vet")), "Discard draft")
    assert (chat.last.text, chat.rows("drafts")[0].state) == ("Draft discarded.", "abandoned")


def test_a_clock_time_is_never_dropped_silently(chat):
    question = chat.say("call Jane on 20 May at 3pm", propose(description="Call Jane", date="2031-05-20"))
    assert question.text == "A todo holds a date only, not a time. Go on with Tuesday 2031-05-20?\nLeft out: at 3pm"
    assert chat.rows("proposals") == []
    assert "tap Continue with date only" in chat.say("yes").text
    chat.tap(question, "Continue with date only")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("Call Jane", "2031-05-20")]


def test_a_clock_time_is_remembered_while_the_date_is_asked_for(chat):
    chat.tap(chat.say("call Jane at 15:30", propose(description="Call Jane")), "Tomorrow")
    assert chat.last.button("Continue with date only")


def test_the_model_alone_judges_whether_there_are_several_todos(chat):
    assert "Task: Buy salt and pepper" in chat.propose("Buy salt and pepper").text
    answer = chat.say("call Ann and book a flight", says("Is that one todo or two?"))
    assert "one todo or two" in answer.text
    assert "Several todos go in one call" in chat.model.requests_about("book a flight")[0].system


def test_a_reply_to_a_preview_revises_that_one_whatever_the_model_says(chat):
    first, second = chat.propose("call Jane"), chat.propose("call Bob")
    revised = chat.say("make this the 22nd", propose(date="2031-05-22", revises="d2"), reply_to=first)
    assert "Task: call Jane\nDate: Thursday 2031-05-22" in revised.text
    assert chat.current(first).text == "Replaced by a newer version.\ncall Jane"
    assert (chat.current(first).buttons, chat.current(second).buttons) == ({}, second.buttons)


def test_replies_to_two_previews_in_one_burst_each_revise_their_own(chat):
    first, second, gate = chat.propose("call Jane"), chat.propose("call Bob"), Gate()
    chat.send(f"the 22nd {chat.name}", held(gate, propose(date="2031-05-22")), reply_to=first)
    gate.wait_for_call()
    chat.send(f"the 23rd {chat.name}", propose(date="2031-05-23"), reply_to=second)
    gate.release()
    chat.settle()
    for preview in chat.messages[-2:]:
        chat.tap(preview, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-22"), ("call Bob", "2031-05-23")]


def test_a_spoken_correction_revises_the_draft_that_the_model_names(chat):
    first = chat.propose("call Jane")
    second = chat.say("no, make it Friday", propose(date="2031-05-23", revises="d1"))
    draft = '[Open draft d1 of todo] <excerpt>{"date":"2031-05-20","description":"call Jane"}</excerpt>'
    assert draft in chat.model.requests[-1].text
    chat.tap(first, "Approve")
    assert chat.todos() == []
    chat.tap(second, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-23")]


def test_a_replaced_preview_names_what_it_showed_and_not_what_replaced_it(chat):
    first = chat.propose("call Jane")
    chat.say("John, not Jane", propose(description="call John"), reply_to=first)
    assert chat.current(first).literals == ["call Jane"]


def test_an_invalid_correction_leaves_the_draft_as_it_was(chat):
    chat.propose("call Jane")
    chat.say("give it to Bob", propose(assignee="Bob", revises="d1"))
    assert [draft.fields for draft in chat.rows("drafts")] == [{"description": "call Jane", "date": "2031-05-20"}]


def test_tomorrow_counts_from_when_the_message_was_typed(sayso):
    chat = sayso.person(timezone="Asia/Tokyo")
    late = datetime.datetime(2024, 3, 9, 14, 50, tzinfo=datetime.UTC)  # 23:50 in Tokyo.
    preview = chat.say(
        f"pay tomorrow {chat.name}", propose(description="Pay", date="2024-03-10"), date=int(late.timestamp())
    )
    assert all("Today: Saturday 2024-03-09 (Asia/Tokyo)" in r.text for r in chat.model.requests_about(chat.name))
    assert "Sunday 2024-03-10 (Asia/Tokyo" in preview.text


@pytest.mark.parametrize(
    "description",
    ["<b>*_[ https://evil.example /discard @admin", "\u0645\u06cc\u200c\u0631\u0648\u0645 👨\u200d👩\u200d👧"],
)
def test_a_description_is_shown_as_inert_text_and_stored_as_typed(chat, description):
    preview = chat.propose(description)
    chat.tap(preview, "Approve")
    for message in (preview, chat.last):
        assert (message.literals[0].removeprefix("#1 "), message.auto_links) == (description, [])
    assert chat.todos() == [(description, "2031-05-20")]
