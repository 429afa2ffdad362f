"""What can go wrong when many people share one statement."""

import datetime
import random
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gevent
import psycopg
import pytest
from gevent.event import Event
from sqlalchemy import NullPool, text

from sayso_notifier.outbox import claim_deliveries, settle_deliveries
from sayso_plugins import BUILT_IN
from sayso_runtime.turns.claiming import claim_turns
from sayso_runtime.turns.outcome import TurnOutcome, finish_turns
from sayso_shared.chat.inputs import Text
from sayso_shared.chat.intake import ACCEPT_INPUTS, Intake, NewInput
from sayso_shared.db import database
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, DatabaseUnavailable, create_engine
from sayso_shared.ids import new_id
from sayso_shared.people.people import add_person
from sayso_shared.plugin_host.registry import Registry
from tests.kit.stores import sql
from tests.kit.waiting import until

NOW = datetime.datetime.now(datetime.UTC)


@pytest.fixture
def world(database_url):
    with create_engine(database_url, poolclass=NullPool).begin() as connection:
        people = [str(add_person(connection, f"person{n}", timezone="UTC")) for n in range(40)]
    web, runtime = Database(database_url, "web"), Database(database_url, "runtime")
    intake = Intake(web, SimpleNamespace(send=lambda kind: None), Registry(BUILT_IN), "web", per_minute=0)
    yield SimpleNamespace(url=database_url, people=people, web=web, runtime=runtime, intake=intake)
    web.close()
    runtime.close()


def accept_together(world, *messages):
    def accept(key, address, words):
        try:
            return world.intake.accept(key, address, Text(words), NOW)
        except psycopg.DataError:
            return "raised"

    return [job.get() for job in [gevent.spawn(accept, *message) for message in messages]]


def test_a_statement_waits_for_a_connection_only_so_long_and_one_that_is_cut_off_frees_its_place(world, monkeypatch):
    monkeypatch.setattr("sayso_shared.db.statements.POOL_SECONDS", 0.01)
    web = database.Database(world.url, "web")
    web.run(text("SELECT 1"))
    stuck = [gevent.spawn(web.run, text("SELECT pg_sleep(10)")) for _ in range(4)]
    gevent.sleep()
    with pytest.raises(DatabaseUnavailable):
        web.run(text("SELECT 1"))
    gevent.killall(stuck)
    assert web.run(text("SELECT 1 AS one")) == [{"one": 1}]
    web.close()


def test_one_bad_item_does_not_fail_its_batch(world):
    first, second, third, *_ = world.people
    verdicts = accept_together(world, ("a", first, "fine"), ("b", second, "\0"), ("c", third, "fine"))
    assert verdicts == ["accepted", "raised", "accepted"]


def test_items_of_one_chat_that_arrive_together_keep_their_order(world):
    one = world.people[0]
    verdicts = accept_together(world, ("a", one, "first"), ("a", one, "first"), ("b", one, "second"))
    assert verdicts == ["accepted", "repeated", "accepted"]
    assert sql(world.url, "SELECT revision, body ->> 'text' FROM inputs ORDER BY 1") == [(1, "first"), (2, "second")]


def test_a_batch_holds_one_item_for_each_key():
    batches = []
    batcher = Batcher(lambda items: batches.append(items) or items, key=lambda item: item[0])
    gevent.joinall([gevent.spawn(batcher, item) for item in ("a1", "a2", "b1", "a3")])
    assert batches == [["a1", "b1"], ["a2"], ["a3"]]


def test_a_batch_that_runs_out_of_time_fails_its_own_items_and_no_later_one():
    def transition(items):
        if "slow" in items:
            with gevent.Timeout(0):
                Event().wait()
        return items

    def outcome(item):
        try:
            return batcher(item)
        except gevent.Timeout:
            return "timed out"

    batcher = Batcher(transition, key=lambda item: item)
    callers = [gevent.spawn(outcome, item) for item in ("slow", "beside it")]
    assert [caller.get(timeout=5) for caller in callers] == ["timed out", "timed out"]
    assert batcher("later") == "later"


