"""A row that cannot be read fails alone, and its person is told. `sayso.check` sees any worker that it stops."""

import pytest

from sayso.hashes import hash_text
from tests.kit.waiting import until

# Postgres stores all of these as JSON. Python's quick parsers refuse the last.
JUNK = ['{"kind": "unheard of", "buttons": 7}', '"\\ud800"']


@pytest.fixture
def chat(sayso):
    """A chat whose junk is gone before the next test reads the whole installation."""
    chat, expected = sayso.person(), sayso.expected_errors
    sayso.expected_errors = [*expected, "_unreadable", "delivery_raised"]
    yield chat
    for table in ("inputs", "events", "drafts", "attempts", "proposals"):
        sayso.sql(f"DELETE FROM {table} WHERE chat_id = %s", chat.id)
    for table in ("alarms", "digests"):
        sayso.sql(f"DELETE FROM {table} WHERE person_id = %s", chat.person_id)
    set_zone(chat, "UTC")
    sayso.check()
    sayso.expected_errors = expected


def set_zone(chat, zone):
    chat.sayso.sql("UPDATE people SET timezone = %s WHERE id = %s", zone, chat.person_id)


def told(chat, words):
    return sum(words in message.text for message in chat.messages)


def test_an_input_that_may_have_been_a_correction(chat):
    preview = chat.propose()
    chat.sayso.sql(
        "WITH chat AS (UPDATE chats SET revision = revision + 2, due_at = now() WHERE id = %s RETURNING id, revision)"
        " INSERT INTO inputs (chat_id, revision, kind, body, needs_model, sent_at)"
        " SELECT id, revision - 2 + n, 'message', body::json, true, now()"
        " FROM chat, unnest(%s::text[]) WITH ORDINALITY AS junk (body, n)",
        chat.id,
        JUNK,
    )
    chat.settle()
    assert told(chat, "could not read something that you sent") == 2
    chat.tap(preview, "Approve")
    assert chat.todos() == []


@pytest.mark.parametrize("junk", JUNK)
def test_events_and_a_draft(chat, junk):
    preview = chat.propose()
    chat.sayso.sql("UPDATE events SET body = %s WHERE chat_id = %s", junk, chat.id)
    chat.sayso.sql("UPDATE drafts SET shown = %s WHERE chat_id = %s", junk, chat.id)
    chat.add("water the plants")
    chat.tap(preview, "Approve")
    assert told(chat, "could not read a draft") == 1
    assert chat.todos() == [("water the plants", "2031-05-20")]


@pytest.mark.parametrize("junk", JUNK)
def test_an_outbox_row(chat, junk):
    chat.sayso.sql(
        "INSERT INTO outbox (chat_id, message_id, verb, body, due_at)"
        " VALUES (%s, gen_random_uuid(), 'send', %s, now())",
        chat.id,
        junk,
    )
    assert "may not have reached you" in chat.settle().text


def test_an_attempt(chat):
    chat.add()
    chat.sayso.sql(
        "WITH proposal AS (UPDATE proposals SET payload = '[]', payload_hash = %s, draft_id = NULL WHERE chat_id = %s"
        " RETURNING id, payload_hash) UPDATE attempts SET state = 'queued', finished_at = NULL, receipt = NULL,"
        " due_at = now(), payload_hash = proposal.payload_hash FROM proposal WHERE proposal_id = proposal.id",
        hash_text("[]"),
        chat.id,
    )
    until(lambda: told(chat, "Nothing was saved"), explain=chat.sayso.explain)


def test_a_person_with_an_unknown_zone_can_mend_it(chat):
    set_zone(chat, "Mars/Olympus")
    assert "/timezone" in chat.say("Remind me to call Jane on 2031-05-20").text
    assert "is now Asia/Tokyo" in chat.say("/timezone Tokyo").text


def test_an_alarm_and_a_digest_beside_those_of_another_person(chat):
    other = chat.sayso.person()
    for each in (chat, other):
        preview = each.ask("reminder", "propose_create", description="Bins out", date="2031-03-22", time="09:00")
        each.tap(preview, "Approve")
        each.say("/digest 00:00")
    set_zone(chat, "Mars/Olympus")
    both = [chat.person_id, other.person_id]
    chat.sayso.sql(
        "WITH rung AS (UPDATE alarms SET snoozed_until = now(), due_at = now() WHERE person_id = ANY (%s))"
        " UPDATE digests SET due_at = now() WHERE person_id = ANY (%s)",
        both,
        both,
    )
    until(lambda: other.last.button("Done"), explain=chat.sayso.explain)
    until(lambda: told(chat, "could not ring") and told(chat, "could not send your digest"))
    other.say("/digest off")
