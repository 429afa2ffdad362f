"""Gives up on a message, never in silence: a ring comes again later, and of anything else the person is told."""

from dataclasses import asdict
from typing import Literal
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, exists, func, insert, select, update

from sayso_notifier.outbox import Delivery
from sayso_shared.chat.messages import Message
from sayso_shared.db.database import Database, load_sql
from sayso_shared.db.tables import alarms, chats, outbox
from sayso_shared.logs import log

STRIP_BUTTONS = load_sql(__file__, "strip_buttons")
INCOMPLETE = "Part of this may not have reached you, so it cannot be approved. Please ask again."
MISSING = Message(
    text="A message of mine may not have reached you. If you miss an answer, please ask again. /list shows your todos."
)
MISSING_ID = UUID(int=0)
"""The message id of every such notice."""

Cause = Literal[
    "blocked",  # The person has blocked the bot, or has never started it.
    "unlinked",  # The chat is no longer the person's.
    "too_old",  # It has waited for longer than it stays true.
    "unsure_twice",  # It may have been shown twice already.
    "refused",  # The channel would refuse it every time.
    "raised",  # Our own code would fail on it every time.
]
# These causes lie outside the message, and it has not been shown twice. So a ring can come again later.
RINGS_AGAIN: set[Cause] = {"blocked", "unlinked", "too_old"}


class Undeliverable(Exception):
    """Raised when a delivery must be given up on."""

    def __init__(self, cause: Cause) -> None:
        self.cause = cause


def give_up(db: Database, delivery: Delivery, cause: Cause) -> None:
    """Drop a delivery and make up for it, in one transaction, unless another worker has taken it since."""
    held = select(outbox.c.id).filter_by(**asdict(delivery.lease)).with_for_update()
    with db.begin() as connection:
        if not connection.scalar(held):
            return
        if cause == "blocked" and not delivery.blocked:
            # A newer revision means that the person has written since, and so is back.
            unchanged = update(chats).filter_by(id=delivery.chat_id, revision=delivery.revision)
            connection.execute(unchanged.values(blocked=True))
        if delivery.task_ids and cause in RINGS_AGAIN:
            _ring_again(connection, delivery.chat_id)
        else:
            _lose_message(connection, delivery, cause)
    log.warning("message_dropped", chat=delivery.chat_id, delivery=delivery.id, cause=cause)


def tell_of_loss(db: Database, chat_id: int) -> None:
    """Queue the notice that a chat is owed, now that a message has got through to it."""
    with db.begin() as connection:
        _queue_notice(connection, chat_id)


def _ring_again(connection: Connection, chat_id: int) -> None:
    """Drop all of the chat's waiting rings and mark their alarms as missed, so that they come again as one message."""
    task_ids = _drop(connection, outbox.c.chat_id == chat_id, outbox.c.task_ids.is_not(None))
    connection.execute(select(func.lock_todos(chats.c.person_id)).where(chats.c.id == chat_id))
    connection.execute(update(alarms).where(alarms.c.task_id.in_(task_ids)).values(missed=True, due_at=func.now()))


def _lose_message(connection: Connection, delivery: Delivery, cause: Cause) -> None:
    """Drop one message for good, and see that the person is told: now if they can be reached, or else later."""
    connection.execute(STRIP_BUTTONS, {"chat_id": delivery.chat_id, "id": delivery.id, "note": INCOMPLETE})
    _drop(connection, outbox.c.chat_id == delivery.chat_id, outbox.c.id == delivery.id)
    if delivery.verb == "clear":  # It only took buttons off, so the person has missed nothing.
        return
    if delivery.is_alert:  # The notice could be dropped too, and that would raise another alert.
        return
    connection.execute(update(outbox).filter_by(chat_id=delivery.chat_id, id=delivery.id).values(lost_at=func.now()))
    if cause in ("blocked", "unlinked") or delivery.message_id == MISSING_ID:
        connection.execute(update(chats).where(chats.c.id == delivery.chat_id).values(untold=True))
    else:
        _queue_notice(connection, delivery.chat_id)


def _drop(connection: Connection, *which: ColumnElement[bool]) -> list[UUID]:
    """Drop the waiting rows among these, and return the reminders that they would have rung."""
    ended = update(outbox).values(state="dropped", body=None, due_at=None, lease_owner=None)
    rings = connection.scalars(ended.where(outbox.c.due_at.is_not(None), *which).returning(outbox.c.task_ids))
    return [task_id for task_ids in rings for task_id in task_ids or ()]


def _queue_notice(connection: Connection, chat_id: int) -> None:
    """Queue the notice that a message may be missing, unless one is already waiting."""
    connection.execute(update(chats).where(chats.c.id == chat_id).values(untold=False))
    notice = {"chat_id": chat_id, "message_id": MISSING_ID}
    if not connection.scalar(select(exists(select(outbox.c.id).filter_by(**notice, state="pending")))):
        # It gets one unsure send in place of two, since it is owed again at the next contact if that one fails.
        connection.execute(
            insert(outbox).inline().values(**notice, verb="send", body=asdict(MISSING), unsure=1, due_at=func.now())
        )
