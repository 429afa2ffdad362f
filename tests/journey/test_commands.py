"""Commands are answered without the model."""

import re

import pytest

from sayso_shared.chat.menu import MENU
from tests.fakes import Gate
from tests.fakes.model_scripts import held, propose, says


@pytest.mark.parametrize("command", ["/start", "/help", "/HELP", "/help@Sayso_Bot"])
def test_help_gives_examples_commands_and_the_zone(chat, command):
    text = chat.say(command).text
    assert "Remind me to call Jane" in text
    assert "Europe/Berlin" in text
    assert all(f"/{name}" in text for name in MENU.keys() - {"help"})
    assert "interpreter" not in text


def test_help_shows_only_what_this_person_can_ask_for(sayso, chat):
    sayso.cli("user", "revoke", chat.name, "todo:create:self")
    assert "call Jane next Tuesday" not in chat.say("/help").text


def test_telegram_is_given_the_menu(sayso):
    assert [each["command"] for each in sayso.telegram.wait(lambda: sayso.telegram.api.commands)] == list(MENU)


@pytest.mark.parametrize("words", ["", " Remind me to pay on 2031-05-20"])
def test_todo_gives_a_hint_and_writes_nothing(chat, words):
    assert "Just write the task" in chat.say(f"/todo{words}").text
    assert (chat.rows("drafts"), chat.rows("context_receipts")) == ([], [])


def test_an_unknown_command_points_to_help(chat):
    assert "/help" in chat.say("/frobnicate").text


def test_there_may_be_nothing_to_cancel(chat):
    assert chat.say("/cancel").text == "There is nothing to cancel."


def test_cancel_right_after_a_message_takes_it_back(chat):
    gate = Gate()
    chat.send(f"oops {chat.name}", held(gate, propose(description="Oops", date="2031-05-20")))
    gate.wait_for_call()
    chat.send("/cancel")
    gate.release()
    chat.settle()
    assert [message.text for message in chat.messages] == ["Okay, I dropped that. Nothing was saved."]


def test_cancel_after_an_approval_never_claims_that_nothing_was_saved(chat):
    earlier, gate = chat.propose("call Bob"), Gate()
    chat.add("call Jane")
    chat.send(f"no wait {chat.name}", held(gate, says("Yes?")))
    gate.wait_for_call()
    chat.send("/cancel")
    gate.release()
    assert "cannot be called back" in chat.settle().text
    assert chat.current(earlier).buttons


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("Asia/Tokyo", "Asia/Tokyo"),
        ("new york", "America/New_York"),
        ("São Paulo", "America/Sao_Paulo"),
        ("München", "Europe/Berlin"),
        ("US/Eastern", "America/New_York"),
    ],
)
def test_a_time_zone_can_be_a_zone_or_a_city(chat, typed, zone):
    assert f"now {zone}, where it is" in chat.say(f"/timezone {typed}").text
    assert f"({zone}, date only)" in chat.propose().text


def test_an_ambiguous_time_zone_is_asked_about(chat):
    question = chat.say("/timezone MST")
    assert "more than one time zone" in question.text
    chat.tap(question, "America/Phoenix")
    assert "now America/Phoenix" in chat.last.text


def test_an_unknown_time_zone_gets_suggestions(chat):
    for typed in ("UTC+2", "../../etc/passwd", "qqqq"):
        assert "don't know that place. Try a big city" in chat.say(f"/timezone {typed}").text
    assert "is Europe/Berlin" in chat.say("/timezone").text
    chat.tap(chat.say("/timezone Tokio"), "Asia/Tokyo")
    assert "now Asia/Tokyo" in chat.last.text


def test_web_gives_a_link_whose_code_is_not_kept(sayso, chat):
    [code] = re.findall(rf"{sayso.web_url}/login/(\S+)", chat.say("/web").text)
    assert code not in str(chat.rows("outbox")) + str(sayso.sql("SELECT * FROM codes"))


@pytest.mark.parametrize(("command", "setting"), [("/web", "SAYSO_WEB_URL"), ("/calendar", "SAYSO_PUBLIC_URL")])
def test_a_link_that_a_phone_cannot_open_says_so(chat, command, setting):
    assert f"only on the machine that runs Sayso, until an admin sets {setting}" in chat.say(command).text


def test_a_new_conversation_starts_empty_and_an_old_one_can_be_continued(chat):
    def remembered(words):
        chat.say(f"{words} {chat.name}", says("Noted."))
        return chat.model.requests_about(chat.name)[-1].text

    remembered("about apples")
    chat.say("/new")
    assert "apples" not in remembered("about pears")
    listing = chat.say("/sessions")
    assert re.search(r"1\. \S+ \(current\): about pears.*\n2\. \S+: about apples", listing.text)
    chat.tap(listing, "Continue 2")
    context = remembered("again")
    assert ("apples" in context, "pears" in context) == (True, False)
    assert "pears" in chat.say("/continue").text
    assert "no such conversation" in chat.say("/continue 7").text


def test_previews_outlive_a_new_conversation_and_expired_ones_stay_dead(chat):
    expired = chat.propose("call Jane")
    chat.expire_previews()
    live = chat.propose("call Bob")
    chat.say("/new")
    chat.tap(live, "Approve")
    chat.say("/continue")
    chat.tap(expired, "Approve")
    assert chat.todos() == [("call Bob", "2031-05-20")]


def test_the_prompt_stops_growing(chat):
    sizes = []
    for number in range(100, 200):
        chat.tap(chat.propose(f"send invoice {number} to {chat.name}"), "Approve")
        sizes.append(sum(request.size for request in chat.model.requests_about(chat.name)[-2:]))
    assert max(sizes) <= 1.5 * sizes[9]
    assert "[Earlier: " in chat.model.requests_about(chat.name)[-1].text
    assert len(chat.todos()) == 100
