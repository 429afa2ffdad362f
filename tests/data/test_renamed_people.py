"""Files that were written before somebody was renamed."""

import pytest

from sayso_shared.errors import PlainError
from sayso_shared.people.people import PersonDetails, import_people, rename


def give_name(store, person, name):
    with store.begin() as connection:
        rename(connection, person, name)


def test_an_older_export_follows_a_renamed_person_and_not_their_old_name(target, tmp_path):
    ada, bob = target.add_person("Ada"), target.add_person("Bob")
    for description in ("kept", "deleted"):
        target.add_task(ada, description)
    export = target.export(tmp_path / "export")
    target.sql("DELETE FROM tasks WHERE description = 'deleted'")
    give_name(target, ada, "Grace")
    assert target.import_(export, dry_run=True).new_people == 0
    target.add_person("Ada")
    assert target.import_(export).tasks == {"same": 1, "renumbered": 1}
    assert target.column("SELECT assignee_id FROM tasks") == [ada, ada]

    give_name(target, bob, "Robert")
    give_name(target, ada, "Bob")
    with pytest.raises(PlainError, match="tasks of line 2 and the name of line 3"):
        target.import_(export)


def test_whoever_now_has_an_old_name_does_not_get_its_deleted_tasks(target, tmp_path):
    ada = target.add_person("Ada")
    target.add_task(ada, "private")
    export = target.export(tmp_path / "export")
    target.sql("DELETE FROM tasks")
    give_name(target, ada, "Grace")
    target.add_person("Ada")
    with pytest.raises(PlainError, match=r"here: Ada\..*--merge"):
        target.import_(export)
    assert target.column("SELECT id FROM tasks") == []


def test_a_people_file_with_the_old_name_adds_nobody(target):
    give_name(target, target.add_person("Ada", telegram_id=11), "Grace")
    with pytest.raises(PlainError, match="if that is the same person"), target.begin() as connection:
        import_people(connection, [PersonDetails("Ada", 11, None, None)], "UTC")
    assert target.column("SELECT name FROM people") == ["Grace"]
