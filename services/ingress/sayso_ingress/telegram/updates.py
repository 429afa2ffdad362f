"""Reads a Telegram update, trusting nothing about its shape."""

import datetime
from typing import Any

from sayso_ingress.telegram.content import Bot, addresses_bot, read_body
from sayso_ingress.telegram.words import field_text
from sayso_shared.chat.inputs import Body, Unsupported
from sayso_shared.records import record
from sayso_shared.text import storable

KINDS = ["message", "edited_message", "callback_query", "my_chat_member"]


@record
class Sent:
    """A message in a private chat."""

    key: str
    user_id: int
    body: Body
    sent_at: datetime.datetime
    thread_id: int | None


@record
class Tapped:
    """A press of a button."""

    key: str
    user_id: int
    query_id: str
    data: str
    copy_id: str | None
    """The external id of the message that was tapped, if Telegram names it."""


@record
class Blocked:
    """The news that a person has blocked the bot, or unblocked it."""

    key: str
    user_id: int
    blocked: bool


@record
class Addressed:
    """A message in a group that is meant for the bot."""

    key: str
    group_id: int


Update = Sent | Tapped | Blocked | Addressed


def read_update(update: Any, bot: Bot) -> Update | None:
    """Return what an update says, or None if we have no use for it or cannot understand it."""
    if not (isinstance(update, dict) and _is_id(update.get("update_id"))):
        return None
    key = f"{bot.id}:{update['update_id']}"
    message: Any = update.get("message") or update.get("edited_message")
    match message:
        case {"chat": {"type": "private"}, "from": {"id": user_id, "is_bot": False}} if _is_id(user_id):
            if "edited_message" in update:
                # Telegram itself edits a live location every few seconds, and that must get no reply.
                body: Body | None = None if "location" in message else Unsupported("edit")
            else:
                body = read_body(message, bot)
            # An album gets one reply, so its parts share a key. But each document or audio file may have a caption.
            has_own_words = "caption" in message and ("document" in message or "audio" in message)
            if "message" in update and isinstance(album := message.get("media_group_id"), str) and not has_own_words:
                key = f"{bot.id}:{user_id}:{storable(album[:64])}"
            thread = message.get("message_thread_id") if message.get("is_topic_message") else None
            return Sent(key, user_id, body, _sent_at(message), thread if _is_id(thread) else None) if body else None
        case {"chat": {"type": "group" | "supergroup", "id": group_id}} if _is_id(group_id):
            return Addressed(key, group_id) if "message" in update and addresses_bot(message, bot) else None
    match update:
        case {"callback_query": {"id": str(query_id), "from": {"id": user_id}} as query} if _is_id(user_id):
            return Tapped(key, user_id, storable(query_id), field_text(query, "data"), _tapped_copy(query, bot))
        case {"my_chat_member": {"chat": {"type": "private", "id": user_id}, "new_chat_member": {"status": status}}}:
            return Blocked(key, user_id, status == "kicked") if _is_id(user_id) else None
    return None


def _tapped_copy(query: dict[str, Any], bot: Bot) -> str | None:
    match query:
        case {"message": {"message_id": message_id, "chat": {"type": "private"}}} if _is_id(message_id):
            return f"{bot.id}:{message_id}"
    return None


def _sent_at(message: dict[str, Any]) -> datetime.datetime:
    """Return when a message was typed. It can arrive a day later, and "tomorrow" counts from the typing."""
    match message.get("date"):
        case int(seconds) if 0 < seconds < 2**33:
            return datetime.datetime.fromtimestamp(seconds, datetime.UTC)
    return datetime.datetime.now(datetime.UTC)


def _is_id(value: Any) -> bool:
    return type(value) is int and abs(value) < 2**63
