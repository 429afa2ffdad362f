"""Tells admins in Telegram that no notifier is running. The notifier sends every other alert."""

from functools import partial

from sayso_ingress.telegram.calls import notice_to
from sayso_ingress.telegram.handling import CHANNEL
from sayso_shared.admin.alerts import Alert, find_notifier_alerts, forget_alert, record_alert
from sayso_shared.admin.watching import Watcher
from sayso_shared.db.database import Database
from sayso_shared.telegram.client import UNSURE, Telegram, TelegramError


def watch_notifier(db: Database, telegram: Telegram) -> Watcher:
    """Return the watcher that sends this one alert as a fixed notice, past the outbox."""

    def tell(alert: Alert) -> None:
        with db.begin() as connection:
            if not record_alert(connection, alert):
                return
        notice = notice_to(int(alert.address), f"{alert.message.title}\n{alert.message.text}")
        try:
            telegram.call(notice.pop("method"), notice)
        except TelegramError as error:
            if error.kind not in UNSURE:
                with db.begin() as connection:
                    forget_alert(connection, alert)

    return Watcher(db, partial(find_notifier_alerts, channel=CHANNEL), tell)
