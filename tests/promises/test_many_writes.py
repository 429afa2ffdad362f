"""An attempt that writes many todos stores all or none, once, and gets in nobody else's way.

There are no workers. A test claims the attempts, and decides when and beside what each is finished.
"""

import datetime
import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest
from pydantic_core import to_json
from sqlalchemy import NullPool, insert, text

from sayso import Person
from sayso.calls import Context
from sayso_executor.attempts import claim_attempts, finish_attempts
from sayso_executor.steps import AttemptSteps
from sayso_plugins import BUILT_IN
from sayso_shared.chat.proposals import Asker, propose, read_payload
from sayso_shared.db.database import Database, create_engine
from sayso_shared.db.tables import attempts, proposals
from sayso_shared.ids import new_id
from sayso_shared.people.people import add_person
from sayso_shared.plugin_host.hosting import Hosting
from sayso_shared.plugin_host.registry import Registry
from sayso_shared.plugin_host.singles import bind_singles
from sayso_shared.todos.store import StoredTodos
from tests.kit.waiting import until

REGISTRY = Registry(BUILT_IN)
CATALOG, NAMES = REGISTRY.catalog(None), itertools.count()
RINGING = {"date": "2091-05-20", "time": "09:00"}
WRITE = "SELECT verdict FROM write_tasks(%s, %s, %s, '{}')"
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


class Somebody:
    def __init__(self, owner, executor):
        self.owner, self.executor = owner, executor
        self.id = add_person(owner, f"person{next(NAMES)}", timezone="UTC")
        [(self.chat_id,)] = self.sql("SELECT id FROM chats WHERE person_id = :me")
        self.todos = StoredTodos(owner, self.id)

    def sql(self, statement):
        result = self.owner.execute(text(statement), {"me": self.id})
        return result.all() if result.returns_rows else []

    def approve(self, action, **fields):
        """Return the ending of an approved proposal, which is tried but not yet stored."""
        plugin, name = action.split(".")
        contract, person = CATALOG[plugin][name], Person("UTC", datetime.datetime.now(datetime.UTC), list(CATALOG))
        prepared = contract.plugin.calls.prepare(name, fields, Context(person), {"TodoReader": self.todos})
        asker = Asker(self.id, None, person)
        singles = bind_singles(contract, prepared, person, CATALOG)
        return self.try_(propose(contract, prepared.content, prepared.target, asker, None, person.now, None, singles))

    def try_(self, proposal):
        given = {name: value for name, value in vars(proposal).items() if value is not None}  # Or it is JSON's null.
        self.owner.execute(insert(proposals).values(given | {"chat_id": self.chat_id, "state": "claimed"}))
        mine = {"person_id": self.id, "chat_id": self.chat_id, "due_at": text("now()")}
        attempt = {"id": new_id(), "proposal_id": proposal.id, "payload_hash": proposal.payload_hash}
        self.owner.execute(insert(attempts).values(mine | attempt))
        [claimed] = claim_attempts(self.executor, 1, 1, 0, 600)
        return AttemptSteps(self.executor, Hosting(REGISTRY, None, None)).decide_ending(claimed)

    def finish(self, *endings):
        return finish_attempts(self.executor, endings)

    def do(self, action, **fields):
        ending = self.approve(action, **fields)
        assert self.finish(ending) == ["finished"]
        return ending

    def add(self, count, **values):
        return self.approve("lists.propose_add", items=[{"description": f"todo {n}"} | values for n in range(count)])

    def undo(self, ending):
        [proposal] = (each for each in ending.replies.proposals if read_payload(each.payload).target)
        self.owner.execute(proposals.delete().where(proposals.c.id == proposal.id))  # `try_` stores it as claimed.
        return self.finish(self.try_(proposal))

    def stored(self):
        """Return every row of the person's tasks, alarms and lists, apart from when to look at an alarm."""
        return self.sql(
            "SELECT to_jsonb(tasks) FROM tasks WHERE assignee_id = :me"
            " UNION ALL SELECT to_jsonb(alarms) - 'due_at' FROM alarms WHERE person_id = :me"
            " UNION ALL SELECT to_jsonb(lists) FROM lists WHERE person_id = :me ORDER BY 1"
        )


