"""Tells people of a preview whose time has come while it was still waiting for their tap, or for an approver's."""

import datetime
from typing import Any

from sqlalchemy import Connection, Row, select, update

from sayso_runtime.drafts.closing import DISCARD
from sayso_runtime.timers.announcing import Announcer
from sayso_shared.chat.messages import Message
from sayso_shared.chat.replies import Choice
from sayso_shared.chat.sights import source_of
from sayso_shared.db.tables import chats, drafts, people, proposals, requests

BATCH = 100
TITLE = "Not approved in time"
LAPSED = "A time in this preview has come, but you have not approved it, so nothing was saved."
NO_SECOND_APPROVAL = (
    "A time in this request has come, but nobody has given it its second approval, so nothing was saved."
    " It still waits, unless you withdraw it in /inbox."
)
GIST_OF_OPEN_APPROVAL = select(requests.c.gist).where(
    requests.c.proposal_id == proposals.c.id, requests.c.kind == "approval", requests.c.state == "open"
)
LAPSING = (
    select(
        *proposals.c["id", "chat_id", "draft_id", "state", "plugin", "action"],
        drafts.c.shown,
        GIST_OF_OPEN_APPROVAL.scalar_subquery().label("approval_gist"),
        chats.c.address,
        people.c.active,
    )
    .join_from(proposals, chats, chats.c.id == proposals.c.chat_id)
    .join(people, people.c.id == chats.c.person_id)
    .outerjoin(drafts, drafts.c.id == proposals.c.draft_id)
    # An unanswered message may be about to replace or cancel the preview.
    .where(chats.c.answered == chats.c.revision)
    .order_by(proposals.c.lapses_at)
    .limit(BATCH)
    .with_for_update(of=proposals, key_share=True, skip_locked=True)
)


def tell_of_lapses(connection: Connection, announcer: Announcer, now: datetime.datetime) -> int:
    """Tell of a batch of the previews that have lapsed, once each, and return how many were looked at."""
    rows = connection.execute(LAPSING.where(proposals.c.lapses_at <= now)).all()
    for row in rows:
        if not (row.active and row.address):
            continue
        if row.approval_gist:
            message = Message(TITLE, NO_SECOND_APPROVAL, quote=row.approval_gist, kind="closed")
            announcer.notices[row.chat_id].say(message, source=source_of(row.plugin, row.action), unasked=True)
        elif row.state == "presented" and row.shown:
            _tell(announcer, row)
    if rows:
        connection.execute(update(proposals).where(proposals.c.id.in_([row.id for row in rows])).values(lapses_at=None))
    return len(rows)


def _tell(announcer: Announcer, row: Row[*tuple[Any, ...]]) -> None:
    about = row.shown.get("about", "") if isinstance(row.shown, dict) else ""  # A bad row must not hold up its batch.
    message = Message(TITLE, LAPSED, quote=str(about), kind="closed")
    choices = [Choice("Take it up again", "again"), DISCARD]
    source = source_of(row.plugin, row.action)
    announcer.notices[row.chat_id].offer(message, choices, row.draft_id, source=source, unasked=True)
