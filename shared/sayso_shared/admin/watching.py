"""Looks for alerts that are owed, and lets through only those whose change has lasted.

The looks are counted in memory, so each start begins afresh, and the time for which Sayso was stopped does not count.
"""

from collections.abc import Callable, Hashable

import gevent
from sqlalchemy import Connection

from sayso_shared.admin.alerts import Alert
from sayso_shared.db.database import Database

LOOK_SECONDS = 3
# A change must be seen in this many looks in a row. They span nine seconds, which outlasts a restart.
USUAL_LOOKS = 4
# A trouble that has come back more often than this is said to have cleared or grown only after ten minutes.
PROMPT_ALERTS = 3
SLOW_LOOKS = 600 // LOOK_SECONDS


class Watcher:
    """One process's watch over the alerts that `find` returns. `tell` records one, and sends it on its way."""

    def __init__(self, db: Database, find: Callable[[Connection], list[Alert]], tell: Callable[[Alert], None]) -> None:
        self._db = db
        self._find = find
        self._tell = tell
        self._looks: dict[Hashable, int] = {}

    def run(self) -> None:
        while True:
            gevent.sleep(LOOK_SECONDS)
            self.look()

    def look(self) -> None:
        """Tell what has lasted. If a look fails, every count starts again, since nothing is known of that time."""
        earlier, self._looks = self._looks, {}
        with self._db.begin() as connection:
            owed = self._find(connection)
        for alert in owed:
            change = alert.chat_id, alert.trouble, alert.told_at, alert.is_cleared
            if (looks := earlier.get(change, 0) + 1) >= _looks_needed(alert):
                self._tell(alert)
            else:
                self._looks[change] = looks


def _looks_needed(alert: Alert) -> int:
    # A trouble's return is never slowed, or an admin would be left believing that all is well.
    return SLOW_LOOKS if alert.follows_alert and alert.streak > PROMPT_ALERTS else USUAL_LOOKS