@pytest.fixture(scope="module")
def url(databases):
    return databases.new()


@pytest.fixture(scope="module")
def somebody(url):
    executor = Database(url, "executor")
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as owner:
        yield lambda: Somebody(owner, executor)
    executor.close()


@pytest.fixture
def ada(somebody):
    return somebody()


def written_on(connection, ending):
    arguments = ending.id, ending.lease_generation, to_json(ending.writes).decode()
    return connection.execute(WRITE, arguments).fetchone()[0]


def test_one_conflict_among_200_edits_writes_nothing_and_spares_the_others_in_its_statement(somebody):
    earlier, ada, later = somebody(), somebody(), somebody()
    assert ada.finish(*(ada.add(50, list="Work") for _ in range(4))) == ["finished"] * 4
    moving = ada.approve("agenda.propose_change", in_list="Work", list="New", date="2091-05-20")
    ada.do("agenda.propose_complete", todo="200")
    before = ada.stored()
    assert len(moving.writes) == 200
    assert ada.finish(earlier.add(3), moving, later.add(2)) == ["finished", "conflict", "finished"]
    assert (ada.stored(), len(earlier.stored()), len(later.stored())) == (before, 3, 2)
    assert ada.sql(f"SELECT state FROM attempts WHERE id = '{moving.id}'") == [("executing",)]


def test_a_batch_that_is_written_again_adds_nothing_and_its_result_has_the_short_numbers(url, ada):
    ada.finish(ada.add(1))
    ending = ada.add(50)
    with psycopg.connect(url) as connection:
        assert written_on(connection, ending) == "finished"
    assert [ada.finish(ending), ada.finish(ending)] == [["finished"], ["lease_lost"]]
    todos = ada.todos.search(undated=True, skip=1, limit=99)[0]
    assert (len(todos), todos[0].id) == (50, str(ending.id))
    [(body,)] = ada.sql(f"SELECT body FROM outbox WHERE chat_id = {ada.chat_id} ORDER BY id DESC LIMIT 1")
    assert body["fields"] == [[f"#{todo.number}", todo.description] for todo in todos]


@pytest.mark.parametrize(
    "other",
    [
        {"description": "other"},
        {"date": "2091-05-21"},
        {"time": "10:00"},
        {"repeat": "FREQ=DAILY"},
        {"note": "other"},
        {"important": True},
        {"list": "Other"},
        {"list": None},
    ],
    ids=str,
)
def test_one_item_that_differs_from_the_approved_one_refuses_the_batch(ada, other):
    ending = ada.add(3, list="Work", **RINGING)
    ending.writes[1].task.update(other)
    assert ada.finish(ending) == ["not_approved"]
    assert ada.stored() == []


def test_no_item_can_be_added_twice(ada):
    ending = ada.add(2)
    assert ada.finish(replace(ending, writes=ending.writes * 2)) == ["not_approved"]


def test_each_item_needs_its_own_permission(ada):
    ada.finish(ada.add(2, date="2091-05-20"))
    items = [{"description": "milk"}, {"description": "pills"} | RINGING]
    endings = ada.approve("lists.propose_add", items=items), ada.approve("agenda.propose_change", todo="1 2", **RINGING)
    plain, before = ada.add(2), ada.stored()
    ada.sql("UPDATE people SET revoked = '{reminder:create:self}' WHERE id = :me")
    assert (ada.finish(*endings), ada.stored()) == (["not_allowed", "not_allowed"], before)
    assert ada.finish(plain) == ["finished"]


def test_a_list_is_renamed_only_as_approved_and_never_to_a_name_that_is_taken(ada):
    ada.finish(ada.add(1, list="Work"))
    renaming = ada.approve("lists.propose_rename", list="Work", name="Café")
    [write] = renaming.writes
    for other in (replace(write, name="Other"), replace(write, verb="delete_list"), replace(write, id=str(new_id()))):
        assert ada.finish(replace(renaming, writes=[other])) == ["not_approved"]
    ada.finish(ada.add(1, list="CAFE"))
    assert ada.finish(renaming) == ["conflict"]


