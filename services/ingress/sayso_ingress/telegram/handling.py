"""What becomes of one update, whether it came by webhook or by polling."""

import datetime
from collections import Counter
from dataclasses import replace

from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert

from sayso_ingress.telegram.notices import Notices
from sayso_ingress.telegram.replies import Call
from sayso_ingress.telegram.updates import Addressed, Blocked, Sent, Tapped, Update
from sayso_shared.chat.inputs import SlashCommand
from sayso_shared.chat.intake import TOASTS, TOO_FAST, Intake
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.db.tables import chats, seen
from sayso_shared.logs import log
from sayso_shared.people.sign_in import redeem_invite
from sayso_shared.telegram.typing_action import typing_action

STRANGER = "This is a private assistant. To use it, ask its admin for an invite link."
BAD_INVITE = "That invite link has been used or has expired. Ask the admin for a new one."
NOT_STORED = "I could not take that message. Please send it again."
TAP_NOT_STORED = "I could not take that tap. Please tap again."
GROUP = "Please write to me in private."
MOST_TRIES = 5


class UpdateHandler:
    def __init__(self, db: Database, intake: Intake) -> None:
        self._db = db
        self._intake = intake
        self._failures: Counter[str] = Counter()
        self._hourly = Notices(db, datetime.timedelta(hours=1))
        self._minutely = Notices(db, datetime.timedelta(minutes=1))

    def handle(self, received: Update) -> Call | None:
        """Once this returns, the update is stored if it ever will be. Raises DatabaseUnavailable."""
        try:
            return self._handle(received)
        except DatabaseUnavailable:
            raise
        except Exception as error:
            # Telegram would repeat it for a day, and hold back everything behind it.
            self._failures[received.key] += 1
            if self._failures[received.key] < MOST_TRIES:
                raise
            del self._failures[received.key]
            log.error("update_given_up", error=error)
            if isinstance(received, Tapped):
                return _toast(received.query_id, TAP_NOT_STORED)
            return _message_to(received.user_id, NOT_STORED, received.thread_id) if isinstance(received, Sent) else None

    def _handle(self, received: Update) -> Call | None:
        match received:
            case Sent():
                return self._message(received)
            case Tapped(key, user_id, query_id, data, copy_id):
                return _toast(query_id, TOASTS[self._intake.tap(key, str(user_id), data, copy_id)])
            case Addressed(_, group_id):
                return _notice(self._hourly, "group", group_id, GROUP)
            case Blocked(key, user_id, blocked):
                theirs = chats.c.channel == "telegram_private", chats.c.address == str(user_id)
                with self._db.begin() as connection:
                    is_known = connection.scalar(select(chats.c.id).where(*theirs))
                    if is_known and connection.scalar(
                        insert(seen).values(key=key).on_conflict_do_nothing().returning(seen.c.key)
                    ):
                        connection.execute(update(chats).where(*theirs).values(blocked=blocked))
                return None

    def _message(self, sent: Sent) -> Call | None:
        body, address, invited = sent.body, str(sent.user_id), False
        if isinstance(body, SlashCommand) and body.name == "start" and body.words:
            with self._db.begin() as connection:
                redeem_invite(connection, body.words, sent.user_id)
            body, invited = replace(body, words=""), True  # The code is a secret.
        match self._intake.accept(sent.key, address, body, sent.sent_at, sent.thread_id):
            case "accepted" if body.needs_model:
                return {"method": "sendChatAction", **typing_action(address, sent.thread_id)}
            case "limited":
                return _notice(self._minutely, "limited", sent.user_id, TOO_FAST, sent.thread_id)
            case "stranger" if invited:
                return _notice(self._hourly, "bad_invite", sent.user_id, BAD_INVITE, sent.thread_id)
            case "stranger":
                return _notice(self._hourly, "stranger", sent.user_id, STRANGER, sent.thread_id)
        return None


def _notice(notices: Notices, kind: str, address: int, text: str, thread_id: int | None = None) -> Call | None:
    return _message_to(address, text, thread_id) if notices.is_due(kind, address) else None


def _message_to(address: int, text: str, thread_id: int | None) -> Call:
    call = {"method": "sendMessage", "chat_id": address, "text": text, "link_preview_options": {"is_disabled": True}}
    return call | ({"message_thread_id": thread_id} if thread_id else {})


def _toast(query_id: str, text: str) -> Call:
    return {"method": "answerCallbackQuery", "callback_query_id": query_id, "text": text}
