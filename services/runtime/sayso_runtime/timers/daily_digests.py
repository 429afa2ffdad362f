"""Sends each person's digest at their local time, at most once a day."""

import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Row, bindparam, select, update

from sayso.repeats import moment
from sayso_runtime.commands.inbox import write_inbox
from sayso_runtime.timers.announcing import UNREADABLE, Announcer, with_recipient
from sayso_shared.db.tables import digests, people
from sayso_shared.logs import log
from sayso_shared.requests.inbox import read_inbox

BATCH = 50
CANNOT_SEND = "I could not send your digest, since I cannot work out its time. Check /timezone and /digest."
DIGESTS = with_recipient(select(digests).join_from(digests, people))


def send_digests(connection: Connection, announcer: Announcer, now: datetime.datetime) -> int:
    """Send a batch of the digests that are due, and return how many were looked at."""
    due = select(digests.c.person_id).where(digests.c.due_at <= now).order_by(digests.c.due_at).limit(BATCH)
    ids = connection.scalars(due.with_for_update(skip_locked=True)).all()
    if ids:
        rows = connection.execute(DIGESTS.where(people.c.id.in_(ids))).all()
        moved = [_look(connection, announcer, row, now) for row in rows]
        connection.execute(update(digests).where(digests.c.person_id == bindparam("id")), moved)
    return len(ids)


def _look(
    connection: Connection, announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime
) -> dict[str, Any]:
    """Send this digest if its time has come, and return its row's new values."""
    try:
        return _send_if_due(connection, announcer, row, now)
    except UNREADABLE as error:  # It must not hold up its batch.
        log.error("digest_unreadable", person=row.person_id, error=error)
        announcer.tell(row, CANNOT_SEND)
        return {"id": row.person_id, "day": row.day, "sent_on": row.sent_on, "due_at": now + datetime.timedelta(1)}


def _send_if_due(
    connection: Connection, announcer: Announcer, row: Row[*tuple[Any, ...]], now: datetime.datetime
) -> dict[str, Any]:
    today, sent_on = now.astimezone(ZoneInfo(row.zone)).date(), row.sent_on
    if row.time is None:
        return {"id": row.person_id, "day": None, "sent_on": sent_on, "due_at": None}
    # After downtime, only today's is worth sending.
    if row.day and row.day <= today and moment(today, row.time, row.zone) <= now:
        announcer.announce("daily", row)
        _add_requests(connection, announcer, row)
        sent_on = today
    day = max(today, sent_on + datetime.timedelta(1)) if sent_on else today
    if moment(day, row.time, row.zone) <= now:
        day += datetime.timedelta(1)
    return {"id": row.person_id, "day": day, "sent_on": sent_on, "due_at": moment(day, row.time, row.zone)}


def _add_requests(connection: Connection, announcer: Announcer, row: Row[*tuple[Any, ...]]) -> None:
    """Follow the day's todos, if there are any, with the requests that wait for this person."""
    waiting = read_inbox(connection, row.person_id).waiting
    if waiting and (outlet := announcer.find_outlet("daily", row)):
        replies = announcer.notices[outlet.chat_id]
        replies.say(write_inbox(replies, waiting, row.zone), unasked=True)
