"""A row that cannot be read takes nothing else on a person's page with it."""

import pytest

from tests.kit.web import WebChat


@pytest.fixture
def web(sayso):
    """A web chat whose junk is gone before the next test reads the whole installation."""
    web, expected = WebChat(sayso).sign_in(), sayso.expected_errors
    sayso.expected_errors = [*expected, "_unreadable"]
    yield web
    for table in ("inputs", "outbox"):
        sayso.sql(f"DELETE FROM {table} WHERE chat_id = %s", web.id)
    sayso.sql("DELETE FROM tasks WHERE assignee_id = %s", web.person_id)
    sayso.sql("UPDATE people SET timezone = 'UTC' WHERE id = %s", web.person_id)
    sayso.check()
    sayso.expected_errors = expected


def add_reminder(web, zone, repeat=None):
    web.tap(web.propose("call Jane"), "Approve")
    web.sayso.sql(
        "UPDATE tasks SET time = '09:00', timezone = %s, repeat = %s WHERE assignee_id = %s",
        zone,
        repeat,
        web.person_id,
    )


@pytest.mark.parametrize("junk", ['{"kind": "unheard of", "buttons": 7}', '"\\ud800"', "null"])
def test_messages(sayso, web, junk):
    web.say("/help")
    for table in ("inputs", "outbox"):
        sayso.sql(f"UPDATE {table} SET body = %s WHERE chat_id = %s", junk, web.id)
    assert "Just write" in web.say("/todo").text
    assert ["cannot be read" in message.text for message in web.messages] == [True, True, False, False]


def test_a_person_whose_zone_is_gone_can_mend_it_and_keeps_their_reminders(sayso, web):
    add_reminder(web, "Mars/Olympus")
    sayso.sql("UPDATE people SET timezone = 'Mars/Olympus' WHERE id = %s", web.person_id)
    assert "/timezone" in web.say("hello").text
    assert "is now Asia/Tokyo" in web.say("/timezone Tokyo").text
    assert "call Jane" in web.page()["todos"]
    assert "call Jane" in web.say("/list").text


def test_a_repeat(web):
    add_reminder(web, "UTC", repeat="now and then")
    assert "call Jane" in web.page()["todos"]
