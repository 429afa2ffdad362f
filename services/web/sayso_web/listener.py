"""Wakes open tabs when their chat changes, through one LISTEN connection for the process.

Like a doorbell, a notification says only "look at this chat".

Its payload is the chat's id, alone if the person's todos or standing have changed. It is followed by ` inbox` if their
requests have, and by ` talk` if only the chat has.
"""

import contextlib
from collections.abc import Iterator, Sequence

import gevent
from gevent.event import Event
from sqlalchemy import text

from sayso_shared.chat.intake import TapVerdict
from sayso_shared.db.batching import Batcher
from sayso_shared.db.database import Database, DatabaseUnavailable

NOTIFY = text("SELECT pg_notify('sayso_web', payload) FROM json_array_elements_text(:payloads) AS payload")
USUAL_RESULT_SECONDS = 0.5
# The parts of a page that are read again only when they may have changed.
PARTS = "talk", "todos", "inbox"


class Watch:
    """What may have changed since a tab last looked."""

    def __init__(self) -> None:
        self.woken = Event()
        self._changed = set(PARTS)

    def wake(self, *parts: str) -> None:
        self._changed.update(parts)
        self.woken.set()

    def take(self) -> set[str]:
        """Return the parts that may have changed, and start watching afresh. Call it before reading the chat."""
        self.woken.clear()
        changed, self._changed = self._changed, set()
        return changed


class Listener:
    """Passes Postgres's notifications on to the tabs that watch each chat."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._watches: dict[str, set[Watch]] = {}
        self._notify = Batcher(self._notify_all, key=lambda payload: payload)

    def run(self) -> None:
        """Wake tabs as notifications come, until the connection is lost."""
        try:
            for notification in self._db.listen("sayso_web"):
                if notification is None:
                    self.wake_all()
                else:
                    self._wake(notification.payload)
        finally:
            self.wake_all()  # Tabs meet the outage themselves, so their pages can say so.

    @contextlib.contextmanager
    def watch(self, chat_id: int) -> Iterator[Watch]:
        """Yield a watch that is woken whenever this chat may have changed."""
        watch = Watch()
        watches = self._watches.setdefault(str(chat_id), set())
        watches.add(watch)
        try:
            yield watch
        finally:
            watches.remove(watch)
            if not watches:
                del self._watches[str(chat_id)]

    def announce(self, chat_id: int, *, only_talk: bool = True) -> None:
        """Wake the chat's tabs in every web process. After an outage they all wake anyway."""
        with contextlib.suppress(DatabaseUnavailable):
            self._notify(f"{chat_id} talk" if only_talk else str(chat_id))

    def announce_tap(self, chat_id: int, verdict: TapVerdict) -> None:
        """Wake the chat's tabs if a tap has left them waiting for a reply or a result."""
        if verdict == "passed":
            self.announce(chat_id)
        elif verdict in ("approved", "accepted"):
            gevent.spawn(self._announce_if_slow, chat_id)

    def wake_all(self) -> None:
        for watches in self._watches.values():
            for watch in watches:
                watch.wake(*PARTS)

    def _announce_if_slow(self, chat_id: int) -> None:
        """Wake the chat's tabs after a while, unless something else has, as a result that comes in time does."""
        with self.watch(chat_id) as watch:
            is_woken = watch.woken.wait(USUAL_RESULT_SECONDS)
        if not is_woken:
            self.announce(chat_id)

    def _notify_all(self, payloads: Sequence[str]) -> list[None]:
        self._db.run(NOTIFY, payloads=list(payloads))
        return [None] * len(payloads)

    def _wake(self, payload: str) -> None:
        chat_id, _, what = payload.partition(" ")
        for watch in self._watches.get(chat_id, ()):
            watch.wake(what or "todos")