def test_a_button_from_before_a_renaming_does_not_bring_the_old_name_back(ada):
    ada.finish(ada.add(1, list="Work"))
    done = ada.approve("agenda.propose_complete", todo="1")
    ada.do("lists.propose_rename", list="Work", name="Job")
    assert ada.finish(done) == ["finished"]
    assert ([each.name for each in ada.todos.lists()], ada.todos.get_many([1])[0].list) == (["Job"], "Job")


@pytest.mark.parametrize(
    ("action", "fields"),
    [("agenda.propose_delete", {"todo": "1-3"}), ("lists.propose_delete", {"list": "Work"})],
)
def test_undo_brings_back_every_row_as_it_was_and_only_once(ada, action, fields):
    ada.finish(ada.add(3, list="Work", note="a\nb", important=True, repeat="FREQ=DAILY", **RINGING))
    ada.finish(ada.add(1, list="Work"))
    ada.do("agenda.propose_complete", todo="1 4")
    before = ada.stored()
    deletion = ada.do(action, **fields)
    assert ada.todos.search(undated=True)[0] == []
    assert (ada.undo(deletion), ada.stored()) == (["finished"], before)
    [proposal] = deletion.replies.proposals
    assert (ada.finish(ada.try_(replace(proposal, id=new_id()))), ada.stored()) == (["conflict"], before)


def test_a_todo_that_comes_back_after_its_list_has_gone_brings_the_list(ada):
    ada.finish(ada.add(1, list="Work"))
    deletion = ada.do("agenda.propose_delete", todo="1")
    ada.do("lists.propose_delete", list="Work")
    assert (ada.undo(deletion), ada.todos.get_many([1])[0].list) == (["finished"], "Work")


def test_a_list_that_has_gained_a_todo_since_its_preview_is_not_deleted(ada):
    ada.finish(ada.add(2, list="Work"))
    deletion = ada.approve("lists.propose_delete", list="Work")
    ada.finish(ada.add(1, list="Work"))
    before = ada.stored()
    assert (ada.finish(deletion), ada.stored()) == (["conflict"], before)


def test_two_batches_that_race_to_make_a_list_make_one(url, ada):
    first, second = ada.add(2, list="Café"), ada.add(2, list="CAFE")
    with ThreadPoolExecutor() as pool, psycopg.connect(url) as other, psycopg.connect(url) as connection:
        assert written_on(connection, first) == "finished"
        racing = pool.submit(written_on, other, second)
        until(lambda: ada.sql(WAITING) == [(1,)])
        connection.commit()
        assert racing.result() == "finished"
    assert [(each.name, each.open_count) for each in ada.todos.lists()] == [("Café", 4)]


@pytest.mark.parametrize("rival", ["a batch", "a change of zone"])
def test_a_batch_does_not_deadlock_with_what_takes_the_same_rows_in_another_order(url, ada, rival):
    def alone(work, *arguments):
        with psycopg.connect(url) as connection:
            return work(connection, *arguments)

    def change_zone(connection):
        connection.execute("UPDATE people SET timezone = 'Asia/Tokyo' WHERE id = %s", [ada.id])

    ada.finish(ada.add(3, **RINGING))
    backwards, forwards = (ada.approve("agenda.propose_complete", todo="1-3") for _ in range(2))
    backwards.writes.reverse()
    with ThreadPoolExecutor() as pool, psycopg.connect(url) as holder:
        # Each would stop at the middle row, and hold what the other needs next.
        holder.execute("SELECT FROM alarms WHERE task_id = %s FOR UPDATE", [forwards.writes[1].id])
        first = pool.submit(alone, written_on, backwards)
        until(lambda: ada.sql(WAITING) == [(1,)])
        second = pool.submit(alone, written_on, forwards) if rival == "a batch" else pool.submit(alone, change_zone)
        until(lambda: ada.sql(WAITING) == [(2,)])
    assert (first.result(), second.result()) == ("finished", "conflict" if rival == "a batch" else None)
