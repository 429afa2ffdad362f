"""Keeps Postgres told of this ingress's link to Telegram, for the health checks of every other process."""

from gevent.event import Event
from sqlalchemy import update

from sayso_shared.admin.telegram_link import LinkState, show_link_state
from sayso_shared.db.database import Database
from sayso_shared.db.tables import installation

# Postgres ends the session of an ingress that has frozen, so that it no longer counts as alive.
PING_SECONDS, FROZEN_SECONDS = 2, 8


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
        shown: LinkState | None = None
        with db.hold() as session:
            session.exec_driver_sql(f"SET idle_session_timeout = '{FROZEN_SECONDS}s'")
            while True:
                self._changed.clear()
                if (state := self.state) != shown:
                    show_link_state(session, state, shown)
                    shown = state
                if not self._changed.wait(PING_SECONDS):
                    session.exec_driver_sql("SELECT")


def record_bot(db: Database, has_bot: bool) -> None:
    """Record whether there is a bot, since only then is it a trouble that no ingress is alive."""
    with db.begin() as connection:
        connection.execute(update(installation).where(installation.c.has_bot != has_bot).values(has_bot=has_bot))
