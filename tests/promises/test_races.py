"""Taps, messages and admins that act at the same moment."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso_shared.people.permissions import PERMISSIONS
from tests.fakes.model_scripts import propose
from tests.kit.tripwire import trigger, tripwire

CLAIMING = "AFTER UPDATE OF lease_generation ON attempts FOR EACH ROW"
WITHDRAWALS = {
    "disabled": "UPDATE people SET active = false WHERE id = %s",
    "permission revoked": f"UPDATE people SET revoked = ARRAY{list(PERMISSIONS)} WHERE id = %s",
    "unlinked": "UPDATE chats SET address = NULL WHERE channel <> 'web' AND person_id = %s",
}


def test_25_taps_at_once_each_delivered_twice_make_one_task(sayso, chat):
    preview = chat.propose()
    taps = [sayso.telegram.tap(chat.user_id, preview, "Approve") for _ in range(25)]
    with ThreadPoolExecutor(50) as pool:
        assert set(pool.map(sayso.telegram.deliver, taps * 2)) == {200}
    chat.settle()
    assert (len(chat.rows("attempts")), len(chat.todos())) == (1, 1)
    assert len(sayso.telegram.calls_to("editMessageText", chat.user_id)) == 1
    assert {sayso.telegram.toast(tap) for tap in taps} <= {
        "Approved",
        "Already approved. I am working on it.",
        "Already done.",
    }
    assert len(sayso.workers("executor")) == 2


def test_whichever_of_a_correction_and_a_tap_is_stored_first_wins(sayso):
    def race(chat):
        preview = chat.propose("call Jane")
        chat.model.on("make it the 23rd", propose(description="call Jane", date="2031-05-23"))
        updates = [sayso.telegram.message(chat.user_id, "make it the 23rd", reply_to=preview)]
        updates.append(tap := sayso.telegram.tap(chat.user_id, preview, "Approve"))
        with ThreadPoolExecutor() as pool:
            list(pool.map(sayso.telegram.deliver, updates[:: 1 if chat.id % 2 else -1]))
        chat.settle()
        if sayso.telegram.toast(tap) == "Approved":
            assert (chat.todos(), "cannot be called back" in chat.messages[-1].text) == (
                [("call Jane", "2031-05-20")],
                True,
            )
        else:
            assert (chat.todos(), "2031-05-23" in chat.last.text) == ([], True)

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(race, [sayso.person() for _ in range(20)]))


@pytest.mark.parametrize("withdrawal", WITHDRAWALS)
def test_without_authority_a_message_reaches_no_model(sayso, chat, withdrawal):
    sayso.sql(WITHDRAWALS[withdrawal], chat.person_id)
    chat.say(f"Remind me to call {chat.name} on 2031-05-20")
    assert sayso.telegram.wait_for_message(chat.user_id).buttons == {}
    assert chat.model.requests_about(chat.name) == []


@pytest.mark.parametrize("withdrawal", WITHDRAWALS)
def test_without_authority_a_tap_approves_nothing(sayso, chat, withdrawal):
    preview = chat.propose()
    sayso.sql(WITHDRAWALS[withdrawal], chat.person_id)
    assert "no longer" in chat.tap(preview, "Approve")
    assert chat.rows("attempts") == []


@pytest.mark.parametrize("point", ["AFTER INSERT ON attempts FOR EACH ROW", CLAIMING], ids=["queued", "claimed"])
@pytest.mark.parametrize("withdrawal", WITHDRAWALS)
def test_authority_withdrawn_after_approval_fails_safely(fragile, withdrawal, point):
    chat = fragile.person()
    preview = chat.propose()
    with trigger(fragile, point, WITHDRAWALS[withdrawal] % chat.person_id):  # After that statement's own checks.
        chat.tap(preview, "Approve")
    assert ([attempt.state for attempt in chat.rows("attempts")], chat.todos()) == (["failed_safe"], [])
    assert ("Nothing was saved" in chat.last.text) == (withdrawal != "unlinked")


@pytest.mark.parametrize(("description", "state"), [("call Jane", "succeeded"), ("something else", "failed_safe")])
def test_a_task_already_under_the_same_id_is_a_success_only_if_it_is_equal(fragile, description, state):
    chat = fragile.person()
    preview = chat.propose("call Jane")
    with tripwire(fragile, CLAIMING) as wire:
        chat.press(preview, "Approve")
        wire.wait()
        fragile.sql(
            "INSERT INTO tasks (number, id, attempt_id, description, date, assignee_id, created_by, timezone,"
            " proposal_id, proposal_version, payload_hash) SELECT 9, id, id, %s, '2031-05-20', person_id, person_id,"
            " 'Europe/Berlin', proposal_id, 1, payload_hash FROM attempts WHERE chat_id = %s",
            description,
            chat.id,
        )
    chat.settle()
    assert ([attempt.state for attempt in chat.rows("attempts")], chat.todos()) == (
        [state],
        [(description, "2031-05-20")],
    )


@pytest.mark.parametrize("change", ["contract_digest = 'another build'", "payload = replace(payload, 'Jane', 'Eve')"])
def test_what_changed_after_approval_does_not_run(fragile, change):
    chat = fragile.person()
    preview = chat.propose("call Jane")
    # Made in the approval's own transaction, after its checks.
    body = f"SET LOCAL session_replication_role = replica; UPDATE proposals SET {change} WHERE id = NEW.proposal_id"
    with trigger(fragile, "AFTER INSERT ON attempts FOR EACH ROW", body):
        chat.tap(preview, "Approve")
    assert (chat.rows("attempts")[0].receipt, chat.todos()) == ({"code": "changed"}, [])


def test_a_tap_after_the_plugin_changed_says_why_and_shows_a_fresh_preview_without_the_model(sayso, chat):
    old = chat.propose(f"call {chat.name}")
    sayso.sql("UPDATE proposals SET contract_digest = 'another build' WHERE chat_id = %s", chat.id)
    chat.tap(old, "Approve")
    assert (chat.rows("attempts"), chat.current(old).buttons) == ([], {})
    assert [message.text for message in chat.messages[1:]] == [
        "Sayso has changed since that preview, so nothing ran.",
        old.text,
    ]
    assert (chat.tap(chat.last, "Approve"), len(chat.model.requests_about(chat.name))) == ("Approved", 2)


def test_a_lease_that_has_ended_writes_nothing_even_before_anybody_takes_it_over(fragile):
    chat = fragile.person()
    preview = chat.propose()
    first_claim = "BEFORE UPDATE OF lease_generation ON attempts FOR EACH ROW WHEN (NEW.tries = 1)"
    with trigger(fragile, first_claim, "NEW.due_at = now()"):
        chat.tap(preview, "Approve")
    assert ([attempt.tries for attempt in chat.rows("attempts")], len(chat.todos())) == ([2], 1)
