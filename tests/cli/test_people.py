import pytest
from sqlalchemy import select

from sayso_shared.db.tables import audit, chats
from sayso_shared.errors import PlainError
from sayso_shared.people.granting import set_permission
from sayso_shared.people.people import add_person, import_people, list_people, set_active, unlink
from sayso_shared.people.validation import PersonDetails


def entry(name, telegram_id, role=None, timezone=None):
    return PersonDetails(name, telegram_id, role, timezone)


def test_everybody_has_a_web_chat_and_relinking_makes_a_new_telegram_chat(connection):
    ann = add_person(connection, "Ann", telegram_id=11)
    unlink(connection, ann)
    import_people(connection, [entry("Ann", 12)], "UTC")
    assert connection.execute(select(chats.c.channel, chats.c.address).order_by(chats.c.id)).all() == [
        ("web", str(ann)),
        ("telegram_private", None),
        ("telegram_private", "12"),
    ]


def test_each_change_is_audited_once_without_a_name_or_a_telegram_id(connection):
    ann = add_person(connection, "Ann", telegram_id=5000000001)
    for is_change in (True, False):
        assert set_permission(connection, ann, "todo:create:self", False) is is_change
        assert set_active(connection, ann, False) is is_change
        assert unlink(connection, ann) is is_change
    assert connection.execute(select(audit.c["action", "person_id", "details"]).order_by(audit.c.id)).all() == [
        ("person.added", ann, {"role": "operator"}),
        ("person.linked", ann, {}),
        ("permission.revoked", ann, {"permission": "todo:create:self"}),
        ("person.disabled", ann, {}),
        ("person.unlinked", ann, {}),
    ]


def test_values_that_cannot_be_stored_are_refused_with_the_cause(connection):
    ann = add_person(connection, "Ann")
    for values, cause in [
        ({"name": " aNN "}, "already named"),
        ({"name": " "}, "1 to 100"),
        ({"name": "x" * 101}, "1 to 100"),
        ({"name": "A\x00"}, "control"),
        ({"name": "A\udcff"}, "control"),
        ({"name": "A\u202e"}, "invisible"),
        ({"role": "root"}, "operator or admin"),
        ({"timezone": "Mars/Olympus"}, "time zone"),
        ({"telegram_id": -100}, "positive"),
        ({"telegram_id": 2**63}, "16 digits"),
    ]:
        with pytest.raises(PlainError, match=cause):
            add_person(connection, **{"name": "Bo"} | values)
    with pytest.raises(PlainError, match="todo:create:self"):
        set_permission(connection, ann, "todo:create:all", False)


def test_an_import_changes_only_what_the_file_gives(connection):
    set_active(connection, add_person(connection, "Ann", role="admin", timezone="Asia/Tokyo"), False)
    add_person(connection, "Bo", telegram_id=12)
    entries = [entry("ann", 11), entry("Bo", 12, "admin"), entry("Cy", 13), entry("Cy", 13)]
    assert import_people(connection, entries, "UTC") == {"added": 1, "changed": 2, "unchanged": 0}
    assert import_people(connection, entries, "UTC") == {"added": 0, "changed": 0, "unchanged": 3}
    assert [(p.name, p.telegram_id, p.role, p.timezone, p.active) for p in list_people(connection)] == [
        ("Ann", 11, "admin", "Asia/Tokyo", False),
        ("Bo", 12, "admin", "Europe/Berlin", True),
        ("Cy", 13, "operator", "UTC", True),
    ]


def test_an_import_with_one_conflict_imports_nobody(engine):
    with engine.begin() as connection:
        add_person(connection, "Ann", telegram_id=11)
    for conflict, cause in [
        (entry("Ann", 99), "linked to another"),
        (entry("Cy", 11), "somebody else's"),
        (entry("Cy", 12), "somebody else's"),
        (entry("BO", 99), "listed twice"),
    ]:
        with pytest.raises(PlainError, match=cause), engine.begin() as connection:
            import_people(connection, [entry("Bo", 12), conflict], "UTC")
    with engine.begin() as connection:
        assert [person.name for person in list_people(connection)] == ["Ann"]
