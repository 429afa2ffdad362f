"""An approved action happens once, and an accepted message is answered, wherever a process dies or freezes."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from sayso_notifier.giving_up import MISSING
from sayso_runtime.turns.stops import FAILURES
from tests.fakes import Gate
from tests.fakes.model_scripts import held, propose, sequence
from tests.fakes.telegram_faults import TAKE_THEN_HANG
from tests.kit.tripwire import trigger, tripwire
from tests.kit.waiting import until

TODO = propose(description="call Jane", date="2031-05-20")
APPROVING = "AFTER INSERT ON attempts FOR EACH ROW"
CLAIMING = "AFTER UPDATE OF lease_generation ON attempts FOR EACH ROW"


def happened_once(chat):
    chat.settle()
    assert chat.todos() == [("call Jane", "2031-05-20")]
    assert [attempt.state for attempt in chat.rows("attempts")] == ["succeeded"]
    assert ["Todo created" in message.text for message in chat.messages] == [True]
    audit = chat.sayso.sql(
        "SELECT action FROM audit WHERE person_id = %s AND action NOT LIKE 'person%%'", chat.person_id
    )
    assert sorted(row.action for row in audit) == ["attempt.succeeded", "proposal.approved"]


@pytest.mark.parametrize("commits", [False, True], ids=["before the approval commits", "after the approval commits"])
def test_the_ingress_is_killed(fragile, commits):
    chat = fragile.person()
    tap = fragile.telegram.tap(chat.user_id, chat.propose(), "Approve")
    with ThreadPoolExecutor() as pool, tripwire(fragile, APPROVING) as wire:
        delivery = pool.submit(fragile.telegram.deliver, tap)
        wire.wait()
        fragile.kill("ingress")
        assert delivery.result() == 0
        if not commits:
            wire.abort()
    if commits:  # Nobody rang the executor, and nobody delivers the tap again.
        happened_once(chat)
    else:
        assert (chat.rows("attempts"), chat.todos()) == ([], [])
    chat.deliver(tap)
    happened_once(chat)


@pytest.mark.parametrize(
    ("point", "commits"),
    [
        pytest.param(CLAIMING, True, id="before the task's transaction"),
        pytest.param("AFTER INSERT ON tasks FOR EACH ROW", False, id="inside the task's transaction"),
        pytest.param("AFTER INSERT ON outbox FOR EACH ROW", False, id="before the result is stored"),
        pytest.param("AFTER INSERT ON outbox FOR EACH ROW", True, id="after the task's commit"),
    ],
)
def test_the_executor_is_killed(fragile, point, commits):
    chat = fragile.person()
    preview = chat.propose()
    with tripwire(fragile, point) as wire:
        chat.press(preview, "Approve")
        wire.wait()
        fragile.kill("executor")
        if not commits:
            wire.abort()
        assert chat.todos() == []
    happened_once(chat)


@pytest.mark.parametrize("commits", [False, True], ids=["and Postgres drops it", "and Postgres commits it"])
def test_the_executor_is_killed_halfway_through_a_batch(fragile, commits):
    chat, names = fragile.person(), [f"item {number}" for number in range(1, 51)]
    preview = chat.ask("lists", "propose_add", items=[{"description": name} for name in names], list="Shopping")
    with tripwire(fragile, "AFTER INSERT ON tasks FOR EACH ROW WHEN (NEW.description = 'item 25')") as wire:
        chat.press(preview, "Approve")
        wire.wait()
        fragile.kill("executor")
        if not commits:
            wire.abort()
        assert chat.todos() == []
    chat.settle()
    stored = "SELECT number, description FROM tasks JOIN lists ON lists.id = list_id WHERE person_id = %s ORDER BY 1"
    assert [tuple(row) for row in fragile.sql(stored, chat.person_id)] == list(enumerate(names, 1))
    assert [attempt.state for attempt in chat.rows("attempts")] == ["succeeded"]
    assert "#50: item 50" in chat.last.text


def test_the_notifier_is_killed_after_telegram_took_the_result(fragile):
    chat = fragile.person()
    preview = chat.propose()
    fragile.telegram.fail("editMessageText", TAKE_THEN_HANG)
    chat.press(preview, "Approve")
    fragile.telegram.wait_for_message(chat.user_id, "Todo created")
    fragile.kill("notifier")
    happened_once(chat)


def test_a_message_cut_off_mid_send_is_sent_once_more_and_both_copies_share_one_approval(fragile):
    chat = fragile.person()
    fragile.telegram.fail("sendMessage", TAKE_THEN_HANG, times=2)
    chat.send("call Jane", TODO)
    for copies in (1, 2):
        fragile.telegram.wait(lambda copies=copies: len(chat.messages) == copies)
        fragile.kill("notifier")
    chat.settle()
    *copies, notice = chat.messages
    assert notice.text == MISSING.text
    assert [chat.tap(copy, "Approve") for copy in copies] == ["Approved", "Already done."]
    assert [chat.current(copy).buttons for copy in copies] == [{}, {}]
    assert len(chat.todos()) == 1
    assert "Todo created" in chat.last.text


@pytest.mark.parametrize("crashes", [1, 2])
def test_a_turn_that_a_crash_cut_short_is_run_once_more_and_no_further(fragile, crashes):
    chat, gates = fragile.person(), [Gate() for _ in range(crashes)]
    chat.send(f"call {chat.name}", sequence(*(held(gate, TODO) for gate in gates), TODO))
    for gate in gates:
        gate.wait_for_call()
        fragile.kill("runtime")
        gate.release()
    if crashes == 2:
        assert chat.settle().text == FAILURES["turn_failed"]
        chat.tap(chat.last, "Try again")
    assert chat.settle().button("Approve")
    assert len(chat.messages) == crashes


def test_a_frozen_executor_that_wakes_after_its_lease_writes_nothing(fragile):
    chat = fragile.person()
    preview, [frozen] = chat.propose(), fragile.pids("executor")
    with tripwire(fragile, CLAIMING) as wire:
        chat.press(preview, "Approve")
        wire.wait()
        os.kill(frozen, signal.SIGSTOP)
    # A late result is also sent as a new message, and this one waits for another executor to start.
    fragile.sql("UPDATE attempts SET due_at = now(), created_at = now() + '1 minute' WHERE chat_id = %s", chat.id)
    other = fragile.run("executor")
    happened_once(chat)
    os.kill(frozen, signal.SIGCONT)
    until(
        lambda: f"attempt={chat.rows('attempts')[0].id} code= verdict=lease_lost" in fragile.log,
        explain=fragile.explain,
    )
    happened_once(chat)
    other.terminate()
    assert other.wait() == 0


def test_a_frozen_runtime_that_wakes_after_its_lease_writes_nothing(fragile):
    chat, gate, [frozen] = fragile.person(), Gate(), fragile.pids("runtime")
    late = propose(description="from the frozen worker", date="2031-05-20")
    chat.send(f"call {chat.name}", sequence(TODO, held(gate, late), TODO))
    gate.wait_for_call()
    os.kill(frozen, signal.SIGSTOP)
    gate.release()
    fragile.sql("UPDATE chats SET due_at = now() WHERE id = %s", chat.id)
    other = fragile.run("runtime")
    preview = chat.settle()
    other.terminate()
    other.wait()
    os.kill(frozen, signal.SIGCONT)
    fragile.person().propose()  # Only the woken worker is left to answer.
    assert (len(chat.rows("proposals")), len(chat.rows("context_receipts"))) == (1, 1)
    chat.tap(preview, "Approve")
    happened_once(chat)


def test_sigterm_finishes_a_short_turn_and_hands_back_a_long_one(fragile):
    short, long, gates = fragile.person(), fragile.person(), (Gate(), Gate())
    for chat, gate in zip((short, long), gates, strict=True):
        chat.send(f"call {chat.name}", sequence(held(gate, TODO), TODO))
        gate.wait_for_call()
    os.kill(fragile.pids("runtime")[0], signal.SIGTERM)
    gates[0].release()
    assert short.settle().button("Approve")
    assert long.settle().button("Approve")
    gates[1].release()
    assert [len(chat.model.requests_about(chat.name)) for chat in (short, long)] == [2, 3]
    assert "leases_handed_back count=1" in fragile.log


def test_a_button_and_deduplication_outlive_a_restart_of_everything(fragile):
    chat = fragile.person()
    update = chat.send(f"call {chat.name}", TODO)
    preview = chat.settle()
    fragile.stop()
    redis.Redis.from_url(fragile.redis.url).flushall()
    fragile.start()
    chat.deliver(update)
    chat.tap(preview, "Approve")
    happened_once(chat)
    assert len(chat.model.requests_about(chat.name)) == 2


def test_an_attempt_that_keeps_failing_ends_in_a_message_and_a_fresh_preview(fragile):
    chat = fragile.person()
    preview = chat.propose()
    fragile.expected_errors.append("job_failed")
    with trigger(fragile, "BEFORE INSERT ON tasks FOR EACH ROW", "RAISE division_by_zero"):
        chat.press(preview, "Approve")
        # Each try waits for a sweep, so skip to the last.
        until(
            lambda: fragile.sql("UPDATE attempts SET tries = 4 WHERE chat_id = %s AND tries > 0 RETURNING 1", chat.id)
        )
        chat.settle()
    assert chat.last.text.startswith("Nothing was saved")
    assert [(attempt.state, attempt.tries) for attempt in chat.rows("attempts")] == [("failed_safe", 6)]
    chat.tap(chat.last, "Show a fresh preview")
    chat.tap(chat.last, "Approve")
    assert chat.todos() == [("call Jane", "2031-05-20")]


def test_a_turn_that_cannot_be_stored_ends_in_a_message_and_blocks_nobody(fragile):
    chat = fragile.person()
    fragile.expected_errors += ["job_failed", "turn_given_up"]
    with trigger(
        fragile, f"BEFORE INSERT ON events FOR EACH ROW WHEN (NEW.chat_id = {chat.id})", "RAISE division_by_zero"
    ):
        chat.send("Remind me to fail on 2031-05-20")
        assert fragile.person().propose()
        assert chat.settle().text == FAILURES["turn_failed"]
    assert chat.propose()


def test_an_update_that_can_never_be_stored_is_given_up_and_the_person_is_told(fragile):
    chat = fragile.person()
    fragile.expected_errors += ["request_failed", "update_given_up"]
    with trigger(fragile, "BEFORE INSERT ON inputs FOR EACH ROW", "RAISE division_by_zero"):
        chat.send("hello")
    assert "send it again" in fragile.telegram.wait_for_message(chat.user_id).text
    preview = chat.propose()
    with trigger(fragile, APPROVING, "RAISE division_by_zero"):
        assert "tap again" in chat.tap(preview, "Approve")
    chat.tap(preview, "Approve")
    assert len(chat.todos()) == 1


def test_a_draft_whose_attempt_failed_safely_can_be_corrected(fragile):
    chat = fragile.person()
    preview = chat.propose()
    with trigger(fragile, APPROVING, "UPDATE attempts SET tries = 5 WHERE id = NEW.id"):
        chat.tap(preview, "Approve")
    chat.tap(chat.say("the 23rd, then", propose(date="2031-05-23"), reply_to=chat.last), "Approve")
    assert (chat.todos(), chat.current(preview).buttons) == ([("call Jane", "2031-05-23")], {})
