"""Other tests prove something only if the fakes refuse what the real services refuse."""

import json
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest

from sayso_shared.http import HttpClient
from sayso_shared.telegram.client import TelegramError
from tests.fakes import FakeModel, Gate
from tests.fakes.model_scripts import fails, held, propose, says, sequence
from tests.fakes.server import Server, answer
from tests.fakes.telegram_faults import TAKE_THEN_DROP, hold, throttle

ANN, BOB = 11, 12
PLAIN = {"link_preview_options": {"is_disabled": True}, "reply_markup": {"inline_keyboard": []}}


def send(bot, text="Hello", method="sendMessage", **fields):
    return bot.call(method, {"chat_id": ANN, "text": text} | PLAIN | fields)


def code(offset, length):
    return {"type": "code", "offset": offset, "length": length}


def keyboard(data):
    return {"inline_keyboard": [[{"text": "Approve todo", "callback_data": data}]]}


@pytest.mark.parametrize(
    "mistake",
    [
        {"parse_mode": "HTML"},
        {"message_thread_id": None},
        {"text": " \n"},
        {"text": "😀" * 2049},
        {"entities": [code(0, 6)]},
        {"entities": [code(0, 3), code(2, 3)]},
        {"text": "😀", "entities": [code(0, 1)]},
        {"reply_markup": keyboard("é" * 33)},
        {"method": "editMessageText", "message_id": 5},
        {"method": "sendTelegram"},
    ],
)
def test_telegram_refuses_and_records_our_mistakes(telegram, bot, mistake):
    with pytest.raises(TelegramError):
        send(bot, **mistake)
    assert (len(telegram.violations), telegram.messages(ANN)) == (1, [])


def test_telegram_rewrites_text_and_links_what_is_not_code(telegram, bot):
    send(bot, "\n 😀\r /a\tx.org /b @someone https://y.org/z 3/4", entities=[code(6, 8)])
    [message] = telegram.messages(ANN)
    assert message.text == "😀 /a x.org /b @someone https://y.org/z 3/4"
    assert message.literals == ["/a x.org"]
    assert message.auto_links == ["/b", "@someone", "https://y.org/z"]
    assert telegram.violations == ["Telegram rewrote the values ['/a\\tx.org']"]


def test_an_edit_keeps_the_earlier_version_and_must_change_something(telegram, bot):
    sent = send(bot, reply_markup=keyboard("a:1"))
    send(bot, "Done", "editMessageText", message_id=sent["message_id"])
    with pytest.raises(TelegramError, match="not_modified"):
        send(bot, "Done", "editMessageText", message_id=sent["message_id"])
    message = telegram.wait_for_message(ANN, "Done")
    assert (message.buttons, message.earlier[0].buttons) == ({}, {"Approve todo": "a:1"})
    telegram.delete(message)
    with pytest.raises(TelegramError, match="not_editable"):
        bot.call("editMessageReplyMarkup", {"chat_id": ANN, "message_id": message.id, "reply_markup": keyboard("a:2")})
    assert telegram.violations == []


def test_blocked_people_and_deleted_topics_cannot_be_written_to(telegram, bot):
    telegram.message(ANN, "Hi", thread_id=4)
    assert send(bot, message_thread_id=4)["message_thread_id"] == 4
    telegram.delete_thread(ANN, 4)
    with pytest.raises(TelegramError, match="no_thread"):
        send(bot, message_thread_id=4)
    telegram.block(ANN)
    with pytest.raises(TelegramError, match="blocked"):
        send(bot)


def test_an_offset_confirms_earlier_updates_unless_it_is_far_ahead(telegram, bot):
    first, second = telegram.message(ANN, "one"), telegram.message(ANN, "two")
    telegram.deliver(first)
    telegram.deliver(second)
    assert bot.call("getUpdates", {"offset": second["update_id"] + 1000}) == [first, second]
    assert bot.call("getUpdates", {"offset": second["update_id"]}) == [second]
    telegram.deliver(first)
    assert bot.call("getUpdates", {"offset": second["update_id"] + 1}) == [first]
    assert bot.call("getUpdates", {"offset": first["update_id"] + 1}) == []


def test_a_long_poll_ends_when_displaced_or_when_an_update_comes(telegram, bot):
    with ThreadPoolExecutor(2) as threads:
        polls = [threads.submit(bot.call, "getUpdates", {"timeout": 30}) for _ in range(2)]
        [displaced], [waiting] = wait(polls, return_when=FIRST_COMPLETED)
        telegram.deliver(update := telegram.message(ANN, "Hi"))
    assert (displaced.exception().kind, waiting.result()) == ("other_poller", [update])


