"""A message outlasts an outage of Telegram, is shown at most twice, and is never given up on in silence."""

import pytest

from sayso_notifier.channels.telegram.pacing import Pace
from sayso_notifier.channels.telegram.sending import MOST_EDIT_TRIES
from sayso_notifier.giving_up import MISSING
from sayso_notifier.outbox import begin_sends, claim_deliveries
from sayso_shared.db.database import Database
from tests.fakes.telegram_faults import HANG_UP, HTML_PAGE, SERVER_ERROR, TAKE_THEN_504, TAKE_THEN_DROP
from tests.kit.installation import Installation
from tests.kit.waiting import until

TO_A_CHAT = ("sendMessage", "sendChatAction")


def sends(chat):
    return len(chat.telegram.calls_to("sendMessage", chat.user_id))


def probes(chat):
    return len(chat.telegram.calls_to("sendChatAction", chat.user_id))


def hurry_until(chat, condition):
    """Skips the chat's waits between tries."""
    hurry = "UPDATE outbox SET due_at = now() WHERE chat_id = %s AND stalled AND due_at > now() AND lease_owner IS NULL"

    def hurried():
        if chat.sayso.sql(hurry + " RETURNING 1", chat.id):
            chat.sayso.person().send("/todo")  # Its answer wakes a notifier sooner than the sweep would.
        return condition()

    until(hurried, explain=chat.sayso.explain)


def hurry(chat):
    hurry_until(chat, lambda: chat.rows("outbox") and all(row.state != "pending" for row in chat.rows("outbox")))


@pytest.mark.parametrize(
    ("fault", "copies"),
    [(HANG_UP, 1), (SERVER_ERROR, 1), (HTML_PAGE, 1), (TAKE_THEN_504, 2)],
    ids=["closed", "500", "502", "504 after delivery"],
)
def test_an_outage_costs_one_send_in_all(sayso, chat, fault, copies):
    other = sayso.person()
    for each in (chat, other):
        sayso.telegram.fail(TO_A_CHAT, fault, chat=each.user_id, times=None)
    chat.send("/todo")
    hurry_until(chat, lambda: probes(chat) >= 2)
    other.send("/todo")
    until(lambda: probes(other))
    assert (sends(chat), sends(other)) == (1, 0)
    connections = sayso.telegram.connections
    sayso.telegram.clear_faults()
    for each in (chat, other):
        hurry(each)
    assert ["Just write" in message.text for message in chat.messages + other.messages] == [True] * (copies + 1)
    assert sayso.telegram.connections > connections


def test_an_answer_outlasts_an_outage_of_days(sayso, chat):
    with sayso.telegram.fail(TO_A_CHAT, SERVER_ERROR, chat=chat.user_id, times=None):
        chat.send("/todo")
        until(lambda: sends(chat))
        sayso.sql("UPDATE outbox SET created_at = now() - interval '3 days' WHERE chat_id = %s", chat.id)
        hurry_until(chat, lambda: probes(chat) >= 2)
    hurry(chat)
    assert "Just write" in chat.last.text


@pytest.mark.parametrize("fault", [TAKE_THEN_504, TAKE_THEN_DROP], ids=["504", "closed"])
def test_after_two_unsure_sends_the_person_is_told(sayso, chat, fault):
    sayso.telegram.fail("sendMessage", fault, chat=chat.user_id, times=2)
    chat.send("/todo")
    hurry(chat)
    assert [message.text == MISSING.text for message in chat.messages] == [False, False, True]


def test_a_notice_that_is_lost_too_comes_at_the_next_contact(sayso, chat):
    sayso.telegram.fail("sendMessage", SERVER_ERROR, chat=chat.user_id, times=3)
    chat.send("/todo")
    hurry(chat)
    assert chat.messages == []
    for _ in range(2):
        chat.say("/todo")
    assert [message.text == MISSING.text for message in chat.messages] == [False, True, False]


@pytest.mark.parametrize("order", [1, -1], ids=["leftover first", "leftover last"])
def test_both_copies_of_a_preview_share_one_approval_and_lose_their_buttons(sayso, chat, order):
    sayso.telegram.fail("sendMessage", TAKE_THEN_DROP, chat=chat.user_id)
    chat.send("Remind me to call Jane on 2031-05-20")
    hurry(chat)
    leftover, preview = chat.messages
    assert [chat.tap(copy, "Approve") for copy in (leftover, preview)[::order]] == ["Approved", "Already done."]
    assert (chat.current(leftover).buttons, len(chat.todos())) == ({}, 1)
    assert "Todo created" in chat.current(preview).text
    assert len(sayso.telegram.calls_to("editMessageReplyMarkup", chat.user_id)) == 1


def test_an_edit_that_always_fails_becomes_a_new_message_and_frees_its_chat(sayso, chat):
    preview = chat.propose()
    sayso.telegram.fail("editMessageText", SERVER_ERROR, chat=chat.user_id, times=None)
    chat.press(preview, "Approve")
    until(lambda: sayso.telegram.calls_to("editMessageText", chat.user_id))
    sayso.sql("UPDATE outbox SET tries = %s WHERE chat_id = %s", MOST_EDIT_TRIES, chat.id)
    hurry(chat)
    assert ["Todo created" in message.text for message in chat.messages] == [False, True]


def test_a_lost_lease_counts_as_unsure_only_if_its_send_had_begun(database_url, tmp_path):
    with Installation(tmp_path, database_url) as idle:
        idle.sql(
            "INSERT INTO outbox (chat_id, message_id, verb, due_at) VALUES (%s, gen_random_uuid(), 'send', now())",
            idle.person().id,
        )
        db = Database(database_url, "notifier")
        idle.callback(db.close)

        def claim_and_die(free_slots):
            [delivery] = claim_deliveries(db, 1, 5, 5, 0, free_slots)
            return delivery

        never_begun = [claim_and_die(free_slots=0) for _ in range(3)]
        first, waiting, second = (claim_and_die(free_slots=1) for _ in range(3))
        assert begin_sends(db, [waiting.lease]) + begin_sends(db, [second.lease]) == [False, True]
        claims = [*never_begun, first, waiting, second, claim_and_die(free_slots=1)]
    assert [each.unsure for each in claims] == [0, 0, 0, 0, 1, 1, 2]
    assert [each for each in claims if each.sending] == [first]


@pytest.mark.parametrize(("seconds_ago", "wait"), [(1, 2), (5, 0), (-7200, 0)])
def test_a_chat_waits_out_its_burst_but_not_one_that_a_fast_clock_put_in_the_future(seconds_ago, wait):
    assert Pace(30).chat_must_wait(seconds_ago) == wait
