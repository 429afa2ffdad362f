"""Queues the alerts that tell admins of a trouble, and that it has cleared."""

from collections.abc import Callable

from sqlalchemy import Connection, func

from sayso_shared.admin import health
from sayso_shared.admin.alerts import Alert, find_alerts, store_alert
from sayso_shared.admin.watching import Watcher
from sayso_shared.db.database import Database
from sayso_shared.settings.groups import CoreSettings


def watch_troubles(db: Database, settings: CoreSettings, wake: Callable[[], object]) -> Watcher:
    """Return the watcher that puts every alert in the outbox, and then calls `wake`."""

    def find(connection: Connection) -> list[Alert]:
        troubles = [
            *health.find_missing_workers(connection),
            *health.find_model_troubles(connection),
            *health.find_unknown_outcomes(connection),
            *health.find_dropped_messages(connection),
            *health.find_disk_troubles(settings),
        ]
        return find_alerts(connection, troubles)

    def tell(alert: Alert) -> None:
        with db.begin() as connection:
            store_alert(connection, alert, due_at=func.now())
        wake()

    return Watcher(db, find, tell)
