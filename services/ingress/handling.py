"""What becomes of one update, whether it came by webhook or by polling."""

import datetime
from dataclasses import replace

from sqlalchemy import update

from services.ingress.notices import Notices
from services.ingress.replies import Call
from services.ingress.updates import Addressed, Blocked, Sent, Tapped, Update
from shared.database import Database
from shared.inputs import Command
from shared.intake import TOO_FAST, Intake
from shared.sign_in import redeem_invite
from shared.tables import chats
from shared.telegram.typing_action import typing_action

STRANGER = "This is a private assistant. To use it, ask its admin for an invite link."
BAD_INVITE = "That invite link has been used or has expired. Ask the admin for a new one."
GROUP = "Please write to me in private."


class Handler:
    def __init__(self, db: Database, intake: Intake) -> None:
        self._db = db
        self._intake = intake
        self._hourly = Notices(db, datetime.timedelta(hours=1))
        self._minutely = Notices(db, datetime.timedelta(minutes=1))

    def handle(self, received: Update) -> Call | None:
        """Once this returns, the update is stored if it ever will be. Raises DatabaseUnavailable."""
        match received:
            case Sent():
                return self._message(received)
            case Tapped(key, user_id, query_id, data):
                toast = self._intake.tap(key, str(user_id), data)
                return {"method": "answerCallbackQuery", "callback_query_id": query_id, "text": toast}
            case Addressed(group_id):
                return _notice(self._hourly, "group", group_id, GROUP)
            case Blocked(user_id, blocked):
                theirs = chats.c.channel == "telegram_private", chats.c.address == str(user_id)
                with self._db.begin() as connection:
                    connection.execute(update(chats).where(*theirs).values(blocked=blocked))
                return None

    def _message(self, sent: Sent) -> Call | None:
        body, address, invited = sent.body, str(sent.user_id), False
        if isinstance(body, Command) and body.name == "start" and body.words:
            with self._db.begin() as connection:
                redeem_invite(connection, body.words, sent.user_id)
            body, invited = replace(body, words=""), True  # The code is a secret.
        match self._intake.accept(sent.key, address, body, sent.sent_at, sent.thread_id):
            case "accepted" if body.needs_model:
                return {"method": "sendChatAction", **typing_action(address, sent.thread_id)}
            case "limited":
                return _notice(self._minutely, "limited", sent.user_id, TOO_FAST)
            case "stranger" if invited:
                return _notice(self._hourly, "bad_invite", sent.user_id, BAD_INVITE)
            case "stranger":
                return _notice(self._hourly, "stranger", sent.user_id, STRANGER)
        return None


def _notice(notices: Notices, kind: str, address: int, text: str) -> Call | None:
    if not notices.is_due(kind, address):
        return None
    return {"method": "sendMessage", "chat_id": address, "text": text, "link_preview_options": {"is_disabled": True}}
