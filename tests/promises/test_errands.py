"""An errand of several steps goes on once after each tap, through crashes and pauses, and never by itself."""

import pytest

from sayso_shared.chat.errands import NOT_GONE_ON
from tests.fakes import Gate
from tests.fakes.model_scripts import held, in_steps, propose, sequence
from tests.kit.tripwire import tripwire
from tests.promises.test_pauses import paused

FIRST = propose(description="call Jane", date="2031-05-20").but(more=True)
SECOND = propose(description="pay rent", date="2031-05-23")


def went_on_once(chat, calls=4):
    chat.settle()
    assert [message.literals[0] for message in chat.messages if message.button("Approve")] == ["pay rent"]
    assert (chat.todos(), len(chat.rows("proposals"))) == ([("call Jane", "2031-05-20")], 2)
    assert len(chat.model.requests_about(f"errand of {chat.name}.")) == calls


def begin(chat, second=SECOND):
    return chat.say(f"errand of {chat.name}.", in_steps(FIRST, second))


@pytest.mark.parametrize("commits", [False, True], ids=["and Postgres drops it", "and Postgres commits it"])
def test_the_executor_is_killed_while_it_queues_the_next_step(fragile, commits):
    chat = fragile.person()
    preview = begin(chat)
    with tripwire(fragile, "AFTER INSERT ON inputs FOR EACH ROW") as wire:
        tap = chat.press(preview, "Approve")
        wire.wait()
        fragile.kill("executor")
        if not commits:
            wire.abort()
    chat.deliver(tap)
    went_on_once(chat)


def test_the_runtime_is_killed_while_it_goes_on(fragile):
    chat, gate = fragile.person(), Gate()
    chat.press(begin(chat, sequence(held(gate, SECOND), SECOND)), "Approve")
    gate.wait_for_call()
    fragile.kill("runtime")
    gate.release()
    went_on_once(chat, calls=5)


@pytest.mark.parametrize("writes", [False, True], ids=["and goes on afterwards", "unless the person writes"])
def test_it_waits_for_a_paused_model(fragile, writes):
    chat = fragile.person()
    preview = begin(chat)
    with paused(fragile, "model"):
        chat.tap(preview, "Approve")
        assert "paused" in chat.last.text
        if writes:
            chat.say("/list")
    if writes:
        assert NOT_GONE_ON in chat.settle().text
        assert len(chat.model.requests_about(f"errand of {chat.name}.")) == 2
    else:
        went_on_once(chat)


def test_input_before_the_result_leaves_the_rest_to_a_button(fragile):
    chat = fragile.person()
    preview = begin(chat)
    with paused(fragile, "execution"):
        chat.press(preview, "Approve")
        chat.send("/todo")
    assert NOT_GONE_ON in chat.settle().text
    assert (len(chat.todos()), len(chat.rows("proposals"))) == (1, 1)
    chat.tap(chat.last, "Go on")
    went_on_once(chat)
