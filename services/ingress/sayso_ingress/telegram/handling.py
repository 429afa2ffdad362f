"""Hands one update to the intake, and decides what its sender is told at once."""

import datetime
from collections import Counter
from dataclasses import replace

from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert

from sayso_ingress.telegram.calls import BotCall, notice_to, toast
from sayso_ingress.telegram.rations import Ration
from sayso_ingress.telegram.updates import Addressed, Blocked, Sent, Tapped, Update
from sayso_shared.chat.inputs import SlashCommand
from sayso_shared.chat.intake import TOASTS, TOO_FAST, ChannelName, Intake
from sayso_shared.db.database import Database, DatabaseUnavailable
from sayso_shared.db.tables import chats, seen
from sayso_shared.logs import log
from sayso_shared.people.sign_in import redeem_invite
from sayso_shared.telegram.client import typing_action

CHANNEL: ChannelName = "telegram_private"
STRANGER = "This is a private assistant. To use it, ask its admin for an invite link."
BAD_INVITE = "That invite link has been used or has expired. Ask the admin for a new one."
NOT_STORED = "I could not take that message. Please send it again."
TAP_NOT_STORED = "I could not take that tap. Please tap again."
GROUP = "Please write to me in private."
MOST_TRIES = 5


class UpdateHandler:
    """The handler of every update, whether it came by webhook or by polling."""

    def __init__(self, db: Database, intake: Intake) -> None:
        self._db = db
        self._intake = intake
        self._failures: Counter[str] = Counter()
        self._hourly = Ration(db, datetime.timedelta(hours=1))
        self._minutely = Ration(db, datetime.timedelta(minutes=1))

    def handle(self, received: Update) -> BotCall | None:
        """Store an update, and return the call that acknowledges it, if any.

        Once this returns, the update is stored if it ever will be. If it raises, Telegram must send the update again.
        """
        # A polled batch comes again as long as any of its updates fails, even those that were given up on.
        if self._failures[received.key] >= MOST_TRIES:
            return None
        try:
            return self._route(received)
        except DatabaseUnavailable:
            raise
        except Exception as error:
            # Telegram would repeat it for a day, and hold back everything behind it.
            self._failures[received.key] += 1
            if self._failures[received.key] < MOST_TRIES:
                raise
            log.error("update_given_up", error=error)
            return _ask_to_repeat(received)

    def _route(self, received: Update) -> BotCall | None:
        match received:
            case Sent():
                return self._accept_message(received)
            case Tapped():
                return self._take_tap(received)
            case Addressed():
                return _notice_if_due(self._hourly, "group", received.group_id, GROUP)
            case Blocked():
                self._record_block(received)
                return None

    def _accept_message(self, sent: Sent) -> BotCall | None:
        """Store a message, after redeeming the invite that it may carry. Return "typing", or why it was not taken."""
        body, address, invited = sent.body, str(sent.user_id), False
        if isinstance(body, SlashCommand) and body.name == "start" and body.words:
            with self._db.begin() as connection:
                redeem_invite(connection, body.words, sent.user_id)
            body, invited = replace(body, words=""), True  # The code is a secret, so it is not stored.
        match self._intake.accept(sent.key, address, body, sent.sent_at, sent.thread_id):
            case "accepted" if body.needs_model:
                return {"method": "sendChatAction", **typing_action(address, sent.thread_id)}
            case "limited":
                return _notice_if_due(self._minutely, "limited", sent.user_id, TOO_FAST, sent.thread_id)
            case "stranger" if invited:
                return _notice_if_due(self._hourly, "bad_invite", sent.user_id, BAD_INVITE, sent.thread_id)
            case "stranger":
                return _notice_if_due(self._hourly, "stranger", sent.user_id, STRANGER, sent.thread_id)
        return None

    def _take_tap(self, tapped: Tapped) -> BotCall:
        verdict = self._intake.tap(tapped.key, str(tapped.user_id), tapped.data, tapped.copy_id)
        return toast(tapped.query_id, TOASTS[verdict])

    def _record_block(self, change: Blocked) -> None:
        """Record, once, that a known person has blocked or unblocked the bot."""
        theirs = chats.c.channel == CHANNEL, chats.c.address == str(change.user_id)
        mark_seen = insert(seen).values(key=change.key).on_conflict_do_nothing().returning(seen.c.key)
        with self._db.begin() as connection:
            if connection.scalar(select(chats.c.id).where(*theirs)) and connection.scalar(mark_seen):
                connection.execute(update(chats).where(*theirs).values(blocked=change.blocked))


def _ask_to_repeat(lost: Update) -> BotCall | None:
    """Return the call that tells a person that their message or tap was given up on."""
    match lost:
        case Sent():
            return notice_to(lost.user_id, NOT_STORED, lost.thread_id)
        case Tapped():
            return toast(lost.query_id, TAP_NOT_STORED)
    return None


def _notice_if_due(ration: Ration, kind: str, address: int, text: str, thread_id: int | None = None) -> BotCall | None:
    return notice_to(address, text, thread_id) if ration.is_due(kind, address) else None
