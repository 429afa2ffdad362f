"""One LISTEN connection for the process. Like a doorbell, a notification says only "look at this chat"."""

import contextlib
from collections.abc import Iterator

from gevent.event import Event
from sqlalchemy import text

from shared.database import Database, DatabaseUnavailable

NOTIFY = text("SELECT pg_notify('sayso_web', :chat_id)")
RETRY_SECONDS = 0.5


class Listener:
    def __init__(self, db: Database, stopping: Event) -> None:
        self._db = db
        self._stopping = stopping
        self._watchers: dict[str, set[Event]] = {}

    def run(self) -> None:
        while not self._stopping.is_set():
            with contextlib.suppress(DatabaseUnavailable):
                for chat_id in self._db.listen("sayso_web"):
                    if chat_id is None:
                        self._wake_all()
                    else:
                        self._wake(chat_id)
            self._wake_all()  # Watchers meet the outage themselves, so their pages can say so.
            self._stopping.wait(RETRY_SECONDS)

    @contextlib.contextmanager
    def watch(self, chat_id: int) -> Iterator[Event]:
        """An event that is set whenever the chat may have changed."""
        changed = Event()
        watchers = self._watchers.setdefault(str(chat_id), set())
        watchers.add(changed)
        try:
            yield changed
        finally:
            watchers.remove(changed)
            if not watchers:
                del self._watchers[str(chat_id)]

    def announce(self, chat_id: int) -> None:
        """Wake the chat's watchers in every web process. After an outage they all wake anyway."""
        with contextlib.suppress(DatabaseUnavailable):
            self._db.run(NOTIFY, chat_id=str(chat_id))

    def _wake(self, chat_id: str) -> None:
        for changed in self._watchers.get(chat_id, ()):
            changed.set()

    def _wake_all(self) -> None:
        for chat_id in self._watchers:
            self._wake(chat_id)
