"""Every token counts towards its person's day, and at the daily limit no call is made."""

import datetime
from dataclasses import replace

import pytest

from sayso_runtime.turns.daily_limit import word_reset
from sayso_shared.settings.groups import CoreSettings
from tests.fakes import Gate
from tests.fakes.media import photo, seen
from tests.fakes.model_scripts import fails, held, in_steps, propose, reply, says, text
from tests.fakes.server import answer
from tests.journey.test_drafting import TURN
from tests.journey.test_media import show
from tests.kit.web import WebChat

LIMIT = CoreSettings.model_fields["user_tokens_per_day"].default
LIMIT_MET = "You have reached your daily limit"


def used(chat):
    """The person's input and output tokens, over all days."""
    rows = chat.sayso.sql("SELECT * FROM token_use WHERE person_id = %s", chat.person_id)
    return sum(row.input_tokens for row in rows), sum(row.output_tokens for row in rows)


def use_up(chat, leaving=0):
    chat.sayso.sql("DELETE FROM token_use WHERE person_id = %s", chat.person_id)
    row = "INSERT INTO token_use VALUES ((now() AT TIME ZONE 'UTC')::date, %s, %s, 1)"
    chat.sayso.sql(row, chat.person_id, LIMIT - leaving - 1)


def test_both_calls_count_as_reported_and_a_tap_or_a_command_costs_nothing(chat):
    chat.add()
    chat.say("/list")
    assert used(chat) == (2 * 45, 2 * 80)


def test_an_unusable_response_and_an_overtaken_turn_count_and_an_outage_does_not(chat):
    chat.say(f"{chat.name} meets an outage", fails(500))
    assert used(chat) == (0, 0)
    assert "Try again" in chat.say(f"{chat.name} gets nonsense", lambda _: reply()).buttons
    assert used(chat) == (45, 80)
    gate = Gate()
    chat.send(f"{chat.name} is overtaken", held(gate, says("Hello.")))
    gate.wait_for_call()
    chat.send("by this")
    gate.release()
    chat.settle()
    assert used(chat) == (3 * 45, 3 * 80)


def test_tokens_that_the_provider_does_not_report_are_estimated(chat):
    chat.say(f"{chat.name} is not counted", lambda _: reply(text("Hello there."), usage=None))
    [(call,)] = [row.calls for row in chat.rows("context_receipts")]
    assert used(chat) == (call["estimate"], 4)


def test_a_photo_counts_as_reported_even_if_it_is_of_no_use_and_is_estimated_otherwise(chat):
    cut_short = {"choices": [{"finish_reason": "length"}], "usage": {"prompt_tokens": 900, "completion_tokens": 2048}}
    assert "more than I can read" in show(chat, answer(200, cut_short)).text
    assert used(chat) == (900, 2048)
    show(chat, seen("Buy milk."), photo(1500, 1000))
    assert used(chat) == (900 + 2032, 2048 + 3)


def test_at_the_limit_a_photo_is_kept_and_not_sent(sayso, chat):
    use_up(chat)
    sent = len(sayso.media.files)
    notice = show(chat, seen("Buy milk."))
    assert (notice.text.startswith(LIMIT_MET), len(sayso.media.files)) == (True, sent)
    use_up(chat, leaving=1)
    chat.tap(notice, "Try again")
    assert chat.last.literals == ["Buy milk."]


def test_what_was_used_in_telegram_counts_on_the_web_where_the_list_still_works(sayso, chat):
    use_up(chat)
    web = WebChat(sayso, chat.person_id).sign_in()
    assert LIMIT_MET in web.say("Remind me to call Jane on 2031-05-20").text
    web.http.post("/todos/add", data={"id": "1", "description": "Milk"})
    web.settle()
    assert chat.todos() == [("Milk", None)]


def test_at_the_limit_a_message_is_kept_until_the_next_day_and_no_call_is_made(chat):
    use_up(chat, leaving=1)
    chat.add("call Jane")
    notice = chat.say(f"Remind me to call {chat.name} on 2031-05-21")
    assert notice.text.startswith(LIMIT_MET)
    for way_round in ("/new", "/timezone Auckland", "/timezone Honolulu"):
        chat.say(way_round)
        assert chat.say(f"What now, {chat.name}?").text.startswith(LIMIT_MET)
    assert "call Jane" in chat.say("/list").text
    chat.tap(notice, "Try again")
    assert chat.last.text.startswith(LIMIT_MET)
    assert chat.model.requests_about(chat.name) == []

    chat.sayso.sql("UPDATE token_use SET day = day - 1 WHERE person_id = %s", chat.person_id)
    chat.tap(chat.last, "Try again")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20"), (f"call {chat.name}", "2031-05-21")]


def test_a_correction_that_meets_the_limit_has_the_old_preview_shown_again_for_approval(chat):
    preview = chat.propose()
    use_up(chat)
    chat.say("make it the 23rd")
    chat.tap(preview, "Approve")
    assert chat.todos() == []
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]
    assert chat.sayso.person().propose()


@pytest.mark.parametrize(
    ("hour", "timezone", "words"),
    [
        (12, "UTC", "at midnight"),
        (12, "Europe/Berlin", "tomorrow at 02:00"),
        (23, "Europe/Berlin", "today at 02:00"),
        (12, "America/Los_Angeles", "today at 17:00"),
        (1, "America/Los_Angeles", "tomorrow at 17:00"),
        (12, "Asia/Kolkata", "tomorrow at 05:30"),
    ],
)
def test_the_reset_is_told_by_the_persons_own_clock(hour, timezone, words):
    now = datetime.datetime(2031, 5, 20, hour, tzinfo=datetime.UTC)
    assert word_reset(replace(TURN, now=now, timezone=timezone)) == words


def test_an_errand_that_meets_the_limit_waits_behind_try_again_while_commands_are_used(chat):
    first, second = (propose(description=each, date="2031-05-20") for each in ("call Jane", "pay rent"))
    preview = chat.say(f"errand of {chat.name}.", in_steps(first.but(more=True), second))
    use_up(chat)
    chat.tap(preview, "Approve")
    notice = chat.last
    assert (notice.text.startswith(LIMIT_MET), len(chat.model.requests_about(f"errand of {chat.name}."))) == (True, 2)
    chat.say("/list")
    use_up(chat, leaving=1)
    chat.tap(notice, "Try again")
    assert "Task: pay rent" in chat.last.text
