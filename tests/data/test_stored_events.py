"""Events that an earlier release stored as sentences still open, and read the same to a model."""

import datetime

from pydantic import TypeAdapter
from sqlalchemy import NullPool

from sayso_runtime.interpreter import replies
from sayso_runtime.model.context.wording import describe
from sayso_runtime.turns.events import Answered, Asked, Event, PersonSaid, SaysoSaid
from sayso_shared.db.database import create_engine
from sayso_shared.db.migrate import upgrade
from tests.kit.stores import sql

CONVERSATION = """
INSERT INTO drafts (id, chat_id, conversation_id, name, plugin, action, fields, state, revision, version, awaiting)
VALUES (md5('d')::uuid, 1, md5('c')::uuid, 'd1', 'later', 'propose_push', '{}', 'collecting', 2, 1, 'days');
INSERT INTO events (chat_id, conversation_id, role, text, excerpt, day, draft_id) VALUES
    (1, md5('c')::uuid, 'user', E'push "this"\\n牛乳', 'B&Q', '2027-01-04', NULL),
    (1, md5('c')::uuid, 'assistant', '[Showed a preview of d1.]', '', NULL, md5('d')::uuid),
    (1, md5('c')::uuid, 'user', 'You''re welcome!', '', NULL, NULL),
    (1, md5('c')::uuid, 'assistant', 'You''re welcome!', '', NULL, NULL),
    (1, md5('c')::uuid, 'assistant', 'That does not fit. Please answer the question again, or say “never mind”.', '',
        NULL, NULL),
    (1, md5('c')::uuid, 'assistant', '[Answered with list: #1 09:00, #2 Fri.]', '', NULL, NULL),
    (1, md5('c')::uuid, 'assistant', 'How many days?', '', NULL, md5('d')::uuid);
"""


def test_an_upgrade_keeps_every_word_and_what_the_next_message_depends_on(database_url):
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
        PersonSaid("You're welcome!"),
        replies.THANKS,
        replies.ANSWER_AGAIN,
        Answered("list"),
        Asked("days", "How many days?"),
    ]
    assert describe(events[1]) == "[Showed a preview of d1.]"
    assert describe(events[4]).startswith("That does not fit. Please answer")
    assert describe(events[5]) == "[Answered with list.]"