def test_only_a_busy_process_gathers_items_that_are_about_to_come(monkeypatch):
    for name in ("BUSY_SECONDS", "LONGEST_GATHERING"):  # However slow the machine is.
        monkeypatch.setattr(f"sayso_shared.db.batching.{name}", 60)
    batches = []
    batcher = Batcher(lambda items: batches.append(items) or items, key=lambda item: item)

    def soon(item):
        for _ in range(5):
            gevent.sleep()
        batcher(item)

    gevent.joinall([gevent.spawn(batcher, "a"), gevent.spawn(soon, "b")])
    gevent.joinall([gevent.spawn(batcher, "c"), gevent.spawn(batcher, "d")])
    gevent.joinall([gevent.spawn(batcher, "e"), gevent.spawn(soon, "f")])
    assert batches == [["a"], ["b"], ["c", "d"], ["e", "f"]]


def test_overlapping_batches_do_not_deadlock(world):
    def store(seed):
        dice = random.Random(seed)
        for _ in range(25):
            people = dice.sample(world.people, 30)
            batch = [NewInput(new_id().hex, "web", person, Text("hi"), True, NOW, None) for person in people]
            world.web.run(ACCEPT_INPUTS, inputs=batch, per_minute=0)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(store, range(4)))
    assert sql(world.url, "SELECT sum(revision), (SELECT count(*) FROM inputs) FROM chats") == [(3000, 3000)]


def test_a_claim_that_races_a_message_reads_revision_and_inputs_from_one_snapshot(world):
    """The claim is held up on its way from its snapshot to its lock, while a second message commits."""
    world.intake.accept("a", world.people[0], Text("first"), NOW)
    sql(
        world.url,
        "ALTER TABLE chats ENABLE ROW LEVEL SECURITY;"
        " CREATE POLICY others ON chats TO sayso_web USING (true);"
        " CREATE POLICY slow ON chats TO sayso_runtime USING (pg_advisory_xact_lock_shared(1) IS NOT NULL)",
    )
    with ThreadPoolExecutor() as pool, psycopg.connect(world.url) as holder:
        holder.execute("SELECT pg_advisory_lock(1)")
        claim = pool.submit(claim_turns, world.runtime, 1, 5, 5, 60)
        until(lambda: sql(world.url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'advisory'"))
        world.intake.accept("b", world.people[0], Text("second"), NOW)
    [turn] = claim.result()
    assert (turn.revision, [input.body.text for input in turn.inputs]) == (1, ["first"])


def test_a_finish_that_waits_for_a_new_message_leaves_the_chat_due(world):
    world.intake.accept("a", world.people[0], Text("first"), NOW)
    [turn] = claim_turns(world.runtime, 1, 5, 5, 60)
    with ThreadPoolExecutor() as pool, psycopg.connect(world.url) as ingress:
        ingress.execute("UPDATE chats SET revision = 2 WHERE id = %s", [turn.id])
        finish = pool.submit(finish_turns, world.runtime, [TurnOutcome.of(turn, answered=1)])
        until(lambda: sql(world.url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'"))
    assert finish.result() == [(True, True)]


def test_settling_says_whether_a_message_waits_behind(world):
    queue = (
        "INSERT INTO outbox (chat_id, message_id, verb, body, due_at)"
        " SELECT min(id), gen_random_uuid(), 'send', '{}', now() FROM chats"
    )
    for _ in range(2):
        sql(world.url, queue)
    notifier, answers = Database(world.url, "notifier"), []
    for _ in range(2):
        [delivery] = claim_deliveries(notifier, 1, 10, 10, 60)
        answers.append(settle_deliveries(notifier, [delivery.sent("1")]))
    notifier.close()
    assert answers == [True, False]
