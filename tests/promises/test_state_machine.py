"""Runs the real transitions on real Postgres in every order that Hypothesis can think of, checking the promises.

There are no workers. The machine plays them one step at a time, so it can stop one between any two statements.
"""

import datetime
import itertools
import re
import uuid
from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import NullPool, make_url

from sayso_executor.attempts import claim_attempts, finish_attempts
from sayso_executor.endings import refused
from sayso_executor.steps import AttemptSteps
from sayso_notifier.outbox import claim_deliveries, settle_deliveries
from sayso_plugins import BUILT_IN
from sayso_runtime.model.provider import SELECT_TOOL, ModelError, ToolCall
from sayso_runtime.providers import ChosenProvider
from sayso_runtime.routing import Router
from sayso_runtime.turns.claiming import claim_turns
from sayso_runtime.turns.outcome import finish_turns
from sayso_runtime.turns.stops import FAILURES
from sayso_shared.chat.errands import NOT_GONE_ON
from sayso_shared.chat.inputs import Text
from sayso_shared.chat.intake import Intake
from sayso_shared.db.database import INDEX_PLANS, Database, create_engine, load_sql
from sayso_shared.people.people import add_person
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.workers import worker
from tests.kit.stores import sql

REGISTRY = Registry(BUILT_IN)
HOSTING = Hosting(REGISTRY, None, None)
TABLES = {"runtime": "chats", "executor": "attempts", "notifier": "outbox"}
NUMBERS = itertools.count(1)
# Counted from the newest, where most of what is interesting is.
RECENT = st.sampled_from([0, 0, 0, 1, 2])

# One statement, since it runs after every step.
STORED = """
SELECT ARRAY(SELECT description FROM tasks WHERE assignee_id = %(person)s),
    ARRAY(SELECT draft_id FROM proposals WHERE id IN (SELECT proposal_id FROM tasks WHERE assignee_id = %(person)s)),
    ARRAY(
        SELECT (SELECT count(*) FROM tasks WHERE assignee_id = %(person)s AND attempt_id = attempts.id)
            - (attempts.state = 'succeeded')::int * coalesce(json_array_length(payload::json #> '{content,items}'), 1)
        FROM attempts JOIN proposals ON proposals.id = proposal_id WHERE person_id = %(person)s
    ),
    ARRAY(SELECT draft_id FROM proposals WHERE chat_id = %(chat)s AND state = 'presented' AND draft_id IS NOT NULL)
"""
GONE_ON = """
WITH gone AS (SELECT body FROM inputs WHERE chat_id = %(chat)s AND body ->> 'action' = 'go_on')
SELECT ARRAY(SELECT body #>> '{value,proposal_id}' FROM gone WHERE body ->> 'message_id' IS NULL),
    ARRAY(SELECT proposal_id::text FROM attempts WHERE chat_id = %(chat)s AND state = 'succeeded'),
    (SELECT count(*) FROM gone WHERE body ->> 'message_id' IS NOT NULL)
"""


class Model:
    """Takes the last message as the description of a todo, or of each of a batch, unless it asks for a failure.

    "more 7" takes two steps, of which the second is "rest 7".
    """

    name = model = "scripted"

    def ask(self, request):
        words = request.situation.said[-1].text
        if "Steps so far" in words:
            words = request.situation.said[0].text.replace("more", "rest")
        if words.startswith("fail"):
            raise ModelError("model_unavailable")
        call = {"plugin": "todo", "action": "propose_create", "input": {"description": words, "date": "2031-05-20"}}
        if words.startswith("batch"):
            items = [{"description": f"{words}{letter}", "date": "2031-05-20"} for letter in "abc"]
            call = {"plugin": "lists", "action": "propose_add", "input": {"items": items, "list": "Work"}}
        if request.tool["name"] == SELECT_TOOL:
            return ToolCall({"plugin": call["plugin"]})
        return ToolCall(call | {"load_nonce": request.situation.nonce, "more": words.startswith("more")})


