"""With no public address, the ingress fetches updates itself."""

from shared.settings import TelegramSettings
from shared.telegram.client import Telegram
from tests.fakes.telegram_faults import refuse
from tests.kit.waiting import until


def test_the_journey_by_polling(own_sayso):
    sayso = own_sayso(public_url=None)
    chat = sayso.person()
    sayso.telegram.deliver(b'{"update_id": 5, "message": ' + b"[" * 5000 + b"]" * 5000 + b"}")
    assert chat.tap(chat.propose("call Jane"), "Approve") == "Approved"
    assert chat.todos() == [("call Jane", "2031-05-20")]
    assert sayso.telegram.calls_to("sendChatAction", chat.user_id)

    chat.deliver(sayso.telegram.message(chat.user_id, "/todo") | {"update_id": 7})
    assert "Just write" in chat.settle().text
    sayso.telegram.wait(lambda: sayso.telegram.calls_to("getUpdates")[-1].parameters.get("offset") == 8)


def test_readiness_says_why_polling_is_refused(own_sayso):
    sayso = own_sayso(public_url=None)
    telegram = Telegram(TelegramSettings(telegram_token=sayso.telegram.token, telegram_api_url=sayso.telegram.url))
    telegram.call("setWebhook", {"url": f"{sayso.url}/elsewhere", "secret_token": "another"})
    until(lambda: "has a webhook" in sayso.readiness()[1])
    assert not sayso.telegram.calls_to("deleteWebhook")
    telegram.call("deleteWebhook")
    until(lambda: sayso.readiness()[0] == 200)

    sayso.telegram.fail("getUpdates", refuse(409, "Conflict: terminated by other getUpdates request"), times=None)
    sayso.telegram.deliver({"update_id": 1})
    until(
        lambda: (
            sayso.readiness() == (503, "Another program is polling with this bot token: stop it, or use another bot.\n")
        )
    )
