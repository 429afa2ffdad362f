"""Tells the sender of a handed-over todo when it is done, open again, deleted or stranded."""

import datetime

from sqlalchemy import Connection, delete, select, update

from sayso_runtime.timers.announcing import Announcer, with_recipient
from sayso_shared.chat.messages import Message
from sayso_shared.chat.proposals import SHORTCUT_LIFE
from sayso_shared.chat.sights import source_of
from sayso_shared.db.tables import hand_overs, people

BATCH = 100
TITLES = {
    "done": "What you handed over is done",
    "todo": "What you handed over is open again",
    "deleted": "What you handed over was deleted",
    "stranded": "What you handed over is left undone",
}
STRANDED = "Whoever has it is no longer here. Ask somebody else if it still matters."
_RECEIVERS = people.alias()
DUE = with_recipient(
    select(*hand_overs.c["task_id", "description", "state", "told"], _RECEIVERS.c.name.label("receiver"))
    .join_from(hand_overs, people, people.c.id == hand_overs.c.sender_id)
    .join(_RECEIVERS, _RECEIVERS.c.id == hand_overs.c.receiver_id)
    .order_by(hand_overs.c.due_at)
    .limit(BATCH)
    .with_for_update(of=hand_overs, skip_locked=True)
)


def tell_of_hand_overs(connection: Connection, announcer: Announcer, now: datetime.datetime) -> int:
    """Tell of a batch of the hand-overs whose state has changed, and return how many were looked at."""
    rows = connection.execute(DUE.where(hand_overs.c.due_at <= now)).all()
    for row in rows:
        its_row = hand_overs.c.task_id == row.task_id, hand_overs.c.sender_id == row.recipient_id
        if row.state == row.told == "deleted":  # No Undo can bring it back any more.
            connection.execute(delete(hand_overs).where(*its_row))
            continue
        if row.state != row.told and {row.state, row.told} != {"done", "deleted"}:  # Deleting a done todo is no news.
            lines = [("Task", row.description), ("Handed to", row.receiver)]  # They may have handed it on.
            news = Message(TITLES[row.state], STRANDED if row.state == "stranded" else "", lines, kind="answer")
            announcer.tell(row, news, source_of("team", "waiting"))
        due_at = now + SHORTCUT_LIFE if row.state == "deleted" else None
        connection.execute(update(hand_overs).where(*its_row).values(told=row.state, due_at=due_at))
    return len(rows)
