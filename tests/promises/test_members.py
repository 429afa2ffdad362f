"""What the members of a shared list may see and write, as Postgres enforces it whatever a plugin asks for."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from sayso.todos import Member, Todo, TodoList
from tests.kit.waiting import until
from tests.promises.test_many_writes import RINGING, WAITING, somebody, url  # noqa: F401

FIELDS = list(Todo.__dataclass_fields__)


@pytest.fixture
def three(somebody):  # noqa: F811
    """Ada and Bob, who share her list Shopping with milk on it, and Cy. Each also has a private todo."""
    people = ada, bob, _ = somebody(), somebody(), somebody()
    for person in people:
        add(person, f"secret of {person.id}", None)
    add(ada, "milk")
    assert join(bob, ada)
    return people


def add(person, description, list="Shopping", **values):
    return person.do(
        "lists.propose_add", items=[{"description": description} | values], **({"list": list} if list else {})
    )


def join(person, creator, name="Shopping"):
    return person.sql(f"SELECT join_list(id, :me) FROM lists WHERE person_id = {creator.id} AND name = '{name}'")[0][0]


def leave(person):
    assert person.sql("SELECT leave_list(list_id, :me) FROM list_members WHERE person_id = :me") == [(True,)]


def seen(person):
    """Return the open and finished todos that the person sees on lists, by their numbers."""
    todos = person.todos.search(undated=True, done=None, limit=200)[0]
    assert [todo.description for todo in todos if "secret" in todo.description] == [f"secret of {person.id}"]
    return {todo.number: todo.description for todo in todos if todo.list}


def name(person):
    return person.sql("SELECT name FROM people WHERE id = :me")[0][0]


def test_members_add_change_and_tick_under_their_own_numbers_and_see_nothing_else(three):
    ada, bob, cy = three
    add(bob, "own errand", "Errands")
    add(bob, "eggs", **RINGING)
    assert (seen(ada), seen(bob), seen(cy)) == ({2: "milk", 3: "eggs"}, {2: "milk", 3: "own errand", 4: "eggs"}, {})
    assert [todo.added_by for todo in ada.todos.get_many([2, 3])] == [None, name(bob)]
    shopping = bob.todos.lists()[1]
    assert (shopping.open_count, shopping.creator, shopping.members) == (2, name(ada), (Member(ada.id, name(ada)),))
    assert not join(bob, ada)
    assert not join(ada, ada)

    bob.do("agenda.propose_change", todo="#2", **RINGING)
    ringing = "SELECT description FROM alarms JOIN tasks ON id = task_id WHERE person_id = :me"
    assert (ada.sql(ringing), bob.sql(ringing)) == ([("milk",)], [("eggs",)])
    done = ada.do("agenda.propose_complete", todo="#3")
    assert bob.todos.get(4).done
    assert ada.undo(done) == ["finished"]

    bob.do("agenda.propose_change", todo="#3", list="Shopping")
    assert seen(ada)[4] == "own errand"
    bob.do("agenda.propose_change", todo="#4", list="Errands")
    assert seen(ada) == {2: "milk", 4: "own errand"}


@pytest.mark.parametrize(
    "values", [{}, {"date": "2091-05-20", "repeat": "FREQ=DAILY"}, RINGING | {"repeat": "FREQ=DAILY"}]
)
def test_two_who_tick_at_once_make_one_change(three, values):
    ada, bob, _ = three
    add(ada, "bins", **values)
    ticks = [person.approve("agenda.propose_complete", todo="#3") for person in (ada, bob)]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(ada.finish, ticks)) == [["already_done"], ["finished"]]
    bins = bob.todos.get(3, undated=True)
    assert bins.due == datetime.date(2091, 5, 21) if values else bins.done


def test_a_member_cannot_rename_empty_or_delete_the_list_or_take_anothers_item_away(three, monkeypatch):
    ada, bob, _ = three
    add(ada, "eggs", **RINGING)
    # The plugins are told that all is Bob's own, so that only Postgres can refuse.
    monkeypatch.setattr("sayso_shared.todos.store.todo_of", lambda row: Todo(*row[: FIELDS.index("added_by")]))
    monkeypatch.setattr("sayso_shared.todos.store.TodoList", lambda *values: TodoList(*values[:3]))
    before = ada.stored()
    for action, fields, verdict in [
        ("lists.propose_rename", {"list": "Shopping", "name": "Mine"}, "conflict"),
        ("lists.propose_empty", {"list": "Shopping"}, "not_theirs"),
        ("lists.propose_delete", {"list": "Shopping"}, "not_theirs"),
        ("agenda.propose_delete", {"todo": "2-3"}, "not_theirs"),
        ("agenda.propose_change", {"todo": "#2", "list": "Mine"}, "not_theirs"),
        ("reminder.propose_snooze", {"todo": "#3"}, "not_theirs"),
    ]:
        assert bob.finish(bob.approve(action, **fields)) == [verdict], action
    assert ada.stored() == before

    add(bob, "own errand", "Errands")
    deleted = bob.do("agenda.propose_delete", todo="#3")
    assert (seen(ada), bob.undo(deleted)) == ({2: "milk"}, ["finished"])
    assert (ada.stored(), seen(bob)[3]) == (before, "eggs")


def test_a_repeat_is_set_in_the_zone_that_it_would_ring_in(three):
    ada, bob, _ = three
    before_she_moved = bob.approve("agenda.propose_change", todo="#2", repeat="FREQ=DAILY", **RINGING)
    ada.sql("UPDATE people SET timezone = 'Asia/Tokyo' WHERE id = :me")
    assert bob.finish(before_she_moved) == ["other_clock"]
    bob.do("agenda.propose_change", todo="#2", repeat="FREQ=DAILY", **RINGING)
    assert bob.todos.get(2).timezone == "Asia/Tokyo"


def test_a_preview_from_before_a_list_was_joined_or_renamed_puts_nothing_on_it(three):
    ada, _, cy = three
    adding, noting = ada.add(1, list="Shopping"), ada.approve("agenda.propose_change", todo="#2", note="Not for Cy")
    assert join(cy, ada)
    assert ada.finish(adding, noting) == ["list_changed"] * 2

    adding = ada.add(1, list="Presents")
    ada.do("lists.propose_rename", list="Shopping", name="Presents")
    assert ada.finish(adding) == ["list_changed"]
    assert seen(cy) == {2: "milk"}


def test_a_creators_preview_for_a_shared_list_makes_no_private_one_once_that_has_lost_its_name(three):
    ada, _, _ = three
    adding = ada.add(1, list="Shopping")
    ada.do("lists.propose_rename", list="Shopping", name="Food")
    assert ada.finish(adding) == ["list_changed"]
    adding = ada.add(1, list="Food")
    ada.do("lists.propose_delete", list="Food")
    assert (ada.finish(adding), ada.todos.lists()) == (["list_changed"], [])


def test_leaving_ends_access_for_old_buttons_too_and_leaves_the_items(three):
    ada, bob, _ = three
    added, _, _ = add(bob, "eggs", **RINGING), add(bob, "tea"), add(bob, "jam")
    deleted_by_bob, deleted_by_ada = (
        bob.do("agenda.propose_delete", todo="#4"),
        ada.do("agenda.propose_delete", todo="#5"),
    )
    ticks = [bob.approve("agenda.propose_complete", todo=todo) for todo in ("#2", "#3")]
    adding = bob.approve("lists.propose_add", items=[{"description": "rice"}], list="Shopping")
    leave(bob)
    assert bob.finish(*ticks, adding) == ["conflict", "conflict", "list_changed"]
    assert bob.undo(added) == bob.undo(deleted_by_bob) == ["conflict"]
    assert ada.undo(deleted_by_ada) == ["finished"]
    assert (seen(bob), bob.todos.lists(), len(bob.stored())) == ({}, [], 1)
    assert seen(ada) == {2: "milk", 3: "eggs", 5: "jam"}
    assert [todo.added_by for todo in ada.todos.get_many([3, 5])] == [name(bob)] * 2

    ada.do("agenda.propose_change", todo="#3", time="10:00")
    assert ada.todos.get(3).added_by is None
    assert join(bob, ada)
    assert seen(bob) == {6: "milk", 7: "eggs", 8: "jam"}


def test_two_lists_of_one_name_stay_apart(three):
    ada, bob, cy = three
    add(cy, "soap")
    assert join(cy, ada)
    add(cy, "tea", "Shopping (shared)")
    add(cy, "comb")
    assert sorted(seen(ada).values()) == ["milk", "tea"]
    assert join(bob, cy)
    assert [todo.description for todo in bob.todos.search(list="shopping (SHARED)", undated=True)[0]] == [
        "soap",
        "comb",
    ]

    ada.do("lists.propose_rename", list="Shopping", name="Food")
    assert [each.name for each in cy.todos.lists()] == ["Food", "Shopping"]
    cy.sql("INSERT INTO lists (person_id, name, key) VALUES (:me, 'Food', 'food')")  # As an import does.
    assert [each.name for each in cy.todos.lists()] == ["Food", "Food (shared)", "Shopping"]


def test_a_todo_for_a_new_private_list_does_not_land_on_one_that_was_joined_since(three):
    ada, _, cy = three
    adding = cy.approve("lists.propose_add", items=[{"description": "present for Ada"}], list="Shopping")
    moving = cy.approve("agenda.propose_change", todo="#1", list="Shopping")
    assert join(cy, ada)
    assert cy.finish(adding, moving) == ["list_changed"] * 2
    assert seen(ada) == {2: "milk"}


def test_the_undo_of_a_lists_deletion_brings_back_its_members_but_nothing_private(three):
    ada, bob, _ = three
    for item in ("eggs", "tea", "jam"):
        add(bob, item)
    add(ada, "rice")
    bob.do("agenda.propose_complete", todo="4-6")
    deleted = ada.do("lists.propose_delete", list="Shopping")
    assert (seen(ada), seen(bob), bob.todos.lists()) == ({}, {}, [])
    bob.do("agenda.propose_reopen", todo="#5")
    ada.do("agenda.propose_reopen", todo="#6")
    for_a_new_list = [(each, each.add(1, list="Shopping")) for each in (ada, bob)]
    assert ada.undo(deleted) == ["finished"]
    assert [each.finish(adding) for each, adding in for_a_new_list] == [["list_changed"]] * 2
    assert seen(bob) == {2: "milk", 3: "eggs", 4: "tea"}
    assert sorted(seen(ada).values()) == ["eggs", "milk", "tea"]


def test_a_batch_locks_people_in_order_though_a_list_has_members_far_apart(three, somebody, url):  # noqa: F811
    ada, _, cy = three
    dan = somebody()
    assert join(dan, ada)
    batch = ada.add(1, list="Shopping"), cy.add(1)
    with ThreadPoolExecutor(1) as pool, psycopg.connect(url) as other_batch:
        other_batch.execute("SELECT lock_todos(%s)", [cy.id])
        finishing = pool.submit(ada.finish, *batch)
        until(lambda: ada.sql(WAITING) == [(1,)])
        # Ada's write needs Dan's lock. To hold it while waiting for Cy's would deadlock with this.
        other_batch.execute("SELECT FROM task_numbers WHERE person_id = %s FOR UPDATE NOWAIT", [dan.id])
    assert finishing.result() == ["finished"] * 2
