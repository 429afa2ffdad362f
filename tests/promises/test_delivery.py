"""Outgoing messages: in order for each chat, paced, and retried by the kind of failure."""

import pytest

from sayso_notifier.giving_up import MISSING
from sayso_shared.workers.worker import LONGEST_WAIT
from tests.fakes import Gate
from tests.fakes.model_scripts import says
from tests.fakes.telegram_faults import SERVER_ERROR, TAKE_THEN_DROP, hold, refuse, throttle
from tests.kit.tripwire import trigger
from tests.kit.waiting import until

ZONES = ["Asia/Tokyo", "Europe/Paris", "America/Lima", "Africa/Cairo", "Asia/Seoul", "Europe/Oslo"]


def ask_six_things(chat):
    for zone in ZONES:
        chat.send(f"/timezone {zone}")


def answers(chat):
    chat.settle()
    return [zone for message in chat.messages for zone in ZONES if zone in message.text]


def test_several_notifiers_keep_each_chat_in_order_with_one_send_at_a_time(sayso):
    chats, gate = [sayso.person() for _ in range(8)], Gate()
    sayso.telegram.fail("sendMessage", hold(gate), chat=chats[0].user_id)
    for chat in chats:
        ask_six_things(chat)
    assert [answers(chat) for chat in chats[1:]] == [ZONES] * 7
    assert len(sayso.telegram.calls_to("sendMessage", chats[0].user_id)) == 1
    gate.release()
    assert answers(chats[0]) == ZONES
    assert len(sayso.workers("notifier")) == 2


def test_a_throttled_chat_waits_as_told_and_others_do_not(sayso, chat):
    sayso.telegram.fail("sendMessage", throttle(2), chat=chat.user_id)
    ask_six_things(chat)
    assert sayso.person().say("/help")
    assert chat.messages == []
    assert answers(chat) == ZONES
    first, second, *_ = sayso.telegram.calls_to("sendMessage", chat.user_id)
    assert second.at - first.at >= 2


def test_no_wait_is_longer_than_the_sweep_believes(sayso, chat):
    sayso.telegram.fail("sendMessage", throttle(3600), chat=chat.user_id)
    chat.send("/todo")
    [row] = until(lambda: [row for row in chat.rows("outbox") if row.tries and not row.lease_owner])
    assert round((row.due_at - row.created_at).total_seconds() / LONGEST_WAIT) == 1
    sayso.sql("DELETE FROM outbox WHERE chat_id = %s", chat.id)


def test_everything_arrives_in_order_after_telegram_was_down(fragile):
    chat = fragile.person()
    fragile.telegram.down()
    try:
        ask_six_things(chat)
        until(lambda: any(row.tries >= 2 and row.lease_owner is None for row in chat.rows("outbox")))
    finally:
        fragile.telegram.up()
    assert answers(chat) == ZONES


def test_messages_that_only_waited_for_over_a_day_are_still_sent(sayso, chat):
    sayso.sql(
        "INSERT INTO outbox (chat_id, message_id, verb, body, due_at, tries, created_at) VALUES"
        " (%s, gen_random_uuid(), 'send', json_build_object('text', 'old'), now(), 3, now() - interval '2 days')",
        chat.id,
    )
    assert chat.settle().text == "old"


def test_an_edit_whose_reply_is_lost_is_repeated_and_makes_no_copy(sayso, chat):
    preview = chat.propose()
    sayso.telegram.fail("editMessageText", TAKE_THEN_DROP, chat=chat.user_id)
    chat.tap(preview, "Approve")
    assert ["Todo created" in message.text for message in chat.messages] == [True]
    assert len(sayso.telegram.calls_to("editMessageText", chat.user_id)) == 2


def test_an_edit_that_is_refused_for_good_becomes_a_new_message(sayso, chat):
    preview = chat.propose()
    sayso.telegram.fail("editMessageText", refuse(400, "Bad Request: message to edit not found"), chat=chat.user_id)
    chat.tap(preview, "Approve")
    assert ["Todo created" in message.text for message in chat.messages] == [False, True]


def test_a_slow_result_also_arrives_as_a_new_message(fragile):
    chat = fragile.person()
    preview = chat.propose()
    with trigger(fragile, "BEFORE INSERT ON attempts FOR EACH ROW", "NEW.created_at = now() - interval '11 seconds'"):
        chat.tap(preview, "Approve")
    assert ["Todo created" in message.text for message in chat.messages] == [True, True]
    assert chat.current(preview).buttons == {}


def test_a_result_that_telegram_held_up_also_arrives_as_a_new_message(sayso, chat):
    preview = chat.propose()
    sayso.telegram.fail("editMessageText", SERVER_ERROR, chat=chat.user_id)
    chat.press(preview, "Approve")
    sayso.telegram.wait(lambda: sayso.telegram.calls_to("editMessageText", chat.user_id))
    sayso.sql("UPDATE outbox SET late_at = now() WHERE chat_id = %s AND late_at IS NOT NULL", chat.id)
    chat.settle()
    assert ["Todo created" in message.text for message in chat.messages] == [True, True]


def test_a_lapsed_lease_behind_an_earlier_row_does_not_jam_the_chat(sayso, chat):
    sayso.sql(
        "INSERT INTO outbox (chat_id, message_id, verb, body, due_at, lease_owner)"
        " SELECT %s, gen_random_uuid(), 'send', json_build_object('text', n::text), now(), nullif(n, 1)"
        " FROM generate_series(1, 2) AS n",
        chat.id,
    )
    chat.settle()
    assert sorted(message.text for message in chat.messages) == ["1", "2"]


