"""Works out which alerts admins are owed, and records each as told, so that no other process repeats it."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, func, select, update
from sqlalchemy.dialects.postgresql import distinct_on, insert

from sayso_shared.admin.health import find_missing_workers
from sayso_shared.admin.troubles import Trouble
from sayso_shared.chat.intake import ChannelName
from sayso_shared.chat.messages import Message
from sayso_shared.db.tables import alerts, chats, outbox, pauses, people
from sayso_shared.ids import new_id

RAISED_TITLE, CLEARED_TITLE = "Sayso needs attention", "Cleared"
# The codes of the troubles of which admins are told, each with what they are told when it has cleared.
CLEARED: dict[str, str] = {
    "no_worker": "The {subject} is running again.",
    "model_refused": "The model's provider no longer refuses Sayso's requests.",
    "unknown_outcomes": "No outcome is unknown any more.",
    "messages_dropped": "No message has been dropped for a day.",
    "disk_nearly_full": "The disk has enough room again.",
}
STREAK_ENDS_AFTER = datetime.timedelta(hours=1)

# One chat for each active admin. Telegram comes first, since a browser may be closed.
ADMIN_CHATS = (
    select(*chats.c["id", "channel", "address"])
    .join(people)
    .where(people.c.role == "admin", people.c.active, chats.c.address.is_not(None), ~chats.c.blocked)
    .ext(distinct_on(chats.c.person_id))
    .order_by(chats.c.person_id, chats.c.channel == "web")
)
TOLD = select(alerts, (alerts.c.told_at > func.now() - STREAK_ENDS_AFTER).label("is_recent"))

AnyRow = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class Alert:
    """A message that an admin's chat is owed: a trouble has begun, has grown or has cleared."""

    chat_id: int
    channel: ChannelName
    address: str
    trouble: str
    """The trouble's code and subject, as in "no_worker:runtime"."""
    message: Message
    is_cleared: bool
    latest_at: datetime.datetime | None
    follows_alert: bool
    """Whether the last thing that the chat heard is that this trouble is there."""
    streak: int
    """How often the chat has been alerted to this trouble without a quiet hour."""
    told_at: datetime.datetime | None
    """When the chat last heard of this trouble, if it ever has."""


def find_alerts(connection: Connection, troubles: Sequence[Trouble]) -> list[Alert]:
    """Return the differences between these troubles and what each admin was last told.

    A chat that no longer gets alerts is forgotten, so that it starts afresh if it ever does again.
    """
    present = {f"{each.code}:{each.subject}": each for each in troubles if each.code in CLEARED}
    told: dict[int, dict[str, AnyRow]] = {}
    for row in connection.execute(TOLD):
        told.setdefault(row.chat_id, {})[row.trouble] = row
    admin_chats = connection.execute(ADMIN_CHATS).all()
    if former := told.keys() - {chat.id for chat in admin_chats}:
        connection.execute(delete(alerts).where(alerts.c.chat_id.in_(former)))
    return [alert for chat in admin_chats for alert in _compare(chat, present, told.get(chat.id, {}))]


def find_notifier_alerts(connection: Connection, channel: ChannelName) -> list[Alert]:
    """Return this channel's alerts that no notifier is running. They alone cannot wait for a notifier to send them."""
    missing = [each for each in find_missing_workers(connection) if each.subject == "notifier"]
    if not missing or connection.scalar(select(pauses.c.name).filter_by(name="delivery")):
        return []
    return [each for each in find_alerts(connection, missing) if each.channel == channel and not each.is_cleared]


def record_alert(connection: Connection, alert: Alert) -> bool:
    """Record that the chat is being told. Return False if another process has told it since the alert was found."""
    which = {"chat_id": alert.chat_id, "trouble": alert.trouble}
    streak = alert.streak if alert.is_cleared else alert.streak + 1
    now = {"is_cleared": alert.is_cleared, "latest_at": alert.latest_at, "streak": streak, "told_at": func.now()}
    first = insert(alerts).values(**which, **now).on_conflict_do_nothing()
    later = update(alerts).filter_by(**which, told_at=alert.told_at).values(**now)
    return connection.execute((later if alert.told_at else first).returning(alerts.c.chat_id)).first() is not None


def forget_alert(connection: Connection, alert: Alert) -> None:
    """Take back the record of an alert that did not arrive, so that it is owed again."""
    connection.execute(delete(alerts).filter_by(chat_id=alert.chat_id, trouble=alert.trouble))


def store_alert(connection: Connection, alert: Alert, **delivery: Any) -> None:
    """Record an alert and put it in the outbox, with these further columns, unless another process has done so."""
    if record_alert(connection, alert):
        message = {"chat_id": alert.chat_id, "message_id": new_id(), "verb": "send", "body": asdict(alert.message)}
        connection.execute(insert(outbox).inline().values(**message, is_alert=True, **delivery))


def _compare(chat: AnyRow, present: dict[str, Trouble], told: dict[str, AnyRow]) -> Iterator[Alert]:
    """Yield an alert for each trouble that is not as this chat last heard."""
    for name in present | told:
        trouble, last = present.get(name), told.get(name)
        follows_alert = last is not None and not last.is_cleared
        if trouble and _is_news(trouble, last):
            message = Message(RAISED_TITLE, trouble.advice)
        elif follows_alert and not trouble:
            code, _, subject = name.partition(":")
            message = Message(CLEARED_TITLE, CLEARED[code].format(subject=subject))
        else:
            continue
        yield Alert(
            chat.id,
            chat.channel,
            chat.address,
            name,
            message,
            is_cleared=trouble is None,
            latest_at=trouble.latest_at if trouble else None,
            follows_alert=follows_alert,
            streak=last.streak if last and last.is_recent else 0,
            told_at=last.told_at if last else None,
        )


def _is_news(trouble: Trouble, last: AnyRow | None) -> bool:
    if last is None or last.is_cleared:
        return True
    return trouble.latest_at is not None and bool(trouble.latest_at > last.latest_at)
