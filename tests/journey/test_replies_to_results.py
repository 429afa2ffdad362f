"""A reply to a result or a ring is about the todos that it names."""

import pytest

from sayso_shared.chat.intake import TOO_LATE
from tests.fakes.model_scripts import propose
from tests.kit.waiting import until
from tests.kit.web import WebChat


def saved(person, words):
    """Return the result of approving what these words ask for, as a reply refers to it."""
    preview = person.say(words)
    person.tap(preview, "Approve")
    result = person.settle()
    return result.id if isinstance(person, WebChat) else result


def test_a_model_can_change_the_todo_and_hears_of_no_open_draft(chat):
    chat.add("Buy milk")
    chat.add("Call Jane")
    script = propose("agenda", "propose_change", todo="2", date="2031-05-23")
    chat.tap(chat.say(f"the 23rd {chat.name}", script, reply_to=chat.last), "Approve")
    told = chat.model.requests_about(f"the 23rd {chat.name}")[0].text
    assert ("about the saved #2," in told, "Open draft" in told) == (True, False)
    # The second result is of the same action and todo as the change that is now asked for.
    script = propose("agenda", "propose_change", todo="#2", date="2031-05-24")
    chat.tap(chat.say(f"the 24th {chat.name}", script, reply_to=chat.last), "Approve")
    assert chat.todos() == [("Buy milk", "2031-05-20"), ("Call Jane", "2031-05-24")]


@pytest.mark.parametrize("words", [{}, {"description": "call jane"}])
def test_a_model_that_corrects_by_adding_again_makes_no_second_todo(chat, words):
    chat.add("Call Jane")
    answer = chat.say(f"the 23rd {chat.name}", propose(date="2031-05-23", **words), reply_to=chat.last)
    assert ("move #1" in answer.text, answer.buttons) == (True, {})


def test_without_the_agenda_the_todo_cannot_be_called_back(chat):
    chat.sayso.sql("UPDATE people SET revoked = '{todo:read:self,todo:update:self}' WHERE id = %s", chat.person_id)
    chat.add("Call Jane")
    answer = chat.say(f"the 23rd {chat.name}", propose(date="2031-05-23"), reply_to=chat.last)
    told = chat.model.requests_about(f"the 23rd {chat.name}")[0].text
    assert (answer.text, "which they approved" in told, "Open draft" in told) == (TOO_LATE, True, False)


def test_a_reply_to_a_ring_is_about_its_reminder_although_another_rang_later(keyless_sayso):
    chat, rings = keyless_sayso.person(), []
    for number, words in enumerate(["Feed the cat", "Walk the dog"], 1):
        saved(chat, f"{words} on 20 May 2031 at 9")
        snooze = "UPDATE alarms SET snoozed_until = now(), due_at = now() FROM tasks WHERE id = task_id"
        keyless_sayso.sql(f"{snooze} AND person_id = %s AND number = %s", chat.person_id, number)
        until(lambda: chat.last.text.startswith("Reminder\n"), explain=keyless_sayso.explain)
        rings.append(chat.last)
    assert "#1 Feed the cat" in chat.say("done", reply_to=rings[0]).text


@pytest.mark.parametrize("channel", ["telegram", "web"])
def test_without_a_model_it_means_that_todo_and_not_the_latest(keyless_sayso, channel):
    person = keyless_sayso.person() if channel == "telegram" else WebChat(keyless_sayso).sign_in()
    result = saved(person, "Call Jane on 20 May 2031")
    saved(person, "Buy milk on 21 May 2031")
    for words, expected in [("make it Friday", "Friday"), ("done", "Completion"), ("delete it", "Deletion")]:
        preview = person.say(words, reply_to=result)
        assert ("#1 Call Jane" in preview.text, expected in preview.text, "milk" in preview.text) == (True, True, False)
        assert preview.button("Approve")


def test_a_reply_to_a_result_of_several_todos_is_about_them_all(keyless_sayso):
    chat = keyless_sayso.person()
    saved(chat, "Buy milk on 21 May 2031")
    result = saved(chat, "Call Al on 20 May 2031 and pay rent on 22 May 2031")
    chat.tap(chat.say("delete them", reply_to=result), "Approve")
    assert chat.todos() == [("Buy milk", "2031-05-21")]
