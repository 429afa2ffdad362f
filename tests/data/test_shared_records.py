"""What exports and restores make of shared lists, handed-over todos, requests and approval rules."""

import csv
import io
import json

import pytest

from sayso_shared.errors import PlainError
from tests.data.samples import Store

SEEN = """
SELECT people.name, number, description, list.name AS list
FROM visible_tasks AS task
JOIN people ON people.id = task.person_id
LEFT JOIN visible_lists AS list ON (list.id, list.person_id) = (task.list_id, task.person_id)
ORDER BY 1, 2
"""
ADA, BEN, CY = 1, 2, 3


def seen_by(store, name):
    return [tuple(row)[1:] for row in store.sql(SEEN) if row.name == name]


def change(store, statement, *parameters):
    """Unlike `Store.sql`, this runs the triggers."""
    with store.begin() as connection:
        connection.exec_driver_sql(statement, parameters)


def add_list(store, person, name="Shop"):
    adding = "INSERT INTO lists (person_id, name, key) VALUES (%s, %s, %s) RETURNING id"
    return store.sql(adding, person, name, name.lower())[0].id


def add_item(store, person, description, list):
    store.add_task(person, description)
    change(store, "UPDATE tasks SET list_id = %s WHERE description = %s", list, description)


@pytest.fixture
def team(databases, tmp_path):
    """Ada shares Shop with Ben, who has a Shop of his own. Cy was on it, and has left."""
    store = Store(databases.new(), tmp_path / "team")
    for name in ("Ada", "Ben", "Cy"):
        store.add_person(name)
    store.shop = add_list(store, ADA)
    add_item(store, BEN, "a present", add_list(store, BEN))
    change(store, "SELECT join_list(%s, %s) AND join_list(%s, %s)", store.shop, BEN, store.shop, CY)
    for person, item in ((ADA, "milk"), (BEN, "eggs"), (CY, "tea")):
        add_item(store, person, item, store.shop)
    change(store, "SELECT leave_list(%s, %s)", store.shop, CY)
    store.add_task(CY, "upload")
    change(store, "UPDATE tasks SET created_by = %s WHERE description = 'upload'", ADA)
    store.sql("INSERT INTO hand_overs SELECT id, %s, %s, 'as asked' FROM tasks WHERE description = 'upload'", ADA, CY)
    return store


def test_everybody_sees_the_same_under_the_same_numbers_after_a_move(team, target, tmp_path):
    first = team.export(tmp_path / "first")
    assert target.import_(first, dry_run=True) == target.import_(first)
    assert target.sql(SEEN) == team.sql(SEEN)
    assert [number for number, _, list in seen_by(target, "Ben") if list == "Shop (shared)"] == [2, 3, 4]
    assert target.export(tmp_path / "second").read_bytes().splitlines()[1:] == first.read_bytes().splitlines()[1:]
    assert target.sql("SELECT task_id, description FROM hand_overs") == team.sql(
        "SELECT task_id, description FROM hand_overs"
    )
    again = target.import_(first)
    assert (again.tasks, again.members) == ({"same": 5}, {})

    change(target, "DELETE FROM tasks WHERE description = 'eggs'")
    target.import_(first)
    assert (seen_by(target, "Ada")[-1], seen_by(target, "Ben")[-1]) == (
        (4, "eggs", "Shop"),
        (5, "eggs", "Shop (shared)"),
    )

    lines = [json.loads(line) for line in first.read_bytes().splitlines()]
    first.write_text(
        "".join(json.dumps(line | {"person": "Di"} if "list_creator" in line else line) + "\n" for line in lines)
    )
    with pytest.raises(PlainError, match="Line 7: `person` should be the name of a person"):
        target.import_(first)


def test_an_import_opens_no_list_that_is_here_and_asks_before_a_namesake_joins_one(team, target, tmp_path):
    change(team, "DELETE FROM tasks WHERE description = 'a present'")
    change(team, "SELECT join_list(%s, %s)", team.shop, CY)
    change(team, "DELETE FROM tasks WHERE description = 'upload'")
    export = team.export(tmp_path / "export")
    target.add_person("Cy", telegram_id=11)
    with pytest.raises(PlainError, match=r"here: Cy\..*--merge"):
        target.import_(export)

    ada = target.add_person("Ada")
    add_item(target, ada, "a secret", add_list(target, ada))
    assert "Members who are not added, since their list is here already: 2." in target.cli("import", export)
    assert (seen_by(target, "Ben"), seen_by(target, "Cy")) == ([(3, "eggs", "Shop")], [])
    assert {description for _, description, _ in seen_by(target, "Ada")} == {"a secret", "milk", "tea"}


