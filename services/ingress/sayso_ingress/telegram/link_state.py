"""Keeps Postgres told of this ingress's link to Telegram, for the health checks of every other process."""

from typing import Any, cast

import gevent
import psycopg
from gevent.event import Event
from gevent.socket import wait_read
from sqlalchemy import Connection, update

from sayso_shared.admin.shown_states import LinkState, show_state
from sayso_shared.db.database import Database
from sayso_shared.db.tables import installation

# Postgres ends the session of an ingress that has frozen, so that it no longer counts as alive.
PING_SECONDS, SILENT_SECONDS = 2, 8


class Link:
    """The state of this ingress's link to Telegram."""

    def __init__(self) -> None:
        self.state: LinkState = "telegram_starting"
        self._changed = Event()

    def change_to(self, state: LinkState) -> None:
        self.state = state
        self._changed.set()

    def keep_shown(self, db: Database) -> None:
        """Show the state and each change to it, until the connection to Postgres is lost."""
        with db.hold() as session:
            session.exec_driver_sql(f"SET idle_session_timeout = '{SILENT_SECONDS}s'")
            while True:
                self._changed.clear()
                show_state(session, self.state)
                self._rest(session)
                session.exec_driver_sql("SELECT")

    def _rest(self, session: Connection) -> None:
        """Wait until the state changes, a ping is due, or Postgres ends the session and so makes it readable."""
        ended = gevent.spawn(wait_read, cast(psycopg.Connection, session.connection.dbapi_connection).fileno())
        reasons: list[Any] = [self._changed, ended]
        try:
            gevent.wait(reasons, timeout=PING_SECONDS, count=1)
        finally:
            ended.kill()


def record_bot(db: Database, has_bot: bool) -> None:
    """Record whether there is a bot, since only then is it a trouble that no ingress is alive."""
    with db.begin() as connection:
        connection.execute(update(installation).where(installation.c.has_bot != has_bot).values(has_bot=has_bot))
