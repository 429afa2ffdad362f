"""Tells admins in the web chat that no notifier is running. The notifier sends every other alert."""

from functools import partial

from sqlalchemy import func

from sayso_shared.admin.alerts import Alert, find_notifier_alerts, store_alert
from sayso_shared.admin.watching import Watcher
from sayso_shared.db.database import Database
from sayso_web.listener import Listener


def watch_notifier(db: Database, listener: Listener) -> Watcher:
    """Return the watcher that stores this one alert as already sent, which is all that a web chat needs to show it."""

    def tell(alert: Alert) -> None:
        with db.begin() as connection:
            store_alert(connection, alert, state="sent", sent_at=func.now())
        listener.announce(alert.chat_id)

    return Watcher(db, partial(find_notifier_alerts, channel="web"), tell)
