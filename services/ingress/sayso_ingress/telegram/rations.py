"""Rations the fixed notices to strangers, to groups and to people who write too fast."""

import datetime
import time

from sqlalchemy import func
from sqlalchemy.dialects.postgresql import insert

from sayso.hashes import hash_text
from sayso_shared.db.database import Database
from sayso_shared.db.tables import seen

MOST_A_MINUTE = 120
CLOCK_SLACK = datetime.timedelta(minutes=1)


class Ration:
    """A ration of one notice to each address in a period, with a cap on all, so that a flood costs next to nothing."""

    def __init__(self, db: Database, period: datetime.timedelta) -> None:
        self._db = db
        self._period = period
        self._minute = 0
        self._this_minute: set[str] = set()

    def is_due(self, kind: str, address: int) -> bool:
        """Return whether this address may get this kind of notice now, and if so count it as sent."""
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._this_minute = minute, set()
        key = f"{kind}:{hash_text(str(address))}"
        if key in self._this_minute or len(self._this_minute) >= MOST_A_MINUTE:
            return False
        self._this_minute.add(key)
        renew = (
            insert(seen)
            .values(key=key)
            .on_conflict_do_update(
                index_elements=["key"],
                set_={"created_at": func.now()},
                # One that is dated far ahead was sent by a clock that ran fast.
                where=~seen.c.created_at.between(func.now() - self._period, func.now() + CLOCK_SLACK),
            )
        )
        with self._db.begin() as connection:
            return connection.scalar(renew.returning(seen.c.key)) is not None
