"""What the ingress makes of each kind of update."""

import json
import re
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso_ingress.telegram.handling import BAD_INVITE, GROUP, STRANGER
from tests.fakes.media import photo, seen
from tests.fakes.model_scripts import says


def post(sayso, body, secret):
    headers = {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
    try:
        with urllib.request.urlopen(urllib.request.Request(f"{sayso.url}/telegram/webhook", body, headers)) as response:
            return response.status
    except urllib.error.HTTPError as refusal:
        return refusal.code


@pytest.mark.parametrize("secret", [None, "wrong", "é"])
def test_an_update_without_the_secret_is_refused(sayso, chat, secret):
    body = json.dumps(sayso.telegram.message(chat.user_id, "/help")).encode()
    assert post(sayso, body, secret) == 403
    assert chat.rows("inputs") == []
    assert post(sayso, body, sayso.telegram.api.webhook_secret) == 200
    assert chat.settle()


def test_an_update_over_a_megabyte_is_refused(sayso, chat):
    body = json.dumps(sayso.telegram.message(chat.user_id, "/help")).encode()
    assert sayso.telegram.deliver(body.ljust(2**20 + 1)) == 413
    assert post(sayso, iter([body.ljust(2**20 + 1)]), sayso.telegram.api.webhook_secret) == 413
    assert chat.rows("inputs") == []
    assert sayso.telegram.deliver(body.ljust(2**20)) == 200


def test_telegram_is_told_which_kinds_of_update_to_send(sayso):
    assert sayso.telegram.api.allowed_updates == ["message", "edited_message", "callback_query", "my_chat_member"]


def test_an_update_that_cannot_be_understood_is_acknowledged_and_the_next_message_works(sayso, chat):
    unknown_kind = {"update_id": 1, "invented": sayso.telegram.message(chat.user_id, "/help")["message"]}
    bodies = [b"", b"{", b"\xff", b"[]", b"null", b"[" * 100_000, unknown_kind, {"update_id": 2, "message": 7}]
    assert [sayso.telegram.deliver(body) for body in bodies] == [200] * len(bodies)
    preview = chat.propose()
    assert chat.messages == [preview]


def test_odd_bytes_or_depth_in_one_field_do_not_cost_the_update(sayso, chat):
    message = json.dumps(sayso.telegram.message(chat.user_id, "/todo", invented="ODD")).encode()
    sayso.telegram.deliver(message.replace(b'"ODD"', b"[" * 5000 + b"]" * 5000))
    tap = sayso.telegram.tap(chat.user_id, chat.settle(), data="ODD")
    sayso.telegram.deliver(json.dumps(tap).encode().replace(b"ODD", b"\xff"))
    assert ("Just write" in chat.last.text, sayso.telegram.toast(tap)) == (True, "This button is no longer available.")


def test_pasted_formatted_text_is_a_request_like_any_other(chat):
    words = ["Remind me to ", {"type": "bold", "text": "call Jane"}, " on 2031-05-20"]
    chat.tap(chat.say(rich_message={"blocks": [{"type": "paragraph", "text": words}]}), "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]


@pytest.mark.parametrize("character", ["\0", "\ud800"], ids=["NUL", "surrogate"])
def test_text_that_postgres_cannot_hold_is_still_answered(chat, character):
    assert chat.say(f"hello {character} there")
    assert chat.propose()


def test_the_same_update_five_times_at_once_makes_one_preview(sayso, chat):
    update = sayso.telegram.message(chat.user_id, f"Remind me to call {chat.name} on 2031-05-20")
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(sayso.telegram.deliver, [update] * 5)) == [200] * 5
    chat.settle()
    assert (len(chat.messages), len(chat.model.requests_about(chat.name))) == (1, 2)


def test_update_ids_may_start_again_lower(sayso, chat):
    chat.say("/help")
    chat.deliver(sayso.telegram.message(chat.user_id, "/todo") | {"update_id": 3})
    assert "Just write" in chat.settle().text


def test_a_stranger_gets_one_fixed_reply_and_nothing_is_kept(sayso):
    stranger = sayso.stranger()
    for _ in range(3):
        sayso.telegram.deliver(sayso.telegram.message(stranger, "a stranger's words"))
    sayso.telegram.wait_for_message(stranger)
    sayso.person().say("/help")
    assert [message.text for message in sayso.telegram.messages(stranger)] == [STRANGER]
    assert sayso.model.requests_about("a stranger's words") == []
    assert "stranger's words" not in str(sayso.sql("SELECT body FROM inputs"))


def test_a_group_is_told_to_write_in_private_only_when_it_addresses_the_bot(sayso, chat):
    def say_in(group, text):
        chat.deliver(sayso.telegram.message(chat.user_id, text, chat={"id": group, "type": "supergroup"}))

    say_in(-1001, "Remind me to talk on 2031-05-20")
    say_in(-1001, "/help@another_bot")
    say_in(-1002, "@sayso_bot remind me to talk")
    assert sayso.telegram.wait_for_message(-1002).text == GROUP
    assert (sayso.telegram.messages(-1001), chat.rows("inputs")) == ([], [])


def test_an_invite_links_one_account_once(sayso):
    sayso.cli("user", "add", "Invited")
    [code] = set(re.findall(r"t\.me/sayso_bot\?start=([\w-]+)", sayso.cli("user", "invite", "Invited")))
    first, second = sayso.stranger(), sayso.stranger()
    for user_id in (first, second):
        sayso.telegram.deliver(sayso.telegram.message(user_id, f"/start {code}"))
    assert "Tell me what you want" in sayso.telegram.wait_for_message(first).text
    assert sayso.telegram.wait_for_message(second).text == BAD_INVITE
    assert code not in str(sayso.sql("SELECT body FROM inputs")) + sayso.log


def test_an_edit_is_never_a_new_request(sayso, chat):
    update = chat.send("Remind me to call Jane on 2031-05-20")
    preview = chat.settle()
    chat.deliver(sayso.telegram.edited(update, "Remind me to call Eve on 2031-05-20"))
    assert "Send the correction as a new message" in chat.settle().text
    chat.tap(preview, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]


def test_stickers_and_files_get_a_fixed_reply_and_service_notices_none(chat):
    chat.say(pinned_message={})
    assert chat.messages == []
    assert "can't read that" in chat.say(sticker={"file_id": "x"}).text
    for _ in range(3):
        chat.say(document={"file_id": "x"}, media_group_id="77")
    assert (len(chat.messages), chat.rows("context_receipts")) == (2, [])


def test_the_caption_under_the_last_of_several_files_is_acted_on_without_them(chat):
    chat.say(document={"file_id": "x"}, media_group_id="78")
    preview = chat.say(document={"file_id": "y"}, caption="Remind me to pay on 2031-05-20", media_group_id="78")
    assert "I left it out" in chat.messages[-2].text
    chat.tap(preview, "Approve")
    assert chat.todos() == [("pay", "2031-05-20")]


@pytest.mark.parametrize("origin", [{"forward_origin": {"type": "hidden_user"}}, {"via_bot": {"id": 1}}])
def test_forwarded_text_is_data_and_never_a_command(chat, origin):
    preview = chat.propose()
    chat.say(f"/discard {chat.name}", says("What should I do with it?"), **origin)
    assert chat.model.requests_about(chat.name)[-1].last_user_text == f"<excerpt>/discard {chat.name}</excerpt>"
    assert chat.tap(preview, "Approve") == "Approved"


def test_quoted_text_is_an_excerpt_and_its_clock_time_is_not_the_persons(chat):
    quoted = {"message_id": 1, "from": {"id": 5}, "text": "Party at 8pm"}
    preview = chat.say(f"Remind me to answer {chat.name} on 2031-05-20", reply_to_message=quoted)
    assert chat.model.requests_about(chat.name)[0].last_user_text.startswith("<excerpt>Party at 8pm</excerpt>\nRemind")
    assert preview.button("Approve")


def test_an_answer_goes_to_the_topic_that_asked(chat):
    assert chat.say("/help", thread_id=42).thread_id == 42
    assert chat.say("/help").thread_id is None
    stranger = chat.sayso.stranger()
    chat.deliver(chat.telegram.message(stranger, "hello", thread_id=43))
    assert chat.telegram.wait_for_message(stranger).thread_id == 43


def test_a_forwarded_photos_caption_is_shown_and_is_data_too(sayso, chat):
    sayso.media.reply = seen("A poster")
    sizes = [{"file_id": chat.telegram.add_file(photo()), "width": 4, "height": 3}]
    offer = chat.say(photo=sizes, caption=f"/discard {chat.name}", forward_origin={"type": "channel"})
    assert offer.literals == [f"A poster\n\n/discard {chat.name}"]
    chat.tap(offer, "Use this text")
    assert chat.model.requests_about(chat.name)[0].last_user_text == f"<excerpt>{offer.literals[0]}</excerpt>"
