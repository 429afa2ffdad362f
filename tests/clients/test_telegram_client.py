import logging
import traceback

import pytest

from sayso_notifier.channels.telegram.rendering import render
from sayso_shared.chat.messages import Message
from sayso_shared.settings.groups import TelegramSettings
from sayso_shared.telegram.client import Telegram, TelegramError
from tests.fakes.server import answer
from tests.fakes.telegram_faults import HTML_PAGE, SERVER_ERROR, TAKE_THEN_DROP, TAKE_THEN_HANG, Fault, refuse

WORDS = "my private words"


def failure(bot, method="sendMessage", text=WORDS, **options):
    with pytest.raises(TelegramError) as caught:
        bot.call(method, {"chat_id": 1, "text": text}, **options)
    return caught.value


def test_a_call_returns_its_result(bot):
    assert bot.call("getMe")["id"] == bot.bot_id == 7000000001


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (refuse(400, "Bad Request: message is not modified: the content is the same"), "not_modified"),
        (refuse(400, "Bad Request: message to edit not found"), "not_editable"),
        (refuse(400, "Bad Request: message can't be edited"), "not_editable"),
        (refuse(400, "Bad Request: message thread not found"), "no_thread"),
        (refuse(400, "Bad Request: query is too old"), "refused"),
        (refuse(400, "Bad Request: message is too long"), "refused"),
        (refuse(400, f"Bad Request: can't parse entities: {WORDS}"), "refused"),
        (refuse(400, "Bad Request: Chat Not Found"), "blocked"),
        (refuse(403, "Forbidden: bot was blocked by the user"), "blocked"),
        (refuse(403, "Forbidden: user is deactivated"), "blocked"),
        (refuse(403, "Forbidden: bot can't initiate conversation with a user"), "blocked"),
        (refuse(401, "Unauthorized"), "unauthorized"),
        (refuse(404, "Not Found"), "unauthorized"),
        (refuse(409, "Conflict: can't use getUpdates method while webhook is active"), "webhook_active"),
        (refuse(409, "Conflict: terminated by setWebhook request"), "webhook_active"),
        (refuse(409, "Conflict: terminated by other getUpdates request"), "other_poller"),
        (refuse(413, None), "refused"),
        (SERVER_ERROR, "unavailable"),
        (HTML_PAGE, "unavailable"),
        (Fault(lambda _: answer(403, f"<p>{WORDS}</p>".encode())), "unavailable"),
        (Fault(lambda _: answer(200, [WORDS])), "unavailable"),
        (Fault(lambda _: answer(200, {"ok": True})), "unavailable"),
        (TAKE_THEN_DROP, "no_response"),
        (TAKE_THEN_HANG, "no_response"),
    ],
)
def test_a_failure_is_one_call_and_a_kind_with_nothing_private(telegram, bot, caplog, fault, kind):
    caplog.set_level(logging.DEBUG)
    telegram.fail("sendMessage", fault)
    error = failure(bot, timeout=0.3 if fault is TAKE_THEN_HANG else 10)
    assert (error.kind, error.args) == (kind, (kind,))
    assert len(telegram.wait(lambda: telegram.calls)) == 1
    written = "".join(traceback.format_exception(error)) + caplog.text
    assert telegram.token not in written
    assert WORDS not in written


@pytest.mark.parametrize(("asked", "wait"), [(7, 7), (None, 1), ("soon", 1), (-5, 1), (10**30, 86400)])
def test_throttling_always_gives_a_usable_wait(telegram, bot, asked, wait):
    telegram.fail("sendMessage", refuse(429, "Too Many Requests", retry_after=asked))
    error = failure(bot)
    assert (error.kind, error.retry_after) == ("throttled", wait)


def test_a_refused_connection_is_unreachable(telegram, bot):
    telegram.down()
    assert failure(bot).kind == "unreachable"


def test_a_wrong_token_is_unauthorized(telegram):
    settings = TelegramSettings(_env_file=None, telegram_token="1:wrong", telegram_api_url=telegram.url)
    assert failure(Telegram(settings)).kind == "unauthorized"


def test_text_that_cannot_be_encoded_is_refused(telegram, bot):
    assert failure(bot, text="\ud800").kind == "refused"
    assert telegram.calls == []


def test_no_update_can_spoil_its_batch(telegram, bot):
    telegram.deliver(b'{"update_id":1,"deep":%b}' % (b"[" * 50_000 + b"]" * 50_000))
    telegram.deliver(b'{"update_id":2,"text":"\\ud800 \xff"}')
    for number in range(3, 101):
        telegram.deliver({"update_id": number, "text": "😀" * 4096})
    updates = bot.call("getUpdates")
    assert [update["update_id"] for update in updates] == list(range(1, 101))
    assert (updates[1]["text"], updates[-1]["text"]) == ("\ud800 \ufffd", "😀" * 4096)


@pytest.mark.parametrize(
    ("result", "kind"),
    [({"file_size": 1}, "unavailable"), ({"file_path": "media/gone"}, "unavailable"), ({"file_size": 1}, "too_large")],
    ids=["no path", "gone", "larger than stated"],
)
def test_a_download_trusts_neither_the_path_nor_the_stated_size(telegram, bot, result, kind):
    file_id = telegram.add_file(bytes(101))
    if kind == "too_large":
        result = result | {"file_path": f"media/{file_id}"}
    telegram.fail("getFile", Fault(lambda _: answer(200, {"ok": True, "result": result})))
    with pytest.raises(TelegramError, match=kind):
        bot.download(file_id, limit=100, timeout=5)


@pytest.mark.parametrize("count", [99, 100])
def test_values_stay_inert_however_many_there_are(telegram, bot, count):
    message = Message("Title", fields=[("Site", f"site{number}.example") for number in range(count)])
    bot.call("sendMessage", {"chat_id": 1, **render(message)})
    [shown] = telegram.messages(1)
    assert (shown.text.count(".example"), shown.auto_links, telegram.violations) == (count, [], [])
