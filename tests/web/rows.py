"""Rows written straight into the database, for histories that would take long to talk into being."""

import contextlib
import uuid

import orjson

from sayso_shared.chat.messages import Message
from tests.kit.waiting import until


def add_sent(web, message=None, verb="send", message_id=None, unasked=False, **fields):
    """An outbox row, as the notifier leaves it. Returns its message id."""
    message_id = message_id or str(uuid.uuid4())
    body = None if verb == "clear" else orjson.dumps(message or Message(**fields)).decode()
    web.sayso.sql(
        """
        INSERT INTO outbox (chat_id, message_id, verb, body, unasked, state, sent_at)
        VALUES (%s, %s, %s, %s, %s, 'sent', now())
        """,
        *(web.id, message_id, verb, body, unasked),
    )
    web.sayso.sql("SELECT pg_notify('sayso_web', %s)", f"{web.id} talk")
    return message_id


def add_todos(web, description, date, count=1, status="todo"):
    with web.sayso.engine.begin() as connection:  # Not past the triggers, since one numbers them.
        connection.exec_driver_sql(
            """
            INSERT INTO tasks (
                id, description, date, status, assignee_id, created_by, timezone,
                attempt_id, proposal_id, proposal_version, payload_hash
            )
            SELECT gen_random_uuid(), %s, %s, %s, %s, %s, 'UTC', gen_random_uuid(), gen_random_uuid(), 1, ''
            FROM generate_series(1, %s)
            """,
            (description, date, status, web.person_id, web.person_id, count),
        )


def add_reminder(web, description, date, time, repeat=None, rings_on=None):
    """Its alarm is not due, so it stays as it is put."""
    add_todos(web, description, date)
    web.sayso.sql(
        """
        WITH task AS (
            UPDATE tasks SET time = %s, repeat = %s WHERE assignee_id = %s AND description = %s RETURNING *
        )
        INSERT INTO alarms (task_id, person_id, day, due_at) SELECT id, assignee_id, coalesce(%s, date), NULL FROM task
        """,
        *(time, repeat, web.person_id, description, rings_on),
    )


def ring(web):
    """Has the person's reminders ring now, as a snooze that ends does. Returns the ring."""
    web.sayso.sql(
        "UPDATE alarms SET rang_on = day, day = day + 1, snoozed_until = now(), due_at = now() WHERE person_id = %s",
        web.person_id,
    )
    return until(lambda: next((message for message in web.messages if message.button("Snooze")), None))


def add_unknown_attempt(web):
    """Returns its id."""
    [(id,)] = web.sayso.sql(
        """
        INSERT INTO attempts (id, proposal_id, payload_hash, person_id, chat_id, state, finished_at)
        VALUES (gen_random_uuid(), gen_random_uuid(), '', %s, %s, 'outcome_unknown', now()) RETURNING id
        """,
        *(web.person_id, web.id),
    )
    return id


@contextlib.contextmanager
def paused(sayso, switch):
    sayso.sql("INSERT INTO pauses (name) VALUES (%s)", switch)
    try:
        yield
    finally:
        sayso.sql("DELETE FROM pauses WHERE name = %s", switch)
