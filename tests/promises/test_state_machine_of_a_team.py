"""Runs requests between people in every order that Hypothesis can think of, on real Postgres and with no workers.

Ann asks. Ben receives what she hands over or shares. New reminders need a second approval, which Ben and Cy can give.
"""

import datetime
import itertools
import re
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from sqlalchemy import NullPool, make_url

from sayso_executor.attempts import claim_attempts, finish_attempts
from sayso_executor.endings import refused
from sayso_executor.steps import AttemptSteps
from sayso_notifier.outbox import claim_deliveries, settle_deliveries
from sayso_plugins import BUILT_IN
from sayso_runtime.model.provider import SELECT_TOOL, ToolCall
from sayso_runtime.providers import ChosenProvider
from sayso_runtime.requests.telling import tell_of_requests
from sayso_runtime.routing import Router
from sayso_runtime.turns.claiming import claim_turns
from sayso_runtime.turns.outcome import finish_turns
from sayso_shared.approvals.rules import require_approval
from sayso_shared.chat.inputs import Text
from sayso_shared.chat.intake import Intake
from sayso_shared.db.database import INDEX_PLANS, Database, create_engine, load_sql
from sayso_shared.people.people import add_person, set_active
from sayso_shared.plugin_host.approval_rules import ApprovalRule
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.workers import worker
from tests.kit.stores import sql

TABLES = {"runtime": "chats", "executor": "attempts", "notifier": "outbox"}
NUMBERS = itertools.count(1)
PEOPLE = st.sampled_from(["ann", "ben", "cy"])
# For each kind of errand, the sets of people whose yes is enough.
YESES = {
    "hand over": [{"ann", "ben"}],
    "give": [{"ann", "ben"}],
    "share": [{"ann", "ben"}],
    "remind": [{"ann", "ben"}, {"ann", "cy"}],
    "hand over a reminder": [{"ann", "ben", "cy"}],
}
KINDS = st.sampled_from(list(YESES))
DONE = {"Accepted", "List joined", "Reminder set", "Request accepted", "Request approved"}
EFFECTS = """
SELECT description FROM tasks WHERE assignee_id = %(ben)s OR (assignee_id = %(ann)s AND time IS NOT NULL)
UNION ALL SELECT name FROM list_members WHERE person_id = %(ben)s
"""
ADD_TASK = """
INSERT INTO tasks (
    id, attempt_id, proposal_id, proposal_version, payload_hash, assignee_id, created_by, description, timezone
)
SELECT id, id, id, 1, '', %(ann)s, %(ann)s, %(words)s, 'UTC' FROM gen_random_uuid() AS id RETURNING number
"""


class Model:
    """Makes the call that it has been given."""

    name = model = "scripted"
    call = None

    def ask(self, request):
        if request.tool["name"] == SELECT_TOOL:
            return ToolCall({"plugin": self.call["plugin"]})
        return ToolCall(self.call | {"load_nonce": request.situation.nonce})


@dataclass
class Seen:
    """A message about an errand. It keeps every button that it has had, as a screen that lags would."""

    person: str
    errand: str
    body: dict
    buttons: dict = field(default_factory=dict)

    @property
    def says_it_happened(self):
        """None if it does not say how the errand ended."""
        if "Nothing was saved" in self.body["text"] or self.body.get("kind") == "failure":
            return False
        return True if self.body["title"] in DONE and "yet" not in self.body["text"] else None


