"""Floods are refused cheaply, and delay nobody else."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso_ingress.telegram.rations import MOST_A_MINUTE
from sayso_shared.chat.intake import TOO_FAST
from tests.fakes import Gate
from tests.fakes.model_scripts import held, says
from tests.kit.installation import Installation


@pytest.fixture(scope="module")
def limited(tmp_path_factory, databases):
    settings = {"user_messages_per_minute": 5, "model_concurrency": 2}
    with Installation(tmp_path_factory.mktemp("limited"), databases.new(), **settings) as sayso:
        yield sayso.start()
        sayso.check()


def test_messages_past_a_persons_limit_are_refused_with_one_notice(limited):
    chat = limited.person()
    preview = chat.propose()
    for _ in range(20):
        chat.send("/todo")
    chat.settle()
    limited.telegram.wait_for_message(chat.user_id, TOO_FAST)
    assert (len(chat.rows("inputs")), len(chat.messages)) == (5, 6)
    assert chat.tap(preview, "Approve") == "Approved"
    assert "Tell me" in chat.say("/help", date=int(time.time()) + 61).text


def test_a_backlog_typed_over_hours_is_not_a_flood(limited):
    chat = limited.person()
    for _ in range(5):  # Later ones, as from the web chat, do not count against it.
        chat.send("/todo", date=int(time.time()) + 120)
    for minutes in range(20, 0, -1):
        chat.send("/todo", date=int(time.time()) - 60 * minutes)
    chat.settle()
    assert len(chat.messages) == 25


def test_one_persons_flood_takes_one_model_slot(limited):
    flooder, gate = limited.person(), Gate()
    flooder.send("flood", held(gate, says("One answer.")))
    gate.wait_for_call()
    for _ in range(50):
        flooder.send("flood")
    assert limited.person().propose()
    gate.release()
    flooder.settle()
    assert len(limited.model.requests_about("flood")) == 2


def test_commands_and_buttons_do_not_wait_for_a_free_model_slot(limited):
    chat, gates = limited.person(), [Gate(), Gate()]
    preview = chat.propose()
    for number, gate in enumerate(gates):
        limited.person().send(f"slow {number}", held(gate, says("At last.")))
        gate.wait_for_call()
    waiting = limited.person()
    waiting.send("third in line")
    chat.tap(preview, "Cancel")
    assert chat.say("/help")
    assert limited.model.requests_about("third in line") == []
    for gate in gates:
        gate.release()
    assert waiting.settle()


def test_a_flood_of_strangers_stores_and_sends_next_to_nothing(limited):
    [(before,)] = limited.sql("SELECT count(*) FROM seen")
    updates = [limited.telegram.message(limited.stranger(), "spam") for _ in range(300)]
    with ThreadPoolExecutor(8) as pool:
        statuses = pool.map(limited.telegram.deliver, updates)
        assert limited.person().propose()
        assert set(statuses) == {200}
    # The flood may straddle two minutes.
    assert limited.sql("SELECT count(*) FROM seen")[0].count - before <= 2 * MOST_A_MINUTE + 1
    assert limited.model.requests_about("spam") == []


def test_a_persons_thousandth_todo_works_as_the_first_and_sends_the_model_no_more(limited):
    new, seasoned = limited.person(), limited.person()
    limited.sql(
        "INSERT INTO tasks (number, id, attempt_id, proposal_id, proposal_version, payload_hash, description, date,"
        " assignee_id, created_by, timezone) SELECT n, id, id, id, 1, '', 'errand', '2031-05-19', person, person, 'UTC'"
        " FROM (SELECT n, gen_random_uuid() AS id, %s::bigint AS person FROM generate_series(1, 999) AS n) AS old",
        seasoned.person_id,
    )
    limited.sql("INSERT INTO task_numbers VALUES (%s, 999)", seasoned.person_id)
    for chat in (new, seasoned):
        chat.add("post the letter")
        assert chat.last.text.startswith("Todo created")
    assert limited.sql("SELECT number FROM tasks WHERE description = 'post the letter' ORDER BY 1") == [(1,), (1000,)]
    sizes = [request.size for request in limited.model.requests_about("post the letter")]
    assert sizes[:2] == sizes[2:]
