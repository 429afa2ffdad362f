"""Stores come and go. Nothing accepted is lost, nothing needs a restart, and readiness tells the truth."""

import os
import signal

import redis

from sayso_cli.stores import Postgres
from sayso_shared.admin.troubles import ADVICE, trouble
from tests.fakes import Gate
from tests.fakes.model_scripts import held, propose
from tests.kit.waiting import until


def test_doorbells_reach_each_kind_of_worker_and_are_taken(fragile):
    chat = fragile.person()
    with redis.Redis.from_url(fragile.redis.url, socket_timeout=5) as queues:
        with queues.monitor() as traffic:
            chat.tap(chat.propose(), "Approve")
            rung = set()
            while rung != {"runtime", "executor", "notifier"}:
                verb, queue, *_ = [*traffic.next_command()["command"].split(), ""]
                rung |= {queue} if verb == "LPUSH" else set()
        until(lambda: not any(map(queues.llen, rung)))


def test_the_journey_goes_on_without_redis_and_doorbells_come_back(fragile):
    chat, processes = fragile.person(), fragile.pids("runtime")
    fragile.expected_errors.append("consumer: Cannot connect")  # Celery's own report.
    fragile.redis.kill()
    assert fragile.readiness() == (503, ADVICE["redis_down"] + "\n")
    chat.tap(chat.propose("without Redis"), "Approve")
    fragile.redis.start()
    with redis.Redis.from_url(fragile.redis.url) as queues:
        until(lambda: sum(client["cmd"] == "brpop" for client in queues.client_list()) == 3, explain=fragile.explain)
    chat.tap(chat.propose("with an empty Redis"), "Approve")
    assert (len(chat.todos()), fragile.pids("runtime")) == (2, processes)


def test_workers_listen_for_flower_again_after_only_that_connection_was_cut(fragile):
    with redis.Redis.from_url(fragile.redis.url) as queues:

        def all_listen():
            return sum(int(client["psub"]) for client in queues.client_list()) == 3

        until(all_listen, explain=fragile.explain)
        assert queues.client_kill_filter(_type="pubsub") == 3
        until(all_listen, explain=fragile.explain)


def test_emptying_redis_loses_no_work_that_was_rung_for(fragile):
    chat, [runtime] = fragile.person(), fragile.pids("runtime")
    os.kill(runtime, signal.SIGSTOP)
    try:
        with redis.Redis.from_url(fragile.redis.url) as queues:
            # The stopped worker's open request can still take one doorbell.
            until(lambda: fragile.person().send("/todo") and queues.llen("runtime"))
            chat.send("Remind me to call Jane on 2031-05-20")
            queues.flushall()
    finally:
        os.kill(runtime, signal.SIGCONT)
    chat.tap(chat.settle(), "Approve")
    assert (len(chat.todos()), fragile.pids("runtime")) == (1, [runtime])


def test_postgres_crashes_in_the_middle_of_a_turn(own_sayso, tmp_path):
    with Postgres(tmp_path) as postgres:
        sayso = own_sayso(database_url=postgres.url)
        chat, other, gate = sayso.person(), sayso.person(), Gate()
        preview, processes = other.propose("canary errand"), sayso.pids("runtime")
        chat.send("canary call", held(gate, propose(description="Call Jane", date="2031-05-20")))
        gate.wait_for_call()
        postgres.kill()
        gate.release()
        tap = sayso.telegram.tap(other.user_id, preview, "Approve")
        assert [sayso.telegram.deliver(tap) for _ in range(20)] == [503] * 20
        assert sayso.readiness() == (503, ADVICE["postgres_down"] + "\n")
        postgres.start()
        other.deliver(tap)
        assert chat.settle().button("Approve")
        assert "Todo created" in other.settle().text
        sayso.wait_until_ready()
        assert (len(chat.messages), len(sayso.model.requests_about("canary call"))) == (1, 2)
        assert sayso.pids("runtime") == processes
        assert sayso.log.count("service=ingress event=outage_began") == 1
        assert "canary" not in sayso.log + postgres.log.read_text()
        sayso.stop()


def test_readiness_names_a_missing_worker(fragile):
    [notifier] = fragile.pids("notifier")
    os.kill(fragile.process.pid, signal.SIGSTOP)  # So that the launcher cannot replace it yet.
    try:
        os.kill(notifier, signal.SIGKILL)
        until(lambda: fragile.readiness() == (503, trouble("no_worker", "notifier").advice + "\n"))
    finally:
        os.kill(fragile.process.pid, signal.SIGCONT)


def test_a_refused_token_is_named_and_another_bots_updates_are_handled(fragile):
    chat, telegram = fragile.person(), fragile.telegram
    update = chat.send("Remind me to call Jane on 2031-05-20")
    preview = chat.settle()
    fragile.restart(telegram_token="8000000002:another-bots-token", ready=False)
    until(lambda: "refuses SAYSO_TELEGRAM_TOKEN" in fragile.readiness()[1], explain=fragile.explain)
    telegram.token, telegram.bot["id"] = fragile.settings["telegram_token"], 8000000002
    fragile.wait_until_ready()
    chat.deliver(telegram.message(chat.user_id, "/discard") | {"update_id": update["update_id"]})
    assert "Draft discarded" in chat.settle().text
    assert chat.current(preview) == preview
