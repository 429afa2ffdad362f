"""With no public address, the ingress fetches updates itself."""

import pytest

from sayso_shared.settings.groups import TelegramSettings
from sayso_shared.telegram.client import Telegram
from tests.fakes.server import answer
from tests.fakes.telegram_faults import SERVER_ERROR, Fault, refuse
from tests.kit.installation import Installation
from tests.kit.tripwire import trigger
from tests.kit.waiting import until


@pytest.fixture(scope="module")
def polling_sayso(tmp_path_factory, databases):
    with Installation(tmp_path_factory.mktemp("polling"), databases.new(), public_url=None) as sayso:
        yield sayso.start()


@pytest.fixture
def sayso(polling_sayso):
    yield polling_sayso
    polling_sayso.telegram.clear_faults()
    polling_sayso.check()


def test_the_journey_by_polling(sayso, chat):
    sayso.telegram.deliver(b'{"update_id": 5, "message": ' + b"[" * 5000 + b"]" * 5000 + b"}")
    assert chat.tap(chat.propose("call Jane"), "Approve") == "Approved"
    assert chat.todos() == [("call Jane", "2031-05-20")]
    assert sayso.telegram.calls_to("sendChatAction", chat.user_id)
    assert sayso.telegram.api.allowed_updates == ["message", "edited_message", "callback_query", "my_chat_member"]


def test_polling_outlives_a_null_result(sayso, chat):
    null = sayso.telegram.fail("getUpdates", Fault(lambda _: answer(200, {"ok": True, "result": None})), times=1)
    chat.send("/help")  # Ends the poll that is under way.
    until(lambda: null.hits)
    assert "Just write" in chat.say("/todo").text


def test_the_offset_follows_ids_that_start_again_lower(sayso, chat):
    chat.say("/help")
    chat.deliver(sayso.telegram.message(chat.user_id, "/todo") | {"update_id": 7})
    assert "Just write" in chat.settle().text
    sayso.telegram.wait(lambda: sayso.telegram.calls_to("getUpdates")[-1].parameters.get("offset") == 8)


def test_an_update_is_confirmed_only_once_it_is_stored(sayso, chat):
    sayso.expected_errors.append("update_failed")
    with trigger(sayso, "BEFORE INSERT ON inputs FOR EACH ROW", "RAISE division_by_zero"):
        sayso.telegram.deliver(sayso.telegram.message(chat.user_id, "/todo"))
        until(lambda: "update_failed" in sayso.log)
    assert "Just write" in sayso.telegram.wait_for_message(chat.user_id).text


def test_updates_that_can_never_be_stored_are_each_given_up_once(sayso, chat):
    sayso.expected_errors += ["update_failed", "update_given_up"]
    other = sayso.person()
    with trigger(sayso, "BEFORE INSERT ON inputs FOR EACH ROW", "RAISE division_by_zero"):
        failures = sayso.log.count("update_failed")
        sayso.telegram.deliver(sayso.telegram.message(chat.user_id, "/todo"))
        until(lambda: sayso.log.count("update_failed") > failures)  # So the two run out of tries at different times.
        sayso.telegram.deliver(last := sayso.telegram.message(other.user_id, "/todo"))
        confirmed = last["update_id"] + 1
        sayso.telegram.wait(lambda: sayso.telegram.calls_to("getUpdates")[-1].parameters.get("offset") == confirmed)
    for each in (chat, other):
        assert "send it again" in sayso.telegram.wait_for_message(each.user_id).text
        assert len(each.messages) == 1


def test_the_approval_stands_when_answering_the_tap_fails(sayso, chat):
    preview, fault = chat.propose(), sayso.telegram.fail("answerCallbackQuery", SERVER_ERROR)
    chat.press(preview, "Approve")
    sayso.telegram.wait(lambda: fault.hits)
    assert ("Todo created" in chat.settle().text, len(chat.todos())) == (True, 1)


def test_readiness_says_why_polling_is_refused_and_the_poller_backs_off(sayso):
    telegram = Telegram(TelegramSettings(telegram_token=sayso.telegram.token, telegram_api_url=sayso.telegram.url))
    telegram.call("setWebhook", {"url": f"{sayso.url}/elsewhere", "secret_token": "another"})
    until(lambda: "has a webhook" in sayso.readiness()[1])
    assert not sayso.telegram.calls_to("deleteWebhook")
    telegram.call("deleteWebhook")
    sayso.wait_until_ready()

    conflict = sayso.telegram.fail("getUpdates", refuse(409, "Conflict: terminated by other getUpdates"), times=None)
    sayso.telegram.deliver({"update_id": 1})
    sayso.telegram.wait(lambda: conflict.hits >= 3)
    assert sayso.readiness() == (503, "Another program is polling with this bot token; stop it, or use another bot.\n")
    *_, earlier, later = sayso.telegram.calls_to("getUpdates")
    assert later.at - earlier.at >= 1
