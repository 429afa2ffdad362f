"""Events that an earlier release stored as sentences still open, and read the same to a model."""

import datetime

from pydantic import TypeAdapter
from sqlalchemy import NullPool

from sayso_runtime.model.context.wording import describe
from sayso_runtime.turns.events import Asked, Event, PersonSaid, SaysoSaid
from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import upgrade
from tests.kit.stores import sql

CONVERSATION = """
INSERT INTO drafts (id, chat_id, conversation_id, name, plugin, action, fields, state, revision, version, awaiting)
VALUES (md5('d')::uuid, 1, md5('c')::uuid, 'd1', 'later', 'propose_push', '{}', 'collecting', 2, 1, 'days');
INSERT INTO events (chat_id, conversation_id, role, text, excerpt, day, draft_id) VALUES
    (1, md5('c')::uuid, 'user', E'push "this"\\n牛乳', 'B&Q', '2027-01-04', NULL),
    (1, md5('c')::uuid, 'assistant', '[Showed a preview of d1.]', '', NULL, md5('d')::uuid),
    (1, md5('c')::uuid, 'assistant', 'How many days?', '', NULL, md5('d')::uuid);
"""


def test_an_upgrade_keeps_every_word_and_a_waiting_question(database_url):
    sql(database_url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    with create_engine(database_url, poolclass=NullPool).begin() as connection:
        upgrade(connection, "0002")
        connection.exec_driver_sql(CONVERSATION)
        upgrade(connection)
    bodies = [body for (body,) in sql(database_url, "SELECT body FROM events ORDER BY id")]
    events = TypeAdapter(list[Event]).validate_python(bodies)
    assert events == [
        PersonSaid('push "this"\n牛乳', datetime.date(2027, 1, 4), "B&Q"),
        SaysoSaid("[Showed a preview of d1.]"),
        Asked("days", "How many days?"),
    ]
    assert describe(events[1]) == "[Showed a preview of d1.]"