class Team(RuleBasedStateMachine):
    def __init__(self, owner, dbs, registry):
        super().__init__()
        self.owner, self.dbs, self.registry, self.model = owner, dbs, registry, Model()
        self.number = next(NUMBERS)
        self.ids = {
            name: add_person(owner, f"{name}{self.number}", role=role, timezone="UTC")
            for name, role in (("ann", "operator"), ("ben", "admin"), ("cy", "admin"))
        }
        self.names = {str(id): name for name, id in self.ids.items()}
        hosting, silent = Hosting(registry, dbs["runtime"].begin, None), SimpleNamespace(send=lambda kind: None)
        self.intake = Intake(dbs["web"], silent, registry, "web", per_minute=0)
        self.router = Router(dbs["runtime"], hosting, ChosenProvider(self.model), None, None, daily_limit=0)
        self.steps = AttemptSteps(dbs["executor"], Hosting(registry, dbs["executor"].begin, None))
        self.kinds, self.yeses, self.seen, self.jobs = {}, {}, {}, []
        self.disabled, self.ever_disabled = set(), set()

    def sql(self, statement, **values):
        cursor = self.owner.connection.driver_connection.execute(statement, self.ids | values)
        return cursor.fetchall() if cursor.rownumber is not None else []

    # The people.

    @initialize(kind=KINDS, then=st.sampled_from(["nothing", "telling", "yeses", "late yeses"]))
    def ask(self, kind, then):
        words, ben = f"errand {self.number}", f"ben{self.number}"
        self.kinds[words], self.yeses[words] = kind, set()
        todo, ring = {"description": words, "date": "2031-05-20"}, {"time": "09:00"}
        if kind == "give":
            [(number,)] = self.sql(ADD_TASK, words=words)
            call = "team", "propose_give", {"todo": str(number), "person": ben}
        elif kind == "share":
            self.sql("INSERT INTO lists (person_id, name, key) VALUES (%(ann)s, %(words)s, %(words)s)", words=words)
            call = "team", "propose_share", {"list": words, "person": ben}
        elif kind == "remind":
            call = "reminder", "propose_create", todo | ring
        else:
            call = "team", "propose_hand_over", todo | {"person": ben} | (ring if "reminder" in kind else {})
        self.model.call = dict(zip(("plugin", "action", "input"), call, strict=True))
        self.intake.accept(
            f"key{next(NUMBERS)}", str(self.ids["ann"]), Text(words), datetime.datetime.now(datetime.UTC)
        )
        self.work()
        self.tap("ann", "Approve")
        assert self.yeses[words] == {"ann"}
        if then == "telling":
            self.work()
        elif then != "nothing":
            self.everybody_says_yes(is_late=then == "late yeses")

    @rule(person=st.sampled_from(["ben", "ben", "cy"]))
    def say_yes(self, person):
        self.tap(person, "Accept|Approve")

    @rule(is_late=st.booleans())
    def everybody_says_yes(self, is_late):
        """A short cut to where the races are: buttons are still open, since nobody has been told of the first tap."""
        self.work()
        self.expire(is_late)
        before = sum(map(len, self.yeses.values()))
        self.say_yes("ben")
        self.say_yes("cy")
        assert sum(map(len, self.yeses.values())) - before <= (0 if is_late else 1)

    @rule(tap=st.sampled_from(["ann Withdraw", "ann Approve", "ben Withdraw", "ben Decline", "cy Decline"]))
    def tap_another_button(self, tap):
        self.tap(*tap.split())

    def tap(self, person, labels):
        for message in self.seen.values():
            for label, data in message.buttons.items():
                if message.person == person and re.search(labels, label):
                    verdict = self.intake.tap(f"key{next(NUMBERS)}", str(self.ids[person]), data)
                    if verdict in ("approved", "accepted", "referred", "seconded"):
                        assert person not in self.yeses[message.errand] | self.disabled
                        self.yeses[message.errand].add(person)

    # Time, admins and accidents.

    @rule(person=PEOPLE, is_drawn=st.sampled_from([False, False, True]))
    def disable_or_enable(self, person, is_drawn):
        if is_drawn or person in self.disabled:
            set_active(self.owner, self.ids[person], person in self.disabled)
            self.disabled ^= {person}
            self.ever_disabled.add(person)

    @rule(is_drawn=st.sampled_from([False, False, True]))
    def expire(self, is_drawn):
        if is_drawn:
            self.sql("UPDATE requests SET (expires_at, due_at) = (now(), now()) WHERE state = 'open'")

    @rule(freeze=st.booleans())
    def crash_and_sweep(self, freeze):
        """No worker here holds a lock, so the sweep takes each for dead. A frozen one may yet wake."""
        self.jobs = self.jobs if freeze else []
        for kind, table in TABLES.items():
            sweep = load_sql(worker.__file__, "sweep", table=table)
            self.dbs[kind].run(sweep, kind=kind, worker=0, running=[], longest_wait=3600)

    # The workers. A job is a generator, which stops wherever a worker could die between two statements.

    @rule()
    def claim(self):
        self.jobs += map(self.turn, claim_turns(self.dbs["runtime"], 1, 5, 5, 60))
        self.jobs += map(self.attempt, claim_attempts(self.dbs["executor"], 1, 5, 5, 60))
        self.jobs += map(self.delivery, claim_deliveries(self.dbs["notifier"], 1, 5, 5, 60))

    @rule(which=st.integers(0, 2))
    def step(self, which):
        if not self.jobs:
            self.claim()
        elif not next(job := self.jobs[which % len(self.jobs)], False):
            self.jobs.remove(job)

    @rule()
    def tell(self):
        self.sql("UPDATE requests SET due_at = now() WHERE state <> 'open' AND due_at > now()")
        [(now,)] = self.sql("SELECT now()")
        tell_of_requests(self.dbs["runtime"], self.registry, now)

    @rule()
    def work(self):
        """Everything that is due gets done."""
        while self.tell() or self.claim() or self.jobs:
            while self.jobs:
                self.step(0)

    def turn(self, turn):
        outcome = self.router.route(turn)
        yield True
        finish_turns(self.dbs["runtime"], [outcome])

    def attempt(self, attempt):
        ending = self.steps.decide_ending(attempt)
        yield True
        [verdict] = finish_attempts(self.dbs["executor"], [ending])
        if verdict not in ("finished", "lease_lost"):
            yield True
            finish_attempts(self.dbs["executor"], [refused(attempt, ending, verdict)])

    def delivery(self, delivery):
        yield True
        id, body = delivery.message_id, delivery.body
        settle_deliveries(self.dbs["notifier"], [delivery.sent(str(id))])
        if id not in self.seen and (errand := re.search(r"errand \d+", str(body))):
            self.seen[id] = Seen(self.names[delivery.address], errand[0], body)
        if message := self.seen.get(id):
            if delivery.id >= message.body.get("delivery", 0):  # A frozen notifier's late copy is not the subject here.
                message.body = (body or message.body | {"buttons": []}) | {"delivery": delivery.id}
            message.buttons |= {button["label"]: button["data"] for button in message.body["buttons"]}

    # The promises.

    @invariant()
    def an_errand_has_one_effect_at_most_and_only_with_every_yes(self):
        effects = self.effects()
        assert len(effects) == len(set(effects))
        assert all(any(enough <= self.yeses[words] for enough in YESES[self.kinds[words]]) for words in effects)

    @invariant()
    def nobody_is_told_what_is_not_so(self):
        effects = self.effects()
        assert [seen for seen in self.seen.values() if seen.says_it_happened is (seen.errand not in effects)] == []

    @invariant()
    def no_request_waits_on_the_disabled(self):
        away = {self.ids[person] for person in self.disabled}
        for sender, receivers in self.sql("SELECT sender_id, receiver_ids FROM requests WHERE state = 'open'"):
            assert sender not in away
            assert set(receivers) - away

    def teardown(self):
        try:
            self.work()
            self.expire(True)
            self.work()
            self.an_errand_has_one_effect_at_most_and_only_with_every_yes()
            self.nobody_is_told_what_is_not_so()
            for person in self.ids.keys() - self.ever_disabled:
                theirs = [seen for seen in self.seen.values() if seen.person == person]
                assert not theirs or any(seen.says_it_happened is not None for seen in theirs), theirs
                labels = [button["label"] for seen in theirs for button in seen.body["buttons"]]
                assert not re.search("Accept|Approve|Decline|Withdraw", str(labels)), theirs
            for words, kind in self.kinds.items():
                if not self.ever_disabled and self.yeses[words] in YESES[kind]:
                    assert words in self.effects()
                if kind == "give":
                    assert len(self.sql("SELECT FROM tasks WHERE description = %(words)s", words=words)) == 1
        finally:  # A failed example must leave no work, and no approver, for the next.
            self.sql("SET session_replication_role = replica")
            for table in ("request_copies", "requests", "attempts", "outbox", "presentations", "proposals"):
                self.sql(f"DELETE FROM {table}")
            self.sql(
                "UPDATE chats SET answered = revision, due_at = NULL, lease_owner = NULL WHERE answered < revision"
            )
            self.sql("UPDATE people SET active = false WHERE active")
            self.sql("RESET session_replication_role")

    def effects(self):
        return [words for (words,) in self.sql(EFFECTS)]


@pytest.mark.timeout(300)
def test_a_request_has_one_effect_or_none_and_all_are_told_the_same(database_url):
    sql(database_url, f"ALTER DATABASE {make_url(database_url).database} SET synchronous_commit = off")
    sql(database_url, "SELECT pg_sleep_until(pg_postmaster_start_time() + interval '2 seconds')")
    dbs, registry = {service: Database(database_url, service) for service in ("web", *TABLES)}, Registry(BUILT_IN)
    engine = create_engine(database_url, INDEX_PLANS, prepare=True, poolclass=NullPool, isolation_level="AUTOCOMMIT")
    with engine.connect() as owner:
        require_approval(owner, "reminder.propose_create", ["admin"])
        rules = sql(database_url, "SELECT target, permissions, revision::text FROM approval_rules")
        registry.apply_rules([ApprovalRule(*each) for each in rules])
        budget = settings(max_examples=30, stateful_step_count=20, suppress_health_check=list(HealthCheck))
        run_state_machine_as_test(lambda: Team(owner, dbs, registry), settings=budget)
    for db in dbs.values():
        db.close()