def test_answers_overtake_a_chats_unasked_messages_and_each_kind_keeps_its_order(sayso, chat):
    rows = [("ring 1", True), ("ring 2", True), ("answer 1", False), ("ring 3", True), ("answer 2", False)]
    queue(chat, [(text, "send", text, unasked) for text, unasked in rows])
    assert [message.text for message in chat.messages] == ["answer 1", "answer 2", "ring 1", "ring 2", "ring 3"]


def test_a_result_does_not_overtake_the_ring_that_it_replaces(sayso, chat):
    queue(chat, [("a", "send", "digest", True), ("b", "send", "ring", True), ("b", "edit", "result", False)])
    assert [message.text for message in chat.messages] == ["result", "digest"]


def queue(chat, rows):
    """Have these rows, each a message's name, a verb, a text and whether it is unasked, wait together and be sent."""
    chat.sayso.sql(
        "INSERT INTO outbox (chat_id, message_id, verb, body, unasked, due_at)"
        " SELECT %s, md5(name)::uuid, verb, json_build_object('text', text), unasked, now()"
        " FROM unnest(%s::text[], %s::text[], %s::text[], %s::bool[]) AS row (name, verb, text, unasked)",
        chat.id,
        *map(list, zip(*rows, strict=True)),
    )
    chat.settle()


def test_a_stale_notice_of_blocking_drops_no_result(sayso, chat):
    preview, blocked = chat.propose(), sayso.telegram.block(chat.user_id)
    chat.deliver(blocked)
    sayso.telegram.unblock(chat.user_id)
    chat.tap(preview, "Approve")
    chat.deliver(blocked)
    assert "Todo created" in chat.last.text
    assert sayso.sql("SELECT blocked FROM chats WHERE id = %s", chat.id) == [(False,)]


def test_the_approval_stands_when_answering_the_tap_fails(sayso, chat):
    preview = chat.propose()
    fault = sayso.telegram.fail("answerCallbackQuery", refuse(400, "Bad Request: query is too old"), chat=chat.user_id)
    chat.press(preview, "Approve")
    assert ("Todo created" in chat.settle().text, len(chat.todos()), fault.hits) == (True, 1, 1)


def test_a_message_that_is_refused_for_good_is_not_sent_again_and_the_person_is_told(sayso, chat):
    sayso.telegram.fail("sendMessage", refuse(400, "Bad Request: message is too long"), chat=chat.user_id)
    chat.say("Remind me to call Jane on 2031-05-20")
    assert [(message.text, message.buttons) for message in chat.messages] == [(MISSING.text, {})]
    assert [(row.state, bool(row.lost_at)) for row in chat.rows("outbox")] == [("dropped", True), ("sent", False)]


def test_sending_stops_for_a_blocked_bot_and_the_task_stands(sayso, chat):
    preview = chat.propose()
    tap = sayso.telegram.tap(chat.user_id, preview, "Approve")
    sayso.telegram.block(chat.user_id)
    chat.deliver(tap)
    chat.settle()
    assert (len(chat.todos()), len(sayso.telegram.calls_to("editMessageText", chat.user_id))) == (1, 1)
    assert sayso.sql("SELECT blocked FROM chats WHERE id = %s", chat.id) == [(True,)]
    chat.deliver(sayso.telegram.unblock(chat.user_id))
    chat.say("/todo")
    assert ["Just write" in chat.messages[-2].text, chat.last.text] == [True, MISSING.text]
    assert "Just write" in chat.say("/todo").text


@pytest.mark.parametrize("how", ["blocked", "unlinked"])
def test_nothing_is_sent_to_a_chat_that_has_gone_meanwhile(sayso, chat, how):
    gate = Gate()
    sayso.telegram.fail("sendMessage", hold(gate), chat=chat.user_id)
    chat.send(f"a long story {chat.name}", says("word " * 2000))
    gate.wait_for_call()
    chat.deliver(sayso.telegram.block(chat.user_id)) if how == "blocked" else sayso.cli("user", "unlink", chat.name)
    gate.release()
    chat.settle()
    assert len(sayso.telegram.calls_to("sendMessage", chat.user_id)) == 1 < len(chat.rows("outbox"))


def test_a_message_for_a_deleted_topic_is_sent_outside_it(sayso, chat):
    update = sayso.telegram.message(chat.user_id, "/help", thread_id=9)
    sayso.telegram.delete_thread(chat.user_id, 9)
    chat.deliver(update)
    assert chat.settle().thread_id is None


def test_sends_are_paced_for_each_chat_and_overall(own_sayso):
    sayso = own_sayso("--notifier", "2", telegram_sends_per_second=20)
    busy, others = sayso.person(), [sayso.person() for _ in range(30)]
    ask_six_things(busy)
    assert answers(busy) == ZONES
    times = [call.at for call in sayso.telegram.calls_to("sendMessage")]
    assert all(later - earlier >= 2.9 for earlier, later in zip(times, times[3:], strict=False))
    for chat in others:
        chat.send("/todo")
    assert all(chat.settle() for chat in others)
    times = [call.at for call in sayso.telegram.calls_to("sendMessage")][6:]
    assert times[-1] - times[0] >= 1.3
