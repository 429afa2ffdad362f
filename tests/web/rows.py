"""Rows written straight into the database, for histories that would take long to talk into being."""

import uuid

import orjson

from shared.messages import Message


def add_sent(web, message=None, verb="send", message_id=None, **fields):
    """An outbox row, as the notifier leaves it. Returns its message id."""
    message_id = message_id or str(uuid.uuid4())
    body = None if verb == "clear" else orjson.dumps(message or Message(**fields)).decode()
    web.sayso.sql(
        "INSERT INTO outbox (chat_id, message_id, verb, body, state, sent_at) VALUES (%s, %s, %s, %s, 'sent', now())",
        *(web.id, message_id, verb, body),
    )
    web.sayso.sql("SELECT pg_notify('sayso_web', %s)", str(web.id))
    return message_id


def add_todos(web, description, date, count=1, status="todo"):
    web.sayso.sql(
        """
        INSERT INTO tasks (
            id, description, date, status, assignee_id, created_by, timezone,
            attempt_id, proposal_id, proposal_version, payload_hash
        )
        SELECT gen_random_uuid(), %s, %s, %s, %s, %s, 'UTC', gen_random_uuid(), gen_random_uuid(), 1, ''
        FROM generate_series(1, %s)
        """,
        *(description, date, status, web.person_id, web.person_id, count),
    )