def test_a_webhook_is_retried_and_its_reply_is_carried_out_once(telegram, bot):
    secrets = []

    def webhook(request):
        secrets.append(request.headers["X-Telegram-Bot-Api-Secret-Token"])
        tap_id = json.loads(request.body)["callback_query"]["id"]
        toast = {"method": "answerCallbackQuery", "callback_query_id": tap_id, "text": f"Try {len(secrets)}"}
        return answer(503 if len(secrets) < 3 else 200, toast)

    send(bot, reply_markup=keyboard("a:1"))
    tap = telegram.tap(ANN, telegram.wait_for_message(ANN, button="Approve"), "Approve")
    with Server(webhook) as ingress:
        with pytest.raises(TelegramError, match="refused"):
            bot.call("setWebhook", {"url": f"{ingress.url}/hook", "secret_token": "a+b="})
        bot.call("setWebhook", {"url": f"{ingress.url}/hook", "secret_token": "s"})
        statuses = telegram.deliver(tap), telegram.deliver(tap, until_accepted=True), telegram.deliver(tap)
    assert (statuses, secrets, telegram.toast(tap)) == ((503, 200, 200), ["s"] * 4, "Try 3")
    with pytest.raises(TelegramError, match="webhook_active"):
        bot.call("getUpdates")


def test_a_fault_hits_only_its_chat_and_only_so_often(telegram, bot):
    telegram.fail("sendMessage", throttle(3), chat=ANN)
    telegram.fail("sendMessage", TAKE_THEN_DROP, chat=ANN)
    send(bot, chat_id=BOB)
    for kind in ("throttled", "no_response"):
        with pytest.raises(TelegramError, match=kind):
            send(bot, kind)
    send(bot, "fine")
    assert [message.text for message in telegram.messages(ANN)] == ["no_response", "fine"]


def test_a_held_send_shows_only_once_released(telegram, bot):
    with ThreadPoolExecutor(1) as thread, Gate() as gate:
        telegram.fail("sendMessage", hold(gate))
        thread.submit(send, bot)
        gate.wait_for_call()
        assert telegram.messages(ANN) == []
    assert telegram.wait_for_message(ANN).text == "Hello"


def test_a_file_can_be_downloaded(telegram, bot):
    path = bot.call("getFile", {"file_id": telegram.add_file(b"sound")})["file_path"]
    files = HttpClient(f"{telegram.url}/file/bot{telegram.token}")
    assert files.request("GET", f"/{path}", timeout=5).content == b"sound"


def ask(model, words="Hello", tool="skill_load", **fields):
    body = {"model": "m", "max_tokens": 9, "tool_choice": {"type": "auto"}, "system": "load_nonce: n-1"}
    body |= {"tools": [{"name": tool, "input_schema": {"type": "object"}}]}
    body |= {"messages": [{"role": "user", "content": words}]}
    client = HttpClient(model.url, {"x-api-key": model.key, "anthropic-version": "2023-06-01"})
    return client.request("POST", "/v1/messages", json=body | fields, timeout=5)


def said(model, *question):
    return json.loads(ask(model, *question).content)


@pytest.mark.parametrize(
    "mistake",
    [
        {"max_tokens": None},
        {"tools": []},
        {"tool": "skill.load"},
        {"tool": "skill_invoke", "system": ""},
        {"tool_choice": {"type": "any"}},
        {"messages": []},
        {"messages": [{"role": "assistant", "content": "Hi"}]},
        {"words": " "},
        {"words": [{"type": "tool_result"}]},
    ],
)
def test_the_model_refuses_and_records_our_mistakes(mistake):
    with FakeModel() as model:
        assert ask(model, **mistake).status_code == 400
        assert len(model.violations) == 1


def test_the_script_of_the_latest_phrase_answers_both_calls(model):
    model.on("old words", says("Old"))
    model.on("call Jane", sequence(fails(500), propose(description="Call Jane").but(plugin="other")))
    assert ask(model, "old words, call Jane").status_code == 500
    load, invoke = (said(model, "call Jane", tool)["content"][-1] for tool in ("skill_load", "skill_invoke"))
    assert load["input"] == {"plugin": "todo"}
    assert invoke["input"] == {
        "plugin": "other",
        "action": "propose_create",
        "input": {"description": "Call Jane"},
        "load_nonce": "n-1",
    }
    assert said(model, "call Jane, old words")["content"][-1]["text"] == "Old"


def test_an_unscripted_model_understands_one_sentence(model):
    call = said(model, "Remind me to rest on 2031-05-20", "skill_invoke")["content"][-1]
    assert call["input"]["input"] == {"description": "rest", "date": "2031-05-20"}
    assert said(model)["stop_reason"] == "end_turn"


def test_a_held_model_call_does_not_hold_others(model):
    with ThreadPoolExecutor(1) as thread, Gate() as gate:
        model.on("slow", held(gate, says("At last")))
        slow = thread.submit(ask, model, "slow")
        gate.wait_for_call()
        assert (ask(model).status_code, slow.done()) == (200, False)
    assert "At last" in slow.result().text
