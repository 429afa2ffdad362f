"""The `/digest` command."""

import datetime
import re

from sqlalchemy import Connection, func, select, update

from sayso_shared.db.tables import digests

TIME = re.compile(r"(?:at )?([0-9]{1,2})(?:[:.]([0-5][0-9]))? ?([ap]m)?")
USUAL_TIME = datetime.time(8)


def show_or_set_digest(connection: Connection, person_id: int, words: str) -> str:
    """Set the digest's time if the words give one, and return the reply."""
    theirs, words = digests.c.person_id == person_id, words.lower()
    time = connection.scalar(select(digests.c.time).where(theirs))
    if words:
        time = (time or USUAL_TIME) if words == "on" else _read_time(words)
        if time is None and words != "off":
            return "Give a time, like /digest 07:30, or turn it off with /digest off."
        connection.execute(update(digests).where(theirs).values(time=time, day=None, due_at=func.now()))
    if time is None:
        return "Your digest is off. To turn it on, give a time, like /digest 07:30."
    return f"Your digest comes at {time:%H:%M}, on days when something is due or waits for you. /digest off stops it."


def _read_time(words: str) -> datetime.time | None:
    found = TIME.fullmatch(words)
    if not found or int(found[1]) > (12 if found[3] else 23):
        return None
    hour = int(found[1])
    if found[3]:
        hour = hour % 12 + (12 if found[3] == "pm" else 0)
    return datetime.time(hour, int(found[2] or 0))