def test_an_older_export_undoes_no_removal_or_hand_over_and_shows_newcomers_nothing(team, tmp_path):
    export = team.export(tmp_path / "export")
    change(team, "DELETE FROM tasks WHERE description IN ('milk', 'a present')")
    change(team, "SELECT leave_list(%s, %s) AND join_list(%s, %s)", team.shop, BEN, team.shop, CY)
    change(team, "UPDATE tasks SET (assignee_id, number, revision) = (%s, 99, 2) WHERE description = 'upload'", ADA)
    before = seen_by(team, "Cy")
    assert team.import_(export).new_people == 0
    assert (seen_by(team, "Ben"), seen_by(team, "Cy")) == ([(5, "a present", "Shop")], before)
    assert ("milk", "Shop (private)") in [task[1:] for task in seen_by(team, "Ada")]

    (sheet := tmp_path / "todos.csv").write_text("task,list\na ring,Shop\n")
    assert "go on a private list instead: Shop." in team.cli("task", "import", sheet, "--for", "Ada")
    assert (seen_by(team, "Ada")[-1][1:], seen_by(team, "Cy")) == (("a ring", "Shop (private)"), before)


def test_a_spreadsheet_says_who_asked_and_whose_list_it_is(team):
    rows = csv.DictReader(io.StringIO(team.cli("task", "export", "--format", "csv").removeprefix("\ufeff")))
    people = {row["description"]: (row["assignee"], row["created_by_name"], row["list_creator"]) for row in rows}
    assert (people["eggs"], people["upload"]) == (("Ben", "Ben", "Ada"), ("Cy", "Ada", ""))


def test_a_restore_reopens_no_request_and_puts_nobody_back_on_a_list(team, target, tmp_path):
    team.sql(
        "INSERT INTO requests (id, kind, sender_id, receiver_ids, plugin, action, content, gist, state)"
        " SELECT gen_random_uuid(), 'share', 1, '{3}', 'team', 'join', '{}', 'Shop', unnest('{open,declined}'::text[])"
    )
    backup = team.backup(tmp_path / "backup")
    assert "must be asked again: 1." in target.cli("restore", backup)
    assert target.sql("SELECT state, due_at FROM requests ORDER BY 1") == [("declined", None), ("void", None)]
    assert target.sql(SEEN) == team.sql(SEEN)

    change(team, "SELECT leave_list(%s, %s)", team.shop, BEN)
    after_leaving = team.sql(SEEN)
    team.add_person("Di")
    for plugin, approver in (("todo", "Ben"), ("todo", "Di"), ("reminder", "Di")):
        team.cli("approval", "require", plugin, "--from", approver)
    assert "Approval rules, which an export does not hold: 2." in team.cli("export", tmp_path / "export")
    team.restore(backup, force=True)
    assert team.sql(SEEN) == after_leaving
    rules = team.sql("SELECT target, approver_ids, from_admins FROM approval_rules ORDER BY 1")
    assert rules == [("reminder", [], True), ("todo", [BEN], False)]


def test_a_restore_keeps_tokens_but_no_removed_one_and_tells_no_agent_that_nothing_was_done(team, target, tmp_path):
    team.sql(
        "INSERT INTO agents (name, person_id, token_hash, allowed)"
        " SELECT name, 1, 'hash of ' || name, '{todo}' FROM unnest('{kept,stopped}'::text[]) AS name"
    )
    team.sql(
        "INSERT INTO submissions (id, agent_id, call_hash, plugin, action, input, reason, is_read, state)"
        " SELECT gen_random_uuid(), 1, '', 'todo', 'propose_create', '{}', '', false,"
        " unnest('{submitted,opened}'::text[])"
    )
    team.sql(
        "INSERT INTO requests (id, kind, agent_id, receiver_ids, plugin, action, content, gist)"
        " SELECT id, 'agent', 1, '{1}', plugin, action, '{}', '' FROM submissions WHERE state = 'opened'"
    )
    team.sql(  # The second approval of a third, whose approver is disabled after the backup.
        "WITH asked AS ("
        " INSERT INTO submissions (id, agent_id, call_hash, plugin, action, input, reason, is_read, state)"
        " VALUES (gen_random_uuid(), 1, '', 'todo', 'propose_create', '{}', '', false, 'opened') RETURNING id)"
        " INSERT INTO requests"
        " (id, kind, agent_id, receiver_ids, plugin, action, content, gist, state, accepted_proposal_id, proposal_id)"
        " SELECT id, 'agent', 1, ARRAY[1], '', '', jsonb '{}', '', 'accepted', id, NULL FROM asked"
        " UNION ALL SELECT gen_random_uuid(), 'approval', 1, ARRAY[2], '', '', '{}', '', 'open', NULL, id FROM asked"
    )
    present = "SELECT token_hash FROM agents WHERE removed_at IS NULL ORDER BY id"
    backup = team.backup(tmp_path / "backup")
    target.restore(backup)
    assert target.sql(present) == [("hash of kept",), ("hash of stopped",)]

    change(team, "UPDATE agents SET removed_at = now() WHERE name = 'stopped'")
    change(team, "UPDATE people SET active = false WHERE id = %s", BEN)
    team.restore(backup, force=True)
    assert team.sql(present) == [("hash of kept",)]
    assert team.sql("SELECT state FROM standings") == [("outcome_unknown",)] * 3
    assert "Agents, which an export does not hold: 1." in team.cli("export", tmp_path / "export")
    assert "kept" not in (tmp_path / "export").read_text()
