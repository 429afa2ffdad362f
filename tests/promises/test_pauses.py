"""An admin can stop part of Sayso at once, and what was stopped waits."""

import contextlib
import re

import pytest

from sayso_shared.admin.pauses import set_paused
from sayso_shared.errors import PlainError
from tests.fakes.media import heard, voice_note
from tests.fakes.model_scripts import propose
from tests.kit.waiting import until


@contextlib.contextmanager
def paused(sayso, switch):
    with sayso.engine.begin() as connection:
        set_paused(connection, switch, True)
    try:
        yield
    finally:
        with sayso.engine.begin() as connection:
            set_paused(connection, switch, False)


def test_paused_intake_leaves_updates_with_telegram(fragile):
    chat = fragile.person()
    updates = [
        fragile.telegram.tap(chat.user_id, chat.propose(), "Approve"),
        fragile.telegram.message(chat.user_id, "/todo"),
    ]
    assert "intake is paused" in fragile.cli("pause", "intake")
    assert [fragile.telegram.deliver(update) for update in updates * 6] == [503] * 12
    assert (len(chat.rows("inputs")), chat.rows("attempts")) == (1, [])
    fragile.cli("resume", "intake")
    for update in updates:
        chat.deliver(update)
        chat.settle()
    assert (len(chat.todos()), "Just write" in chat.last.text) == (1, True)
    assert [row.action for row in fragile.sql("SELECT action FROM audit WHERE details ->> 'switch' = 'intake'")] == [
        "paused",
        "resumed",
    ]


@pytest.mark.parametrize(("switch", "calls"), [("model", 0), ("plugin:todo", 2)])
def test_messages_wait_for_the_model_or_their_plugin_and_are_answered_on_resuming(fragile, switch, calls):
    chat = fragile.person()
    with paused(fragile, switch):
        for errand in ("first", "second"):
            assert "paused" in chat.say(f"Remind me to {errand} {chat.name} on 2031-05-20").text
        assert len(chat.model.requests_about(chat.name)) == calls
        assert "no open todos" in chat.say("/list").text
    chat.settle()
    assert [message.literals[0].split()[0] for message in chat.messages if message.buttons] == ["first", "second"]


def test_a_tap_behind_a_paused_correction_shows_the_preview_afresh(fragile):
    chat = fragile.person()
    preview = chat.propose()
    with paused(fragile, "model"):
        chat.say("no, the 23rd", propose(date="2031-05-23"), reply_to=preview)
        chat.tap(preview, "Approve")
        assert (chat.todos(), "not applied" in chat.messages[-2].text) == ([], True)
    assert "2031-05-23" in chat.settle().text


def test_answering_a_paused_plugins_question_keeps_the_draft(fragile):
    chat = fragile.person()
    question = chat.say("see the vet", propose(description="See the vet"))
    with paused(fragile, "plugin:todo"):
        chat.tap(question, "Tomorrow")
        assert "paused" in chat.last.text
    [draft] = chat.rows("drafts")
    assert (draft.state, draft.fields["description"]) == ("collecting", "See the vet")


def test_a_voice_note_waits_for_the_model_too(fragile):
    chat, fragile.media.reply = fragile.person(), heard("hello")
    with paused(fragile, "model"):
        chat.say(voice={"file_id": fragile.telegram.add_file(voice_note(2))})
        assert fragile.media.files == []
    assert chat.settle().literals == ["hello"]


@pytest.mark.parametrize("switch", ["execution", "plugin:todo"])
def test_an_approved_action_waits(fragile, switch):
    chat, other = fragile.person(), fragile.person()
    preview = chat.propose()
    with paused(fragile, switch):
        chat.press(preview, "Approve")
        reminder = other.ask("reminder", "propose_create", description="x", date="2031-05-20", time="09:00")
        if switch != "execution":
            other.tap(reminder, "Approve")
        assert ([attempt.state for attempt in chat.rows("attempts")], chat.todos()) == (["queued"], [])
    assert "Todo created" in chat.settle().text


def test_an_approved_action_still_reports_in_a_new_conversation(fragile):
    chat = fragile.person()
    preview = chat.propose()
    with paused(fragile, "execution"):
        chat.press(preview, "Approve")
        chat.send("/new")
        fragile.telegram.wait(lambda: len(chat.messages) == 2)
    chat.settle()
    assert ("Todo created" in chat.current(preview).text, len(chat.todos())) == (True, 1)


def test_outgoing_messages_wait(fragile):
    chat = fragile.person()
    with paused(fragile, "delivery"):
        for number in (1, 2):
            chat.send("/todo")
            until(lambda number=number: len(chat.rows("outbox")) == number)
        assert {row.tries for row in chat.rows("outbox")} == {0}
    chat.settle()
    assert len(chat.messages) == 2


def test_an_unknown_switch_is_refused(fragile):
    with fragile.engine.begin() as connection, pytest.raises(PlainError, match="plugin:todo"):
        set_paused(connection, "plugin:todos", True)


def test_one_correlation_id_follows_a_message_through_every_service(fragile):
    chat = fragile.person()
    chat.add()

    def steps():
        return re.findall(rf"level=info service=(\w+) event=(\w+) .*\bm{chat.id}_1\b", fragile.log)

    until(lambda: len(steps()) == 6)
    assert sorted(steps()) == [
        ("executor", "executed"),
        ("ingress", "accepted"),
        ("ingress", "approved"),
        ("notifier", "sent"),
        ("notifier", "sent"),
        ("runtime", "answered"),
    ]
