"""Tells a service what has changed in Postgres, through one LISTEN connection for the process."""

import contextlib
from collections.abc import Iterator
from typing import Literal, get_args

from gevent.event import Event

from sayso_shared.db.database import Database
from sayso_shared.workers.loops import keep_running

Topic = Literal["sayso_plugins", "sayso_approval_rules", "sayso_requests", "sayso_agents", "sayso_submissions"]
"""A Postgres channel, which a trigger notifies when the records that it is named after change."""


class Changes:
    """The changes that a process follows. It listens from the moment that it is made."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._watches: list[tuple[Topic, Event]] = []
        self._record_watches: dict[tuple[str, str], set[Event]] = {}
        keep_running("changes", self._listen)

    def watch(self, topic: Topic) -> Event:
        """Return an event that is set at each change, and whenever one may have been missed."""
        changed = Event()
        self._watches.append((topic, changed))
        return changed

    @contextlib.contextmanager
    def watch_record(self, topic: Topic, id: str) -> Iterator[Event]:
        """Yield an event like that of `watch`, for only the record whose id a notification carries."""
        changed = Event()
        watches = self._record_watches.setdefault((topic, id), set())
        watches.add(changed)
        try:
            yield changed
        finally:
            watches.remove(changed)
            if not watches:
                del self._record_watches[topic, id]

    def follow(self, topic: Topic) -> Iterator[None]:
        """Yield at once, and then whenever there may have been a change since the last time."""
        changed = self.watch(topic)
        try:
            while True:
                changed.clear()
                yield
                changed.wait()
        finally:
            self._watches.remove((topic, changed))

    def _listen(self) -> None:
        """Set the events that each notification concerns. The first is None, and concerns them all."""
        for notification in self._db.listen(*get_args(Topic)):
            for topic, changed in self._watches:
                if notification is None or notification.channel == topic:
                    changed.set()
            records = [(notification.channel, notification.payload)] if notification else list(self._record_watches)
            for record in records:
                for changed in self._record_watches.get(record, ()):
                    changed.set()
