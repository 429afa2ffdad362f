"""Fetches updates when Telegram has no address to post them to. Of several ingresses, only one polls."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import gevent
from gevent.pool import Pool
from sqlalchemy import Connection, text

from sayso_ingress.telegram.calls import BackgroundCalls
from sayso_ingress.telegram.content import Bot
from sayso_ingress.telegram.handling import UpdateHandler
from sayso_ingress.telegram.updates import KINDS, Addressed, Update, read_update
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.logs import log
from sayso_shared.telegram.client import Telegram, TelegramError

LONG_POLL_SECONDS = 30
# Two pollers displace each other in turn, so one good poll does not show that the other has gone.
CONFLICT_SECONDS = 10
FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 8
TAKE_LOCK = text(
    "SELECT pg_try_advisory_lock(hashtext('sayso poller')), set_config('idle_session_timeout', '90s', false)"
)


class Poller:
    """The loop that calls `getUpdates`, for as long as this ingress holds the poller's lock."""

    def __init__(self, db: Database, telegram: Telegram, bot: Bot, handler: UpdateHandler) -> None:
        self._db = db
        self._telegram = telegram
        self._bot = bot
        self._handler = handler
        self._calls = BackgroundCalls(telegram)
        self._offset: int | None = None

    def run(self, report: Callable[[TelegramError | None], None]) -> None:
        """Wait for the lock and poll, for ever. `report` hears of each failure, and of None whenever all is well."""
        while True:
            with contextlib.suppress(DatabaseUnavailable), self._db.hold() as session:
                while not session.scalar(TAKE_LOCK):
                    report(None)
                    gevent.sleep(1)
                self._lead(session, report)
            gevent.sleep(0.5)

    def _lead(self, session: Connection, report: Callable[[TelegramError | None], None]) -> None:
        """Poll until the lock is lost, and back off after each failure."""
        poll_seconds, backoff, calm_at = 0, FIRST_BACKOFF, 0.0
        while True:
            session.exec_driver_sql("SELECT")  # Fails if the lock has gone with its session.
            try:
                self._poll(poll_seconds)
            except TelegramError as error:
                report(error)
                if error.kind == "other_poller":
                    calm_at = time.monotonic() + CONFLICT_SECONDS
                gevent.sleep(min(error.retry_after, 60) or backoff)  # A longer silence would lose the lock.
                poll_seconds, backoff = 0, min(2 * backoff, LONGEST_BACKOFF)
            else:
                is_calm = time.monotonic() >= calm_at
                poll_seconds = LONG_POLL_SECONDS if is_calm else 1
                if is_calm:
                    backoff = FIRST_BACKOFF
                    report(None)

    def _poll(self, seconds: int) -> None:
        """Wait so many seconds for a batch of updates, store it, and have the next call confirm it."""
        parameters: dict[str, Any] = {"timeout": seconds, "allowed_updates": KINDS}
        if self._offset is not None:
            parameters["offset"] = self._offset
        batch = self._telegram.call("getUpdates", parameters, timeout=seconds + 10)
        # One person's updates are stored in order. Different people's share commits.
        by_sender: dict[int, list[Update]] = {}
        for update in filter(None, (read_update(raw, self._bot) for raw in batch)):
            sender = update.group_id if isinstance(update, Addressed) else update.user_id
            by_sender.setdefault(sender, []).append(update)
        if not all(Pool().map(self._store, by_sender.values())):
            gevent.sleep(0.5)  # The batch is not confirmed, so Telegram hands it over again.
            return
        match batch:
            # The last id counts, and not the highest ever seen, since ids start again anywhere after a quiet week.
            case [*_, {"update_id": int(last)}]:
                self._offset = last + 1

    def _store(self, updates: list[Update]) -> bool:
        """Store one sender's updates in order, and return whether all went well."""
        try:
            for update in updates:
                if call := self._handler.handle(update):
                    self._calls.send(call)
        except DatabaseUnavailable:
            return False
        except Exception as error:
            log.error("update_failed", error=error)
            return False
        return True