@dataclass
class Seen:
    """A message with buttons, as the person saw it."""

    id: str
    descriptions: list[str]
    buttons: dict
    retries_a_step: bool
    """The model failed at an errand's next step, so its one button goes on with the errand."""
    dead: bool = False
    """It must never be approved from now on."""


class Journey(RuleBasedStateMachine):
    def __init__(self, owner, dbs):
        super().__init__()
        self.owner, self.dbs = owner.connection.driver_connection, dbs
        self.person = add_person(owner, f"person{next(NUMBERS)}", timezone="UTC")
        [(self.chat,)] = self.sql("SELECT id FROM chats WHERE person_id = %(person)s")
        silent = SimpleNamespace(send=lambda kind: None)
        self.intake = Intake(dbs["web"], silent, REGISTRY, "web", per_minute=0)
        self.router = Router(dbs["runtime"], HOSTING, ChosenProvider(Model()), None, None, daily_limit=0)
        self.sent, self.seen, self.approved, self.results, self.delivered = [], [], [], [], []
        self.turns, self.outcomes, self.attempts, self.deliveries = [], [], [], []
        self.lost = set()
        """Jobs whose leases have ended while their worker lives on."""
        self.allowed, self.apologies, self.go_on_taps = True, 0, 0

    def sql(self, statement):
        cursor = self.owner.execute(statement, {"person": self.person, "chat": getattr(self, "chat", None)})
        return cursor.fetchall() if cursor.rownumber is not None else []

    # The person.

    @initialize(kind=st.sampled_from(["todo", "batch", "more"]))
    def begin_with_a_preview(self, kind):
        self.message(kind)
        self.work()

    @rule(kind=st.sampled_from(["todo", "batch", "more", "fail"]))
    def message(self, kind, reply_to=None):
        number = next(NUMBERS)
        self.sent.append(body := Text(f"{kind} {number}", reply_to=reply_to))
        arguments = f"key{number}", str(self.person), body, datetime.datetime.now(datetime.UTC)
        assert [self.intake.accept(*arguments), self.intake.accept(*arguments)] == ["accepted", "repeated"]

    @rule(which=RECENT, kind=st.sampled_from(["todo", "batch", "fail"]))
    def revise(self, which, kind):
        self.message(kind, reply_to=self.recent(which).id)

    @rule(which=RECENT, button=st.sampled_from([0, 0, 0, 0, 1, 2, 3]))
    def tap(self, which, button):
        message = self.recent(which)
        label, data = list(message.buttons.items())[button % len(message.buttons)]
        waiting = {body.text for body in self.sent} - set(self.remembered())
        verdict = self.intake.tap(f"key{next(NUMBERS)}", str(self.person), data)
        if verdict == "approved":
            assert (label.split()[0], message.dead, waiting, self.allowed) == ("Approve", False, set(), True)
            self.approved.append(message.descriptions)
        message.dead |= verdict in ("approved", "passed")
        self.go_on_taps += verdict == "passed" and (label.startswith("Go on") or message.retries_a_step)

    # Time, admins and accidents.

    @rule()
    def expire(self):
        self.sql("UPDATE proposals SET expires_at = now() WHERE chat_id = %(chat)s")
        for message in self.seen:
            message.dead = True

    @rule()
    def change_permission(self):
        self.allowed = not self.allowed
        self.sql(
            f"UPDATE people SET revoked = '{{{'' if self.allowed else 'todo:create:self'}}}' WHERE id = %(person)s"
        )

    @precondition(lambda self: self.attempts)
    @rule()
    def spoil_the_end_of_a_batch(self):
        """Somebody else's task takes the id of the third item, so Postgres refuses a batch after two writes."""
        id = uuid.UUID(int=self.attempts[0].id.int ^ 2)
        self.sql(
            "INSERT INTO tasks (id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id, created_by,"
            f" number, description, timezone) SELECT id, id, id, 1, '', 0, 0, {next(NUMBERS)}, 'other', 'UTC'"
            f" FROM CAST('{id}' AS uuid) AS id ON CONFLICT DO NOTHING"
        )

    @precondition(lambda self: self.jobs)
    @rule(freeze=st.booleans())
    def crash_and_sweep(self, freeze):
        """No worker here holds a lock, so the sweep takes each for dead. A frozen one may yet wake."""
        self.lost |= {id(job) for job in self.jobs}
        if not freeze:
            self.turns, self.outcomes, self.attempts, self.deliveries = [], [], [], []
            self.lost = set()
        for kind, table in TABLES.items():
            sweep = load_sql(worker.__file__, "sweep", table=table)
            self.dbs[kind].run(sweep, kind=kind, worker=0, running=[], longest_wait=3600)

    @property
    def jobs(self):
        return [*self.turns, *(turn for turn, _ in self.outcomes), *self.attempts, *self.deliveries]

    def was_lost(self, job):
        was = id(job) in self.lost
        self.lost.discard(id(job))
        return was

    # The workers.

    @rule()
    def claim(self):
        self.turns += claim_turns(self.dbs["runtime"], 1, 5, 5, 60)
        self.attempts += claim_attempts(self.dbs["executor"], 1, 5, 5, 60)
        self.deliveries += claim_deliveries(self.dbs["notifier"], 1, 5, 5, 60)

    @precondition(lambda self: self.turns)
    @rule()
    def think(self):
        turn = self.turns.pop(0)
        self.outcomes.append((turn, self.router.route(turn)))

    @rule(kind=st.sampled_from(["todo", "fail"]))
    def think_about_a_new_message(self, kind):
        """A short cut to where the races are."""
        self.message(kind)
        self.claim()
        if self.turns:
            self.think()

    @rule()
    def approve_and_claim(self):
        self.work()
        self.tap(0, 0)
        self.claim()

    @precondition(lambda self: self.outcomes)
    @rule()
    def finish_turn(self):
        turn, outcome = self.outcomes.pop(0)
        [finished] = finish_turns(self.dbs["runtime"], [outcome])
        assert not (self.was_lost(turn) and finished.stored)
        if finished.stored and outcome.from_model:
            assert [(turn.revision,)] == self.sql("SELECT revision FROM chats WHERE id = %(chat)s")

    @precondition(lambda self: self.attempts)
    @rule()
    def finish_attempt(self):
        attempt, before = self.attempts.pop(0), self.tasks()
        ending = AttemptSteps(self.dbs["executor"], HOSTING).decide_ending(attempt)
        [verdict] = finish_attempts(self.dbs["executor"], [ending])
        if verdict in ("not_allowed", "collision"):
            finish_attempts(self.dbs["executor"], [refused(attempt, ending, verdict)])
        assert (verdict == "lease_lost") == self.was_lost(attempt)
        assert self.tasks() == before or (self.allowed and verdict == "finished")

    @precondition(lambda self: self.deliveries)
    @rule()
    def deliver(self):
        delivery = self.deliveries.pop(0)
        self.was_lost(delivery)
        settle_deliveries(self.dbs["notifier"], [delivery.sent(str(delivery.message_id))])
        if delivery.id in self.delivered:
            return
        self.delivered.append(delivery.id)
        for message in self.seen:
            message.dead |= message.id == str(delivery.message_id)
        body = delivery.body or {"fields": [], "buttons": [], "title": "", "text": ""}
        self.apologies += body["text"] == FAILURES["turn_failed"] and not body["buttons"]
        descriptions = re.findall(r"(?:todo|batch|more|rest) \d+[abc]?", str(body["fields"]))
        if body.get("kind") == "result":
            self.results += descriptions if delivery.verb == "edit" else []
        elif buttons := {button["label"]: button["data"] for button in body["buttons"]}:
            retries_a_step = body["text"] in FAILURES.values() and body.get("note") == NOT_GONE_ON
            self.seen.append(Seen(str(delivery.message_id), descriptions, buttons, retries_a_step))

    @rule()
    def work(self):
        """Everything that is due gets done."""
        while self.claim() or self.jobs:
            steps = self.turns, self.outcomes, self.attempts, self.deliveries
            for waiting, step in zip(
                steps, (self.think, self.finish_turn, self.finish_attempt, self.deliver), strict=True
            ):
                while waiting:
                    step()

    # The promises.

    @invariant()
    def every_task_was_approved_and_stored_with_its_batch_and_a_draft_runs_and_shows_once_at_most(self):
        [(tasks, drafts_of_tasks, surplus_tasks, drafts_on_show)] = self.sql(STORED)
        assert Counter(tasks) <= Counter(itertools.chain(*self.approved))
        assert not any(surplus_tasks)
        assert all(len(drafts) == len(set(drafts)) for drafts in (drafts_of_tasks, drafts_on_show))

    @invariant()
    def an_errand_goes_on_only_for_a_tap_and_once_for_each_that_succeeded(self):
        [(by_results, results, by_buttons)] = self.sql(GONE_ON)
        assert Counter(by_results) <= Counter(results)
        assert by_buttons == self.go_on_taps

    @invariant()
    def messages_leave_in_order(self):
        assert self.delivered == sorted(self.delivered)

    def teardown(self):
        try:
            self.work()
            states = [state for (state,) in self.sql("SELECT state FROM attempts WHERE chat_id = %(chat)s")]
            assert len(states) == len(self.approved)
            assert set(states) <= {"succeeded", "failed_safe"}
            self.every_task_was_approved_and_stored_with_its_batch_and_a_draft_runs_and_shows_once_at_most()
            assert sorted(self.results) == self.tasks()
            # Each message was put to the model, or else the person was told that it was given up.
            heard = {row[0] for row in self.sql("SELECT body ->> 'text' FROM events WHERE chat_id = %(chat)s")}
            assert len({body.text for body in self.sent} - heard) <= self.apologies
            assert self.sql("SELECT revision - answered FROM chats WHERE id = %(chat)s") == [(0,)]
        finally:  # A failed example must leave no work for the next.
            for table in ("attempts", "outbox", "presentations", "proposals"):
                self.sql(f"DELETE FROM {table}")
            self.sql("UPDATE chats SET answered = revision, due_at = NULL, lease_owner = NULL WHERE id = %(chat)s")

    def recent(self, which):
        return self.seen[-1 - which % len(self.seen)]

    def tasks(self):
        return sorted(row[0] for row in self.sql("SELECT description FROM tasks WHERE assignee_id = %(person)s"))

    def remembered(self):
        """The messages whose turn has been stored."""
        rows = self.sql(
            "SELECT body ->> 'text' FROM inputs JOIN chats ON chats.id = chat_id"
            " WHERE chat_id = %(chat)s AND inputs.revision <= answered AND kind = 'message'"
        )
        return [row[0] for row in rows]


@pytest.mark.timeout(300)
def test_the_promises_hold_in_any_order_of_events(database_url):
    name = make_url(database_url).database
    sql(database_url, f"ALTER DATABASE {name} SET synchronous_commit = off")  # Postgres itself never crashes here.
    dbs = {service: Database(database_url, service) for service in ("web", *TABLES)}
    sql(database_url, "SELECT pg_sleep_until(pg_postmaster_start_time() + interval '2 seconds')")
    # Planning the invariants' statements anew after every step would cost more than the steps do.
    session = {"session_replication_role": "replica"} | INDEX_PLANS
    engine = create_engine(database_url, session, prepare=True, poolclass=NullPool, isolation_level="AUTOCOMMIT")
    with engine.connect() as owner:
        budget = settings(max_examples=150, stateful_step_count=40, suppress_health_check=list(HealthCheck))
        run_state_machine_as_test(lambda: Journey(owner, dbs), settings=budget)
    for db in dbs.values():
        db.close()
